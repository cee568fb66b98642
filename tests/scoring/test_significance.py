import numpy as np
import pytest

from sotakit.readers.annotations import Annotation, Entry
from sotakit.scoring.measures import counts_of, measures_of
from sotakit.scoring.mistakes import mistakes
from sotakit.scoring.significance import bootstrap, holm, interval, paired_p_values

MOST_TUPLES = 5


def said(tuples, right):
    entries = [Entry("Task", f"Set {n}", "F1", f"{n}.5" if n < right else "99.9") for n in range(tuples)]
    return Annotation("", entries, bool(entries))


COUNTS = np.array(
    [[counts_of(said(n, n), said(n, right)) for right in range(MOST_TUPLES + 1)] for n in range(MOST_TUPLES + 1)], float
)


def systems(dice, skills, papers=100):
    """Papers differ in size and difficulty, and every system meets the same papers."""
    sizes, ease = dice.integers(MOST_TUPLES + 1, size=papers), dice.uniform(-0.3, 0.3, papers)
    return [COUNTS[sizes, dice.binomial(sizes, skill + ease)] for skill in skills]


def corrected(found, seed):
    return holm([test["TUPLE_f1"] for test in paired_p_values(found[0], found[1:], 400, seed)])


def test_a_system_does_not_differ_from_itself():
    (system,) = systems(np.random.default_rng(0), [0.5])
    assert set(paired_p_values(system, [system], 1000, 0)[0].values()) == {1}
    first, second = bootstrap([system, system], 1000, 0)
    assert interval(first["TUPLE_f1"] - second["TUPLE_f1"]) == (0, 0)


@pytest.mark.parametrize("count", [2, 6])
def test_about_one_in_twenty_comparisons_of_equal_systems_is_significant(count):
    dice = np.random.default_rng(1)
    alarms = [min(corrected(systems(dice, [0.5] * count), seed)) < 0.05 for seed in range(600)]
    assert 0.025 <= np.mean(alarms) <= 0.07


def test_a_planted_difference_is_found():
    dice = np.random.default_rng(2)
    found = np.array([corrected(systems(dice, [0.45, 0.45, 0.6], 200), seed) for seed in range(50)]) < 0.05
    assert found[:, 1].mean() >= 0.95
    assert found[:, 0].mean() <= 0.12


def test_intervals_cover_the_true_value_about_as_often_as_they_claim():
    dice = np.random.default_rng(3)
    bounds = [interval(bootstrap(systems(dice, [0.5]), 400, seed)[0]["TUPLE_f1"]) for seed in range(400)]
    assert 0.91 <= np.mean([low <= 50 <= high for low, high in bounds]) <= 0.98


def test_a_clear_difference_survives_the_correction_for_many_runs():
    found = systems(np.random.default_rng(4), [0.3] + [0.7] * 60)
    assert max(corrected(found, 0)) < 0.05


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_measures_of_no_tuples_are_zero_and_not_nan():
    assert measures_of(COUNTS[0, 0])["OVERALL_EXACT_f1"] == 0


def test_each_error_has_one_kind():
    gold = [Entry("T", name, "F1", score) for name, score in zip("ABCD", ("1.5", "2.5", "3.5", "4.5"), strict=True)]
    ours = [Entry("t", *rest) for rest in [("a", "F1", "1.50"), ("B", "F1", "9"), ("C", "EM", "3.5"), ("E", "F1", "7")]]
    assert mistakes(gold, ours) == {"right": 1, "wrong_number": 1, "wrong_name": 1, "missed": 1, "extra": 1}
