"""Counting, digests, text and iteration all tell of the same results."""

import _thread
import io
import itertools
import os
import signal
import threading
from collections import Counter

import pytest

import fimine
from fimine.kinds import KINDS
from itemset_oracle import LECTURE, as_dict, brute_force, lowest_feasible_support, random_rows

ENDLESS = [[item for item in range(90) if item != row] for row in range(90)]


def text_of(found):
    stream = io.BytesIO()
    n_lines = found.write(stream)
    assert stream.getvalue().count(b"\n") == n_lines
    return stream.getvalue()


def digest_of_text(text, kind="itemsets"):
    return KINDS[kind].digest_of(io.BytesIO(text))


@pytest.mark.parametrize("task", ["all", "closed", "maximal"])
@pytest.mark.parametrize("name_length", [1, 7, 15, 33, 70, 3000])
@pytest.mark.parametrize("shape", [(6, 12), (300, 25)])
def test_every_interface_gives_the_brute_force_answer(task, name_length, shape):
    rows = [
        [f"é{item}".ljust(name_length + item % 3, "x") for item in row]
        for row in random_rows(name_length, *shape)
    ]
    support, expected = lowest_feasible_support(rows, task, 300 if name_length > 99 else 3000)
    found = fimine.find_itemsets(rows, support, task)
    assert as_dict(found) == expected
    assert found.count() == len(expected)
    assert found.count_by_length() == Counter(map(len, expected))
    lines = [line.split(" ") for line in text_of(found).decode().splitlines()]
    assert as_dict((line[:-1], int(line[-1].strip("()"))) for line in lines) == expected
    spelt = "".join(f"{' '.join(sorted(items))} ({n})\n" for items, n in expected.items())
    assert found.digest() == digest_of_text(spelt.encode())


@pytest.mark.parametrize("name_length", [1, 12, 200])
def test_a_large_hypercube_is_written_whole(name_length):
    common = [str(item).zfill(name_length) for item in range(100, 112)]
    rows = [common + [f"i{item}" for item in row] for row in random_rows(0, 200, 5)]
    found = fimine.find_itemsets(rows, 1)
    plain = fimine.find_itemsets(rows, 1, hypercube=False).digest()
    assert digest_of_text(text_of(found)) == found.digest() == plain
    assert len(as_dict(found)) == plain.count > 2**12


def test_supports_with_any_number_of_digits_are_written():
    supports = [9, 10, 99, 100, 16384, 16384 + 9, 100_000]
    rows = ([item] for item, n in enumerate(supports) for _ in range(n))
    assert sorted(text_of(fimine.find_itemsets(rows, 1)).decode().splitlines()) == [
        f"{item} ({n})" for item, n in enumerate(supports)
    ]


def test_a_digest_ignores_order_format_and_the_empty_set():
    digest = digest_of_text(b"1 2 (5)\n3 (7)\n")
    assert digest_of_text(b" (9)\r\n3 #SUP: 7\r\n\r\n2\t1  #SUP: 5") == digest
    for other in (
        b"1 2 (5)\n3 (8)",
        b"1 3 (5)\n2 (7)",
        b"1 2 (7)\n3 (5)",
        b"1 2 (5)",
        b"12 (5)\n3 (7)",
    ):
        assert digest_of_text(other) != digest
    assert digest_of_text(b"1 2\n", "cliques") == digest_of_text(b"2 1\n", "cliques")


@pytest.mark.parametrize("line", ["1 2", "1 2 (", "1 2 ()", "1 (x)", "1 (-3)", "1 (99999999999)"])
def test_a_malformed_answer_is_quoted(line):
    with pytest.raises(fimine.InputError) as error:
        digest_of_text(f"3 (7)\n{line}".encode())
    assert f"line 2 is {line!r}" in str(error.value)


def test_a_bucket_shows_how_two_answers_differ():
    found = fimine.find_itemsets(LECTURE, 3)
    text = text_of(found) + b"4 5 (6)\n"
    index = found.digest().differing_bucket(digest_of_text(text))
    extra = set(KINDS["itemsets"].bucket_of(io.BytesIO(text), index)) - set(found.bucket(index))
    assert extra == {(frozenset({"4", "5"}), 6)}


def searching_threads():
    threads = [thread for thread in threading.enumerate() if thread.name.startswith("fimine")]
    for thread in threads:
        thread.join(30)
    return [thread for thread in threads if thread.is_alive()]


@pytest.mark.parametrize("rows", [ENDLESS, [range(90)]], ids=["search", "hypercube"])
def test_leaving_the_loop_stops_the_search(rows):
    assert len(list(itertools.islice(fimine.find_itemsets(rows, 1, threads=2), 50_000))) == 50_000
    assert not searching_threads()


@pytest.mark.parametrize("rows", [ENDLESS, [range(90)]], ids=["search", "hypercube"])
@pytest.mark.parametrize("ask", [fimine.Results.digest, lambda found: found.write(os.devnull)])
def test_ctrl_c_stops_the_search(rows, ask, request):
    # A background job inherits an ignored SIGINT, and this search would then never end.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    ask(fimine.find_itemsets(LECTURE, 3))
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        ask(fimine.find_itemsets(rows, 1, threads=2))
    assert not searching_threads()


def test_an_error_in_writing_reaches_the_caller():
    class Full(io.BytesIO):
        def write(self, text):
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        fimine.find_itemsets(ENDLESS, 1, threads=2).write(Full())
    assert not searching_threads()


def test_work_is_the_same_each_time_and_for_any_threads():
    rows = random_rows(3, 600, 70)
    work = fimine.find_itemsets(rows, 20, threads=1).work()
    assert work == fimine.find_itemsets(rows, 20, threads=4).work()
    assert work[0].nodes == 1
    assert work[0].cells >= sum(map(len, rows))


def test_the_lecture_example():
    assert as_dict(fimine.find_itemsets(LECTURE, "50%")) == brute_force(LECTURE, 3, "all")
