"""A process that forks while another of its threads mines."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, sys, threading
import fimine

def mine():
    assert fimine.find_itemsets([[1, 2], [1]], 1).count() == 3

def keep_mining():
    while True:
        mine()

mine()
threading.Thread(target=keep_mining, daemon=True).start()
for _ in range(30):
    child = multiprocessing.get_context("fork").Process(target=mine, daemon=True)
    child.start()
    child.join(30)
    if child.exitcode != 0:
        sys.exit(f"a child ended with {child.exitcode}")
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_child_can_mine():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
