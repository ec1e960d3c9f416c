from dataclasses import replace
from datetime import timedelta
from math import comb
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paddyrules.evidence import RULES, Novelty, Sensitivity, assess, strength
from paddyrules.sightings import UNNAMED, Closure, Look
from tests.support.sightings import NOW, fingerprint, seen

HANOI = ZoneInfo("Asia/Ho_Chi_Minh")


def weigh(sightings, sensitivity=Sensitivity.BALANCED, **terms):
    return assess(sightings, now=NOW, zone=HANOI, rule=RULES[sensitivity], **terms)


def clear(days_ago, count=1, node=None, scene=""):
    return [Look(NOW - timedelta(days=days_ago), node, fingerprint(scene))] * count


@pytest.mark.parametrize("sensitivity", Sensitivity)
def test_one_photo_is_never_enough(sensitivity):
    assert not weigh([seen(0, "a", 1.0)], sensitivity).enough


def test_two_scenes_on_two_days_are_enough():
    assert weigh([seen(1, "a"), seen(0, "b")]).enough


def test_a_node_gives_one_piece_a_day_however_many_frames_it_takes():
    result = weigh([seen(hour / 24, f"scene {hour}", 1.0) for hour in range(8)])
    assert len(result.pieces) == 1
    assert not result.enough


def test_a_node_day_is_the_local_day():
    before_and_after_local_midnight = [seen(16.5 / 24, "a"), seen(15.5 / 24, "b")]
    assert weigh(before_and_after_local_midnight).enough


def test_two_nodes_or_two_leaves_photographed_by_hand_are_enough_in_one_day():
    assert weigh([seen(0, "a", node="1"), seen(0, "b", node="2")]).enough
    assert weigh([seen(0, "a", node=None), seen(0, "b", node=None)]).enough


def test_a_burst_of_one_leaf_by_hand_is_one_piece():
    assert len(weigh([seen(second / 86400, "a", node=None) for second in range(5)]).pieces) == 1


def test_identical_bytes_count_once():
    first = seen(2, "", node=None)
    assert not weigh([first, replace(first, taken_at=NOW, node="2")]).enough


@pytest.mark.parametrize("sensitivity", Sensitivity)
@pytest.mark.parametrize("scene", ["a", ""])
def test_one_unchanging_scene_is_never_enough_however_sure_the_model(scene, sensitivity):
    result = weigh([seen(day, scene, 1.0) for day in range(30)], sensitivity)
    assert result.persists
    assert not result.enough


def test_a_view_that_was_clear_for_days_and_now_shows_damage_has_grown():
    before = [look for days_ago in (4, 3, 2) for look in clear(days_ago, node="1", scene="a")]
    since = [seen(1, "a", 0.9), seen(0, "a", 0.9)]
    assert weigh(since, clear=before).enough
    assert not weigh(since, clear=before[1:]).enough
    assert not weigh(since, clear=before + clear(0, node="1", scene="a")).enough


def test_clear_photos_weigh_against_suspected_ones_of_the_same_day_and_source():
    three = [seen(0, leaf, 0.9, node=None) for leaf in "abc"]
    assert weigh(three, clear=clear(0, 3)).enough
    assert not weigh(three, clear=clear(0, 37)).enough
    assert weigh(three, clear=clear(1, 37) + clear(0, 37, node="1")).enough
    assert weigh([replace(three[0], confirmed=True)], clear=clear(0, 37)).enough


@pytest.mark.parametrize("misread", [0.02, 0.05, 0.1])
def test_forty_photos_of_a_healthy_plot_are_no_likelier_to_open_one_than_ten(misread):
    def chance(photos):
        opens = (
            wrong
            for wrong in range(photos + 1)
            if weigh(
                [seen(0, f"leaf {n}", 0.9, node=None) for n in range(wrong)], clear=clear(0, photos - wrong)
            ).enough
        )
        return sum(
            comb(photos, wrong) * misread**wrong * (1 - misread) ** (photos - wrong) for wrong in opens
        )

    assert chance(40) < chance(10)


def test_a_long_walk_on_which_a_quarter_of_healthy_leaves_look_damaged_opens_nothing():
    unnamed = [replace(seen(0, f"leaf {n}", 0, node=None), condition=UNNAMED) for n in range(10)]
    named = [seen(0, f"spot {n}", 0.9, node=None) for n in range(12)]
    assert not weigh([*unnamed, *named[:2]], clear=clear(0, 28)).enough
    assert weigh(named, clear=clear(0, 28)).enough


def test_a_view_that_drifts_slowly_stays_one_scene():
    frames = [replace(seen(6 - day, "a", 0.2), scene=f"{(1 << 8 * day) - 1:016x}") for day in range(7)]
    assert not weigh(frames).enough


def test_frames_that_wind_has_rearranged_are_one_scene_though_only_a_third_joins_two_of_them():
    def frame(days_ago, shade, strength=1.0, node="1"):
        return seen(days_ago, f"gust {days_ago}", strength, node, texture=f"{shade:02x}" * 18)

    assert not weigh([frame(day, 100 + day % 2) for day in range(7)]).enough
    apart = [frame(2, 100), frame(1, 106)]
    assert weigh(apart).enough
    assert not weigh([*apart, frame(0.99, 103, 0.1)]).enough
    assert weigh([frame(2, 100), frame(1, 100, node="2")]).enough


def test_by_hand_only_a_retake_is_the_same_scene_and_a_further_photo_takes_no_sign_away():
    def photo(second, shade):
        return seen((100 - second) / 86400, f"leaf {second}", 1.0, None, texture=f"{shade:02x}" * 18)

    assert weigh([photo(0, 100), photo(5, 100)]).signs == 1
    assert weigh([photo(0, 100), photo(60, 100)]).signs == 2
    assert weigh([photo(0, 100), photo(5, 106), photo(10, 103)]).signs == 2


def test_lesions_that_an_earlier_gust_had_shown_are_no_growth():
    frames = [seen(2, "a", 0.9, lesions=1), seen(1.99, "a", 0.5, lesions=5), seen(0, "a", 0.9, lesions=6)]
    assert not weigh(frames).enough


def test_lesions_multiplying_in_one_scene_are_enough():
    result = weigh([seen(2, "a", 0.6, lesions=2), seen(0, "a", 0.6, lesions=6)])
    assert [piece.novelty for piece in result.pieces] == [Novelty.NEW, Novelty.GROWN]
    assert result.enough


@pytest.mark.parametrize("sensitivity", Sensitivity)
def test_a_confirmed_photo_is_enough(sensitivity):
    assert weigh([seen(0, "a", 0.0, confirmed=True), seen(0.01, "a", 1.0)], sensitivity).enough


def test_photos_outside_the_window_or_from_the_future_do_not_count():
    assert weigh([seen(8, "a"), seen(-1, "b"), seen(0, "c")]).sightings == (seen(0, "c"),)


def test_rival_names_add_up_and_unnamed_damage_needs_a_named_photo_beside_it():
    blast, spot, unnamed = (
        seen(1, "a"),
        replace(seen(0, "b", 0.9), condition="brown_spot"),
        [replace(seen(day, f"scene {day}"), condition=UNNAMED) for day in (2, 3, 4)],
    )
    assert (weigh([blast, spot]).enough, weigh([blast, spot]).name) == (True, "brown_spot")
    assert not weigh([blast, replace(blast, condition="brown_spot")]).enough
    assert not weigh(unnamed).enough
    assert weigh([*unnamed, blast]).enough


def test_a_dismissal_covers_what_was_seen_but_not_what_is_new():
    old = [seen(6, "a", lesions=1), seen(5, "b", lesions=1)]
    dismissal = [Closure(NOW - timedelta(days=4.5), dismissed=True, seen=tuple(old))]
    same_again = [seen(4, "a", 1.0), seen(3, "b", 1.0), seen(2, "a", 1.0)]
    arrived_late = [seen(5.5, "c", node=None), seen(5.5, "d", node=None)]

    assert not weigh([*old, *same_again, *arrived_late], closures=dismissal).sightings
    assert not weigh([*old, seen(1, "e"), seen(0, "f")], closures=dismissal).sightings
    assert weigh([*old, seen(1, "e", node="2"), seen(0, "f", node=None)], closures=dismissal).enough
    assert weigh(
        [replace(seen(day, str(day)), condition="hispa") for day in (0, 1)], closures=dismissal
    ).enough
    assert weigh([*old, seen(1, "a", lesions=5), seen(0, "b", lesions=5)], closures=dismissal).enough


@pytest.mark.parametrize(("dismissed", "reopens"), [(True, True), (False, False)])
def test_confirming_an_old_photo_overturns_a_dismissal_but_not_a_resolution(dismissed, reopens):
    old = seen(3, "a")
    closure = Closure(NOW - timedelta(days=1), dismissed, (old,))
    assert weigh([replace(old, confirmed=True)], closures=[closure]).enough is reopens


def test_dismissing_a_confirmed_photo_sticks():
    old = seen(3, "a", confirmed=True)
    assert not weigh([old], closures=[Closure(NOW, True, (old,))]).enough


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_the_order_of_arrival_changes_nothing(data):
    one = st.builds(
        seen,
        st.sampled_from([0, 0.1, 1, 2, 5, 9]),
        st.sampled_from(["a", "b", "c", ""]),
        st.sampled_from([0.1, 0.5, 0.9]),
        st.sampled_from(["1", "2", None]),
        lesions=st.integers(0, 8),
        confirmed=st.booleans(),
        texture=st.sampled_from(["", "10" * 18, "13" * 18, "16" * 18]),
    )
    sightings = data.draw(st.lists(one, max_size=10, unique_by=lambda sighting: sighting.photo))
    looks = clear(0, 2) + clear(1, 1, "1") + clear(2, 5, "2")
    assert weigh(data.draw(st.permutations(sightings)), clear=looks[::-1]) == weigh(sightings, clear=looks)


def test_strength_runs_from_the_threshold_to_certainty():
    assert [strength(score, 0.5) for score in (0.2, 0.5, 0.75, 1.0)] == [0, 0, 0.5, 1]
