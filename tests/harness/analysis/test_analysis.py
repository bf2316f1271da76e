import math

import pytest

import fimibench
from fimibench.analysis import paper, ranking, speedups
from fimibench.analysis.runs import read_runs
from fimibench.analysis.sweeps import find_sweeps
from fimibench.datasets import get_entry
from fimibench.store import Factor
from made_runs import MACHINE, results_of, rows, write_run


@pytest.fixture
def results(tmp_path):
    return lambda *groups, **manifest: results_of(write_run(tmp_path / "run", *groups, **manifest))


def test_load_gives_a_row_for_each_repetition(tmp_path):
    big = 2**53 + 1
    run = write_run(
        tmp_path / "run", rows("b", [1, 2], params={"rows": 50}, count=big), rows("a", "timeout")
    )
    frame = fimibench.load(run)
    assert list(frame["miner"]) == ["b", "b", "a"]
    assert list(frame["rows"][:2]) == list(frame["n_rows"][:2]) == [50, 50]
    assert list(frame["kind"]) == ["itemsets"] * 3
    assert frame["count"][0] == big
    assert frame["job_s"].isna().tolist() == [False, False, True]


def test_load_keeps_a_count_beyond_64_bits_and_opens_an_empty_run(tmp_path):
    assert fimibench.load(write_run(tmp_path / "a", rows("a", 1, count=2**70)))["count"][0] == 2**70
    assert fimibench.load(write_run(tmp_path / "b"))["job_s"].empty


def test_a_row_whose_dataset_is_not_in_the_manifest_is_still_loaded(tmp_path):
    groups = rows("a", 1), rows("a", 2, dataset="graph", support=None)
    frame = fimibench.load(write_run(tmp_path / "run", *groups, datasets=[]))
    assert list(frame["kind"]) == ["itemsets", "cliques"]


def test_repeats_become_a_median_and_a_range(results):
    (result,) = results(rows("a", [3, 1, 8]))
    assert (result.time, result.repeats, result.startup_s) == ((1, 3, 8), 3, 1.5)


@pytest.mark.parametrize("status", ["wrong", "crashed", "timeout"])
def test_one_failed_repeat_fails_the_cell(results, status):
    (result,) = results(rows("a", [1, status]))
    assert (result.status, result.time) == (status, None)


def test_noise_and_extra_cores_are_reported_only_above_their_thresholds(results):
    found = results(
        rows("steady", [1, 1.1]),
        rows("noisy", [1, 1.5]),
        rows("tiny", [0.001, 0.004], cpu_s=0.01),
        rows("greedy", 1, cpu_s=1.9),
        rows("allowed", 1, cpu_s=1.9, threads=2),
    )
    assert [result.miner for result in found if result.is_noisy] == ["noisy"]
    assert [result.miner for result in found if result.used_extra_cores] == ["greedy"]


class TestMerging:
    def test_equal_runs_pool_their_repeats_but_one_run_counts_once(self, tmp_path):
        first = write_run(tmp_path / "first", rows("a", [1, 2]))
        (result,) = results_of(first, write_run(tmp_path / "second", rows("a", 6)), first)
        assert (result.time, result.repeats) == ((1, 2, 6), 3)

    @pytest.mark.parametrize(("limit", "status"), [(60, "timeout"), (120, "ok")])
    def test_only_a_run_with_a_longer_limit_replaces_a_time_out(self, tmp_path, limit, status):
        first = write_run(tmp_path / "first", rows("a", "timeout"))
        limits = {"time_s": limit, "memory_mb": 4000}
        (result,) = results_of(first, write_run(tmp_path / "second", rows("a", 59), limits=limits))
        assert result.status == status

    def test_different_machines_never_share_a_line_or_a_comparison(self, tmp_path):
        here = write_run(tmp_path / "here", rows("a", 1), rows("a", 2, support=5))
        elsewhere = [rows(miner, 3, support=support) for miner in "a" for support in (5, 2)]
        there = write_run(tmp_path / "there", *elsewhere, machine=MACHINE | {"cores": 64})
        merged = results_of(here, there)
        assert [[r.seconds for r in sweep.results] for sweep in find_sweeps(merged)] == [
            [1, 2],
            [3, 3],
        ]
        assert ranking.standings(merged) == []

    def test_other_code_under_one_label_is_another_contestant(self, tmp_path):
        old = write_run(tmp_path / "old", rows("a", 1), rows("b", 1))
        new = write_run(tmp_path / "new", rows("a", 2), rows("b", 1), who={"a": {"sha256": "ff"}})
        assert [result.miner for result in results_of(old, new)] == ["a [old]", "b", "a [new]"]

    def test_other_data_under_one_name_is_another_dataset(self, tmp_path):
        old = write_run(tmp_path / "old", rows("a", 1))
        new = write_run(tmp_path / "new", rows("a", 2), data={"toy": {"sha256": "ff"}})
        assert [r.cell.dataset for r in results_of(old, new)] == ["toy [old]", "toy [new]"]


class TestSweeps:
    def test_support_falls_along_the_axis(self, results):
        (sweep,) = find_sweeps(results(*(rows("a", 1, support=s) for s in (5, 50, 20))))
        assert (sweep.axis, list(sweep.positions().values())) == ("support", [50, 20, 5])

    def test_a_sweep_of_rows_follows_each_relative_and_absolute_support(self, results):
        sizes = (777, 5001, 40_003)
        groups = [
            rows("a", 1, params={"rows": n}, support=support)
            for n in sizes
            for support in (math.ceil(0.013 * n), math.ceil(0.2 * n), 3)
        ]
        sweeps = find_sweeps(results(*groups))
        along_rows = [sweep for sweep in sweeps if sweep.axis == "rows"]
        assert [s.fixed["support"] for s in along_rows] == pytest.approx([0.013, 0.2, 3], rel=0.01)
        assert all(tuple(sweep.positions().values()) == sizes for sweep in along_rows)
        assert len(sweeps) == 6

    def test_cells_outside_any_sweep_are_plotted_side_by_side(self, results):
        (sweep,) = find_sweeps(results(*(rows("a", 1, dataset=d, support=None) for d in "xyz")))
        assert (sweep.axis, len(sweep.positions())) == ("dataset", 3)


class TestRanking:
    def test_a_time_out_is_a_loss_and_counts_in_the_mean(self, results):
        found = results(
            *(rows("steady", 4, support=support) for support in (30, 20, 10)),
            rows("flashy", 1, support=30),
            rows("flashy", "timeout", support=20),
            rows("flashy", "skipped", support=10),
        )
        steady, flashy = ranking.standings(found)
        assert (steady.miner, steady.score, steady.fastest) == ("steady", 2 / 3, 2)
        assert steady.time_over_best == pytest.approx(4 ** (1 / 3))
        assert (flashy.finished, flashy.cells) == (1, 3)
        assert flashy.time_over_best == pytest.approx((30 * 30) ** (1 / 3))
        assert ranking.ratios_to_best(found)["flashy"] == [1, math.inf, math.inf]

    def test_a_wrong_answer_takes_a_miner_out_of_that_task(self, results):
        found = results(
            *(
                rows(m, t, task=task)
                for m, t in (("a", 2), ("b", 3), ("liar", 1))
                for task in ("all", "closed")
            ),
            rows("liar", "wrong", support=5, job_s=0.1),
        )
        in_all = [result for result in found if result.cell.task == "all"]
        assert ranking.ratios_to_best(in_all) == {"a": [1], "b": [1.5]}
        wrong = [
            comparison
            for comparison in speedups.compare_with_baseline(found, "a")
            if comparison.result.miner == "liar"
        ]
        assert [comparison.result.cell.task for comparison in wrong] == ["closed"]

    def test_supports_split_into_high_and_low(self, results):
        found = results(
            *(rows("a", 1, support=s) for s in (1, 2, 3, 4, 5)), rows("a", 1, dataset="x")
        )
        assert list(ranking.support_bands(found).values()) == ["high"] * 2 + ["low"] * 3 + ["any"]


def test_speed_ups_have_intervals_and_cover_only_shared_cells(results):
    found = results(
        *(rows("base", [8, 10, 12], support=support) for support in (30, 20, 10)),
        rows("a", [4, 5, 8], support=30),
        rows("a", [1, 1.25, 2], support=20),
        rows("a", "timeout", support=10),
    )
    comparisons = speedups.compare_with_baseline(found, "base")
    assert [comparison.speedup for comparison in comparisons] == [(1, 2, 3), (4, 8, 12), None]
    (mean,) = speedups.mean_speedups(comparisons)
    assert mean.speedup == pytest.approx((2, 4, 6))
    assert (mean.covered, mean.cells, mean.wins, mean.ties, mean.losses) == (2, 3, 1, 1, 1)
    assert mean.penalized_speedup == pytest.approx((2 * 8 / 12) ** (1 / 3))


def test_a_lead_is_the_ratio_of_the_shortest_times_divided_by_the_factor(results):
    factor = Factor(dataset="toy", task="all", support=10, baseline="peer", factor=3)
    (lead,) = speedups.leads(results(rows("peer", [12, 20]), rows("a", [2, 1, 9])), [factor])
    assert (lead.over_reference, lead.over_best) == (12, 4)


def test_the_papers_winner_is_judged_against_the_fastest_miner_other_than_lcm(tmp_path):
    times = {900: {"lcm03": 4, "eclat": 1, "apriori": 9}, 100: {"lcm03": 12, "eclat": "timeout"}}
    groups = [
        rows(miner, seconds, dataset="chess", support=support)
        for support, by_miner in times.items()
        for miner, seconds in (by_miner | {"lcm": 0.1}).items()
    ]
    run = write_run(tmp_path / "run", *groups, data={"chess": {"catalog": "chess"}})
    sides = paper.split_contestants(read_runs([run])["run"].manifest.contestants, {})
    assert sides == ("lcm03", ["eclat", "apriori"])
    verdicts = paper.verdicts(results_of(run), ["all"], *sides)
    assert {
        row: (verdict.winner, round(verdict.ratio, 6)) for row, verdict in verdicts.items()
    } == {
        ("few", "large", "high"): ("others", 0.25),
        ("few", "large", "low"): ("ours", 10),
    }


def test_table_1_compares_counts_only_at_equal_supports():
    printed = paper.published_profile(get_entry("BMS-WebView-1"))
    counts = {"all": [3991, 10**12], "closed": [5000, 7], "maximal": [None, 7]}
    found = paper.DatasetProfile(497, 59601, 2.511, supports=[60, 30], counts=counts)
    assert printed.differences(found) == ["rows", "closed itemsets"]


def test_a_category_comes_from_the_lowest_supports_reached(results):
    found = results(
        rows("a", 1, support=50, count=900),
        rows("a", "timeout", support=5),
        rows("a", 1, support=50, count=100, task="closed"),
        rows("a", 1, support=5, count=700, task="closed"),
    )
    category = paper.categorize(found)
    assert (category.frequent_over_closed, category.closed, category.support) == (9, "few", "small")
