"""The statistical test and the schedule, on a simulated clock."""

import math
import random

import pytest

from fimibench.gate.cell_summaries import CellSummary
from fimibench.gate.schedule import PairedCell, schedule_pairs
from fimibench.gate.stats import DecisionRule, estimate, max_dissenting_pairs


def check(ratios, noise=lambda: 1, seconds=0.1, budget=None):
    """Return each cell's estimate of time, and the seconds that the check took."""
    rule, spent = DecisionRule(0.05, len(ratios)), [0]
    trials = [
        PairedCell(CellSummary(values={"time": {}}), CellSummary(values={"time": {}}), rule)
        for _ in ratios
    ]
    for index in schedule_pairs(trials, lambda: spent[0], budget=budget):
        trial = trials[index]
        for side, ratio in ((trial.base, 1), (trial.head, ratios[index])):
            side.values["time"][trial.pairs] = seconds * ratio * noise()
            spent[0] += side.values["time"][trial.pairs]
    return [trial.estimates()["time"] for trial in trials], spent[0]


def bursty(seed, share=0.2):
    generator = random.Random(seed)
    return lambda: (
        generator.gauss(1, 0.01) * (generator.uniform(1, 2) if generator.random() < share else 1)
    )


@pytest.mark.parametrize("risk", [0.1, 0.01, 0.0004])
def test_false_alarms_stay_within_the_risk_however_often_the_test_is_repeated(risk):
    chances, passed = [1.0], 0  # by the number of dissenting pairs
    for pairs in range(1, 201):
        chances = [(a + b) / 2 for a, b in zip([*chances, 0], [0, *chances], strict=True)]
        for below in range(max_dissenting_pairs(pairs, risk) + 1):
            passed, chances[below] = passed + chances[below], 0
    assert risk / 5 < passed <= risk


def test_only_the_cells_that_need_them_get_more_repeats():
    found, _ = check([1, 1.04, 1.1, 0.8])
    assert [cell.verdict for cell in found] == ["ok", "ok", "worse", "better"]
    assert [cell.repeats for cell in found] == [5, 5, 13, 13]


def test_more_cells_need_more_evidence():
    assert check([1.1])[0][0].repeats < check([1.1] + [1] * 99)[0][0].repeats


def test_bursts_of_load_neither_raise_an_alarm_nor_hide_a_tenth_more_work():
    checks = [check([1.1] + [1] * 11, bursty(seed))[0] for seed in range(40)]
    assert sum(found[0].verdict == "worse" for found in checks) >= 38
    assert not any(cell.verdict == "worse" for found in checks for cell in found[1:])


def test_the_budget_ends_a_noisy_check_and_undecided_cells_give_the_detectable_rise():
    found, spent = check([1] * 12, bursty(1, share=1), budget=25)
    undecided = [cell for cell in found if cell.verdict == "undecided"]
    assert 25 <= spent < 26
    assert undecided and all(1.05 <= cell.detectable < 2.5 for cell in undecided)


def test_only_the_default_budget_is_extended_for_a_cell_that_would_be_inconclusive():
    def outcomes(budget):
        checks = [check([1.2], bursty(seed, share=1), 0.5, budget) for seed in range(20)]
        return sum(found.is_inconclusive for (found,), _ in checks), max(s for _, s in checks)

    (left_open, longest), (left_open_by_default, longest_by_default) = outcomes(40), outcomes(None)
    assert left_open >= 10 > 2 * left_open_by_default
    assert longest < 45 < longest_by_default < 165


def test_the_sign_test_takes_any_number_of_pairs():
    assert 2300 < max_dissenting_pairs(5000, 0.01) < 2500


def test_a_clear_slowdown_is_not_let_through_for_lack_of_time():
    assert check([2, 1], seconds=100, budget=1)[0][0].verdict == "worse"


@pytest.mark.parametrize(
    ("measure", "base", "head", "verdict"),
    [
        ("time", 0.001, 0.0029, "ok"),
        ("time", 0.001, 0.0031, "worse"),
        ("memory", 0, 1.9, "ok"),
        ("memory", 0, 2.2, "worse"),
        ("memory", 100, 104, "ok"),
        ("memory", 100, 106, "worse"),
    ],
)
def test_a_rise_must_pass_both_the_threshold_and_the_floor(measure, base, head, verdict):
    assert estimate(measure, [base] * 20, [head] * 20, DecisionRule(0.05, 1)).verdict == verdict


def test_one_repeat_of_unpaired_runs_decides_nothing():
    found = estimate("time", [1], [9], DecisionRule(0.05, 1, drift=0.1))
    assert (found.verdict, found.detectable) == ("undecided", math.inf)


def test_a_check_that_was_cut_short_claims_no_detectable_rise():
    found = estimate("time", [1, 1], [30, 31], DecisionRule(0.05, 1))
    assert (found.verdict, found.detectable) == ("undecided", math.inf)
