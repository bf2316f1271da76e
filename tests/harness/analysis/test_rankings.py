"""Rankings know about noise, and the tests of significance agree with published values."""

import random

import pytest

from fimibench.analysis.duels import LOSS, TIE, WIN, duel
from fimibench.analysis.ranking import ratios_to_best, scopes, standings
from fimibench.analysis.significance import mean_ranks, wilcoxon_tests
from made_runs import results_of, rows, write_run


@pytest.fixture
def results(tmp_path):
    folders = (tmp_path / f"run{number}" for number in range(1000))
    return lambda *groups: results_of(write_run(next(folders), *groups))


def ranks(found):
    return {standing.miner: standing.rank for standing in standings(found)}


@pytest.mark.parametrize(
    ("own", "other", "outcome"),
    [
        ([1] * 9, [1.04] * 9, TIE),
        ([1, 1.01, 1.02, 1, 1], [1.08, 1.09, 1.08, 1.07, 1.08], WIN),
        ([1, 1.01, 1.02], [1.15, 1.16, 1.17], WIN),
        ([1, 1.3, 0.8], [1.3, 1.7, 1.1], TIE),
        ([0.01, 0.01, 0.04], [1, 1, 1], WIN),
        (1, 1.8, TIE),
        (1, 2, WIN),
        (0.001, 0.008, TIE),
        ([0.001] * 3, [0.008] * 3, WIN),
        ("timeout", 59, LOSS),
        ("timeout", "crashed", TIE),
    ],
)
def test_a_win_needs_a_difference_that_noise_does_not_explain(results, own, other, outcome):
    first, second = results(rows("a", own), rows("b", other))
    assert (duel(first, second), duel(second, first)) == (outcome, -outcome)


def test_time_spent_waiting_for_a_core_decides_no_duel(results):
    assert duel(*results(rows("a", 1), rows("b", 3, queued_s=1.9))) == TIE


@pytest.mark.parametrize("cells", [1, 3, 12])
@pytest.mark.parametrize("repeats", [1, 3])
def test_two_copies_tie_and_a_slow_miner_ranks_last_on_a_noisy_machine(results, repeats, cells):
    rng = random.Random(1)

    def noisy(seconds):
        return seconds * rng.lognormvariate(0, 0.15) + rng.choice([0, 0, 0, 0.008])

    outcomes = [
        ranks(
            results(
                *(
                    rows(miner, [noisy(s * (n + 1)) for _ in range(repeats)], support=n + 1)
                    for n in range(cells)
                    for miner, s in (("a", 0.02), ("copy", 0.02), ("slow", 0.1))
                )
            )
        )
        for _ in range(40)
    ]
    assert outcomes.count({"a": 1, "copy": 1, "slow": 3}) >= 38


def test_close_neighbours_do_not_chain_the_first_to_the_last(results):
    found = ranks(results(*(rows(f"m{n}", 1.5**n) for n in range(6))))
    assert found["m0"] == 1
    assert all(found[f"m{n}"] < found[f"m{n + 2}"] for n in range(4))


def test_a_cell_that_nobody_finished_counts(results):
    found = results(rows("a", 1), rows("b", 3), *(rows(m, "timeout", support=5) for m in "ab"))
    assert [(s.finished, s.cells, s.ties) for s in standings(found)] == [(1, 2, 1)] * 2
    assert [len(ratios) for ratios in ratios_to_best(found).values()] == [2, 2]


def test_the_overall_ranking_leaves_out_a_miner_that_is_wrong_in_any_task(results):
    found = scopes(
        results(
            *(rows(m, t, task=task) for m, t in (("a", 3), ("b", 9)) for task in ("all", "closed")),
            rows("liar", 1),
            rows("liar", "wrong", task="closed"),
        )
    )
    assert list(found) == ["itemsets overall", "all itemsets", "closed itemsets"]
    assert ranks(found["itemsets overall"]) == {"a": 1, "b": 2}
    assert ranks(found["all itemsets"]) == {"liar": 1, "a": 2, "b": 3}


def test_wilcoxon_tests_count_time_outs_and_are_corrected_for_the_number_of_pairs(results):
    found = results(
        *(rows("slow", 2 * n if n < 8 else "timeout", support=n) for n in range(1, 9)),
        *(rows(miner, t, support=n) for miner, t in (("a", 1), ("b", 1.02)) for n in range(1, 9)),
    )
    first, _, last = wilcoxon_tests(found)
    assert (first.faster, first.slower, first.cells, first.differing) == ("a", "slow", 8, 8)
    assert (first.p_value, first.corrected_p_value) == pytest.approx((2 / 2**8, 3 * 2 / 2**8))
    assert (last.differing, last.p_value) == (0, 1)


def test_the_critical_difference_is_that_of_nemenyis_test(results):
    times = {"a": 1, "b": 1, "c": 5, "d": "timeout"}
    groups = [rows(miner, t, support=n) for miner, t in times.items() for n in range(1, 15)]
    found = mean_ranks(results(*groups, rows("once", 1)))
    assert found.ranks == {"a": 1.5, "b": 1.5, "c": 3, "d": 4}
    assert found.critical_difference == pytest.approx(2.569 * (4 * 5 / (6 * 14)) ** 0.5, rel=1e-3)
    assert found.groups() == [["a", "b"], ["c", "d"]]
