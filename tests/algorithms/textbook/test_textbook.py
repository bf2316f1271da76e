"""What the textbook miners promise besides right answers, which the tests of all miners check."""

from importlib import import_module
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from clique_oracle import gnp
from fimibench.datasets import get_entry
from fimine.kinds import KINDS
from fimine.miners import TEXTBOOK
from fimine.textbook import backtrack, closed, lcm, maxcliq, parent, reverse_search
from fimine.textbook.steps import Visit

databases = st.lists(st.frozensets(st.integers(0, 6)), min_size=3, max_size=9)
supports = st.integers(1, 3)


def edges(steps):
    """Each visited pattern but the root, with its parent."""
    visits = [step for step in steps if isinstance(step, Visit)][1:]
    parents = {frozenset(visit.pattern): frozenset(visit.parent) for visit in visits}
    assert len(parents) == len(visits)
    return parents


@settings(max_examples=40)
@given(databases, supports)
def test_prefix_preserving_extension_gives_the_tree_that_parent_defines(D, support):
    found = edges(lcm.steps(D, support, "closed"))
    assert found == {K: parent(D, K) for K in found} == edges(closed.steps(D, support, "closed"))


@pytest.mark.parametrize(
    "module", ["down_project", "deliver", "reduce", "apriori", "eclat", "closed"]
)
@settings(max_examples=10)
@given(databases, supports)
def test_the_techniques_leave_the_tree_of_backtracking_as_it_is(module, D, support):
    steps = import_module(f"fimine.textbook.{module}").steps
    assert edges(steps(D, support, "all")) == edges(backtrack.steps(D, support, "all"))


def test_the_parent_of_a_maximal_clique_is_lexicographically_smaller():
    found = edges(maxcliq.steps(fimine.read_graph(gnp(14, 0.5, 1)).to_python(), "maximal"))
    assert len(found) > 10
    assert all(sorted(smaller) < sorted(K) for K, smaller in found.items())


def test_reverse_search_is_not_limited_by_the_depth_of_recursion():
    found = reverse_search(0, lambda k: [0, k + 1, k + 1], lambda k: k - 1)
    assert list(islice(found, 5000)) == list(range(5000))


def test_a_search_that_is_too_deep_for_python_says_so(monkeypatch):
    def steps(*_):
        yield from steps()

    monkeypatch.setattr(backtrack, "backtrack", steps)
    with pytest.raises(fimine.InputError, match="use a compiled miner"):
        fimine.find_itemsets([[1]], 1, miner="textbook-backtrack").count()


@pytest.mark.parametrize(
    "miner", [m for m in TEXTBOOK if m.kind == "itemsets"], ids=lambda m: m.name
)
def test_a_search_that_finds_nothing_for_long_can_still_be_stopped(miner):
    rows = [sorted(set(range(16)) - {item}) for item in range(16)]
    assert next(import_module(miner.module).search(rows, 8, "maximal")) == ((), 0)


@pytest.mark.parametrize("miner", ["textbook-reduce", "textbook-eclat"])
def test_the_miners_for_dense_data_give_a_known_count(miner, real_file):
    found = fimine.find_itemsets(real_file("chess.dat"), 2557, miner=miner)
    assert found.count_by_length() == get_entry("chess").known("all", 2557).by_length


def test_no_textbook_miner_checks_the_answers_of_others():
    for kind in KINDS.values():
        assert not {kind.reference_miner, *kind.checking_miners} & {m.name for m in TEXTBOOK}
