"""A condition is data: any key of the catalogue is stored and counted."""

from dataclasses import replace

from alerts.overview.states import survey
from detection.analysis.recording import record
from detection.models import DailyTotal, Photo
from paddyrules.catalogue import CATALOGUE
from tests.support.photos import pending_photo, result


def test_every_condition_is_counted_even_from_a_model_that_knows_no_other_and_draws_no_box(coop, plot):
    for key in CATALOGUE:
        scores = {"scores": {key: 0.9, "other": 0.1}, "thresholds": {key: 0.4, "other": 0.5}}
        found = replace(result("leaf_blast"), conditions=(key,), boxes=(), **scores)
        record(coop, "0" * 64, [(pending_photo(plot), found)])

    assert DailyTotal.objects.get().conditions == dict.fromkeys(CATALOGUE, 1)
    assert survey(coop, coop.today())[0].recent.showing("bacterial_leaf_streak") == 1
    assert [Photo.objects.showing(key).get().conditions for key in CATALOGUE] == [[key] for key in CATALOGUE]
    assert not Photo.objects.showing("blast")
