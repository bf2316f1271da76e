import io
import os
import random
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations, islice, product
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from clique_oracle import (
    MINERS_AND_TASKS,
    as_sets,
    brute_force,
    complete_multipartite,
    gnp,
    small_graphs,
)
from fimibench.datasets import catalog
from fimine.kinds import KINDS
from fimine.runtime.pool import WorkerPool

every_miner = pytest.mark.parametrize(("miner", "task"), MINERS_AND_TASKS)
COMPILED = [(miner, task) for miner, task in MINERS_AND_TASKS if not miner.startswith("textbook-")]
every_compiled_miner = pytest.mark.parametrize(("miner", "task"), COMPILED)
# These skip most cliques that are not maximal, and so can handle large ones.
PRUNING = ["degeneracy", "reverse_search", "tomita"]


@every_miner
@settings(max_examples=60)
@given(small_graphs)
def test_small_graphs_match_brute_force(miner, task, edges):
    assert as_sets(fimine.find_cliques(edges, task, miner)) == brute_force(edges, task)


@every_miner
@settings(max_examples=25)
@given(small_graphs, st.integers(1, 6), st.integers(0, 3))
def test_limits_on_length_only_leave_results_out(miner, task, edges, min_length, span):
    expected = [
        clique for clique in brute_force(edges, task) if 0 <= len(clique) - min_length <= span
    ]
    found = fimine.find_cliques(
        edges, task, miner, min_length=min_length, max_length=min_length + span
    )
    assert as_sets(found) == as_sets(expected)
    assert found.count() == len(expected)


@pytest.mark.parametrize("miner", ["degeneracy", "backtrack"])
def test_a_maximum_length_ends_an_endless_search(miner):
    found = fimine.find_cliques(complete_multipartite([3] * 60), "all", miner, max_length=3)
    assert found.count_by_length() == {size: comb(60, size) * 3**size for size in (1, 2, 3)}


@pytest.mark.parametrize("width", [63, 64, 65, 129])
def test_neighbourhoods_across_word_boundaries_match_brute_force(width):
    """Each vertex of one side has the whole other side, with its few edges, as candidates."""
    edges = [*gnp(width, 1 / width, width), *product(range(width), range(-width - 9, 0))]
    edges = random.Random(width).sample(edges, len(edges) - width // 8)
    edges += [(-1, -2), (-2, -3)]
    for task in ("all", "maximal"):
        expected = brute_force(edges, task)
        for miner in (miner for miner, its_task in COMPILED if its_task == task):
            assert as_sets(fimine.find_cliques(edges, task, miner)) == expected, (miner, task)


@pytest.mark.parametrize("miner", PRUNING)
@settings(max_examples=25)
@given(st.sampled_from([50, 60, 64, 120, 128, 190]), st.integers(1, 11), st.integers())
def test_cliques_across_word_boundaries_match_brute_force(miner, n_universal, n_others, seed):
    """Vertices adjacent to all others are in every maximal clique."""
    core, universal = gnp(n_others, 0.6, seed), range(n_others, n_others + n_universal)
    edges = np.array(core + [(u, v) for v in universal for u in range(v)])
    names = np.random.default_rng(abs(seed)).permutation(universal.stop)
    expected = [names[[*clique, *universal]].tolist() for clique in brute_force(core, "maximal")]
    assert as_sets(fimine.find_cliques(names[edges], miner=miner)) == as_sets(expected)


@pytest.mark.parametrize(("n", "p"), [(150, 0.55), (260, 0.35), (420, 0.35), (3000, 0.01)])
def test_miners_agree_on_random_graphs(n, p):
    graph = fimine.read_graph(np.argwhere(np.triu(np.random.default_rng(n).random((n, n)) < p)))
    expected = fimine.find_cliques(graph, miner="tomita").digest()
    assert fimine.find_cliques(graph).digest() == expected
    everything = fimine.find_cliques(graph, "all", "backtrack").count_by_length()
    assert fimine.find_cliques(graph, "all").count_by_length() == everything


def test_dense_parts_inside_and_outside_the_core_agree_with_a_baseline():
    """The blocks are too many for one matrix, and their neighbourhoods take two words."""
    rng, block = np.random.default_rng(1), np.array(list(combinations(range(75), 2)))
    blocks = [rng.permutation(block)[4:] + 70 * index for index in range(40)]
    graph = fimine.read_graph(rng.permutation(3000)[np.concatenate(blocks)])
    assert (
        fimine.find_cliques(graph).digest() == fimine.find_cliques(graph, miner="tomita").digest()
    )


@every_miner
def test_the_empty_graph_has_no_cliques(miner, task):
    assert list(fimine.find_cliques([], task, miner)) == []


@pytest.mark.parametrize("miner", PRUNING)
def test_a_clique_of_thousands_overflows_no_stack(miner):
    edges = np.argwhere(np.tri(2000, k=-1, dtype=bool))[1:]
    assert fimine.find_cliques(edges, miner=miner).count_by_length() == {1999: 2}


@every_compiled_miner
def test_a_long_path_and_a_huge_star_take_linear_time_and_no_stack(miner, task):
    steps = np.arange(100_000)
    path = fimine.find_cliques(np.column_stack([steps, steps + 1]), task, miner)
    star = fimine.find_cliques(np.column_stack([steps * 0, steps + 1]), task, miner)
    assert path.count_by_length()[2] == star.count_by_length()[2] == 100_000


def test_all_cliques_are_counted_beyond_64_bits():
    found = fimine.find_cliques(list(combinations(range(150), 2)), "all")
    assert found.count_by_length() == {size: comb(150, size) for size in range(1, 151)}


@pytest.mark.parametrize("task", ["all", "maximal"])
def test_the_text_the_count_and_the_digest_agree(task):
    edges = [(f"v{one}", f"v{other}") for one, other in gnp(30, 0.6, 1)]
    found, text = fimine.find_cliques(edges, task), io.BytesIO()
    assert found.write(text) == found.count()
    assert as_sets(map(str.split, text.getvalue().decode().splitlines())) == brute_force(
        edges, task
    )
    assert KINDS["cliques"].digest_of(io.BytesIO(text.getvalue())) == found.digest()


@pytest.mark.parametrize(
    ("edges", "task"),
    [
        (complete_multipartite([3] * 14), "maximal"),
        (complete_multipartite([1] * 100 + [3] * 12), "maximal"),
        (gnp(140, 0.7, 2), "maximal"),
        (gnp(100, 0.65, 3), "all"),
    ],
    ids=["one word", "one heavy root", "two words", "all"],
)
def test_threads_split_branches_and_find_the_same(edges, task, monkeypatch):
    expected = fimine.find_cliques(edges, task, threads=1).digest()
    tasks, offer = [], WorkerPool.offer
    monkeypatch.setattr("fimine.runtime.pool.SINGLE_THREAD_TIME", 0)
    monkeypatch.setattr(
        WorkerPool, "offer", lambda pool, task: (tasks.append(task), offer(pool, task))
    )
    assert fimine.find_cliques(edges, task, threads=48).digest() == expected
    assert any(task.split for task in tasks)


@every_compiled_miner
def test_leaving_the_loop_stops_an_endless_search(miner, task):
    results = iter(fimine.find_cliques(complete_multipartite([3] * 60), task, miner))
    assert len(set(islice(results, 1000))) == 1000
    results.close()
    before = time.process_time()
    time.sleep(0.05)
    assert time.process_time() - before < 0.025


@every_compiled_miner
def test_work_is_counted_by_depth(miner, task):
    work = fimine.find_cliques(gnp(40, 0.6, 4), task, miner).work()
    assert sum(level.nodes > 0 for level in work) > 1
    assert sum(level.cells for level in work) > 0


def test_reverse_search_visits_one_node_for_each_clique():
    found = fimine.find_cliques(gnp(40, 0.6, 4), miner="reverse_search")
    assert sum(level.nodes for level in found.work()) == found.count()


def test_a_task_that_the_miner_lacks_is_refused():
    with pytest.raises(fimine.InputError, match="tomita: unknown task 'all'"):
        fimine.find_cliques([(1, 2)], "all", "tomita")


def test_a_processor_without_pext_or_vectors_gives_the_same_cliques():
    code = "import fimine, sys; print(fimine.find_cliques(eval(input())).count_by_length())"
    edges = gnp(170, 0.55, 5)
    printed = subprocess.check_output(
        [sys.executable, "-c", code],
        input=repr(edges),
        text=True,
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
    )
    assert printed.strip() == str(fimine.find_cliques(edges, miner="tomita").count_by_length())


def _known_counts():
    graphs = [entry for entry in catalog().values() if entry.kind == "cliques"]
    for entry, (miner, task) in product(graphs, MINERS_AND_TASKS):
        known = entry.known(task)
        if known and _is_quick_enough(miner, known.by_length):
            yield pytest.param(entry.file, miner, known, id=f"{entry.name}-{miner}")


def _is_quick_enough(miner, by_length):
    if miner.startswith("textbook-"):
        return sum(count << length for length, count in by_length.items()) < 20_000
    if miner == "backtrack":
        return sum(count << length for length, count in by_length.items()) < 10**7
    return miner == "degeneracy" or sum(by_length.values()) < 120_000


@pytest.mark.parametrize(("file", "miner", "known"), list(_known_counts()))
def test_public_graphs_give_their_known_counts(file, miner, known, real_file):
    found = fimine.find_cliques(real_file(file), known.task, miner)
    assert Counter(found.count_by_length()) == Counter(known.by_length)
