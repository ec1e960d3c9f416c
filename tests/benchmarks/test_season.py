import pytest

from benchmarks.season.replay import Camera, by_rule, every_detection, grow, summarise
from benchmarks.season.scenes import Frame
from paddyrules.evidence import RULES, Sensitivity
from tests.support.sightings import fingerprint


def pools(healthy_found, diseased_found):
    healthy = [[Frame(fingerprint(f"green {n}"), healthy_found if n == 0 else {})] for n in range(20)]
    diseased = [[Frame(fingerprint(f"spots {n}"), diseased_found)] for n in range(20)]
    return {"canopy": {"healthy": healthy, "leaf_blast": diseased}}


def test_the_replay_shows_the_rule_ignoring_a_persistent_mistake_that_floods_the_baseline():
    certainty = {"leaf_blast": (1.0, 1)}
    seasons = grow(pools(certainty, certainty), Camera(infected_days=(2, 2)), 0, whole=False)
    rule = summarise(seasons, by_rule(RULES[Sensitivity.BALANCED]))
    assert summarise(seasons, every_detection)["false_outbreaks_per_season"] > 10
    assert rule["false_outbreaks_per_season"] == 0
    assert rule["false_visits_per_season"] > 0
    assert rule["caught_within_5_days"] > 0.95  # now and then the same scene is drawn again


def test_an_outbreak_under_the_wrong_name_is_not_a_catch():
    seasons = grow(pools({}, {"brown_spot": (1.0, 1)}), Camera(), 0, whole=False)
    figures = summarise(seasons, by_rule(RULES[Sensitivity.EARLY]))
    assert figures["caught_within_5_days"] == 0 < figures["opened_within_5_days"]
    assert figures["texts_at_once_infected"] == pytest.approx(
        3 * figures["texts_per_farmer_infected"], abs=0.01
    )
