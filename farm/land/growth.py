"""A crop's stage, estimated from its dates.

In the tropics the reproductive phase takes about 35 days and ripening 30, whatever the variety. The
vegetative phase takes the rest.
"""

from datetime import date, timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from farm.models.land import Season

SEEDLING_DAYS = 20
REPRODUCTIVE_DAYS = 35
FLOWERING_DAYS = 10  # the last of the reproductive phase
RIPENING_DAYS = 30


class Stage(models.TextChoices):
    SEEDLING = "seedling", _("Seedling")
    TILLERING = "tillering", _("Tillering")
    BOOTING = "booting", _("Booting")
    FLOWERING = "flowering", _("Flowering")
    RIPENING = "ripening", _("Ripening")


def stage_starts(season: Season) -> list[tuple[date, Stage]]:
    """The first day of each stage that the crop reached or will reach. Empty with no sowing date."""
    if season.sown_on is None:
        return []
    ripening = season.sown_on + timedelta(days=season.duration_days - RIPENING_DAYS)
    reproductive = ripening - timedelta(days=REPRODUCTIVE_DAYS)
    tillering = max(season.sown_on + timedelta(days=SEEDLING_DAYS), season.transplanted_on or date.min)
    starts = [(season.sown_on, Stage.SEEDLING)]
    if tillering < reproductive:
        starts.append((tillering, Stage.TILLERING))
    flowering = ripening - timedelta(days=FLOWERING_DAYS)
    starts += [(reproductive, Stage.BOOTING), (flowering, Stage.FLOWERING), (ripening, Stage.RIPENING)]
    return [(day, stage) for day, stage in starts if day <= (season.harvested_on or date.max)]


def crop_age(season: Season, day: date) -> int | None:
    """Days since sowing, or None outside the crop's life or with no sowing date."""
    if season.sown_on is None or not season.sown_on <= day <= (season.harvested_on or date.max):
        return None
    return (day - season.sown_on).days


def stage_on(season: Season, day: date) -> Stage | None:
    if crop_age(season, day) is None:
        return None
    return [stage for start, stage in stage_starts(season) if start <= day][-1]
