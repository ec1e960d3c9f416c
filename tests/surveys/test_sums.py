import numpy as np
import pytest
from django.core.exceptions import ValidationError

from surveys.sums import clean_points, level_of, pool


def sums_of(*points):
    return pool(clean_points(points))


def test_points_are_pooled_rather_than_averaged():
    assert sums_of({"examined": 10, "affected": 5}, {"examined": 90, "affected": 5}).value == 10
    assert sums_of({"count": 30, "area_m2": 0.2}, {"count": 10, "area_m2": 0.8}).value == 40


def test_the_index_weighs_each_grade():
    sums = sums_of({"examined": 50, "grade1": 3, "grade5": 3, "grade9": 1}, {"examined": 50, "affected": 0})
    assert (sums.value, sums.index) == (7, 3)  # (3 + 15 + 9) / 900


def test_there_is_no_index_unless_all_that_is_affected_is_graded():
    assert sums_of({"examined": 50, "grade9": 1}, {"examined": 50, "affected": 4}).index is None
    assert sums_of({"examined": 50, "affected": 0}).index is None


@pytest.mark.parametrize(
    ("value", "level"),
    [
        (0, "none"),
        (2.99, "none"),
        (3, "light"),
        (6, "light"),
        (6.01, "medium"),
        (12, "medium"),
        (12.1, "heavy"),
    ],
)
def test_levels_have_the_published_edges(value, level):
    assert level_of(value, 6) == level


def test_a_value_that_equals_the_threshold_is_not_over_it_by_a_rounding():
    for frames in range(1, 30):
        sums = sums_of(*[{"count": 15, "area_m2": 0.3}] * frames)
        assert level_of(sums.value, 50) == "light"


def test_even_points_give_wilsons_interval_and_nothing_found_is_not_certainty():
    even = sums_of(*[{"examined": 10, "affected": 1}] * 10)
    assert (even.low, even.high) == pytest.approx((5.52, 17.44), abs=0.01)
    nothing = sums_of(*[{"count": 0, "area_m2": 0.2}] * 10)
    assert (nothing.low, nothing.high) == pytest.approx((0, 1.92), abs=0.01)


def test_the_interval_holds_the_truth_in_patchy_fields():
    chance, shares, densities = np.random.default_rng(0), [], []
    for _ in range(500):
        affected = chance.binomial(30, chance.beta(1, 9, 10)).tolist()
        sums = sums_of(*({"examined": 30, "affected": number} for number in affected))
        shares.append(sums.low <= 10 <= sums.high)
        counts = chance.poisson(chance.gamma(2, 5, 10)).tolist()
        sums = sums_of(*({"count": number, "area_m2": 0.2} for number in counts))
        densities.append(sums.low <= 50 <= sums.high)
    assert 0.91 < np.mean(shares) < 0.99
    assert 0.91 < np.mean(densities) < 0.99


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([], "from 1 to 200"),
        ([{"examined": 5, "affected": 6}], "More are affected"),
        ([{"examined": 0, "affected": 0}], "at least 1"),
        ([{"examined": 5}], "examined and affected"),
        ([{"examined": 5, "affected": 2, "grade3": 1}], "add up to 1"),
        ([{"count": 3, "area_m2": 0}], "more than 0"),
        ([{"count": 2.5, "area_m2": 1}], "whole number"),
        ([{"count": -1, "area_m2": 1}], "from 0"),
        ([{"count": float("nan"), "area_m2": 1}], "from 0"),
        ([{"count": 1, "area_m2": 1}, {"examined": 5, "affected": 2}], "same way"),
    ],
)
def test_impossible_counts_are_refused_with_the_cause(points, cause):
    with pytest.raises(ValidationError, match=cause):
        clean_points(points)
