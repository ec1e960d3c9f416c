import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.text import capfirst
from django.utils.translation import get_language, gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from detection.names import CONDITION_LABELS
from farm.land.growth import Stage
from farm.models.base import TenantModel
from farm.models.land import Plot
from farm.models.people import User
from paddyrules.catalogue import CATALOGUE
from paddyrules.catalogue.entries import Unit
from paddyrules.languages import in_language


class Level(models.TextChoices):
    NONE = "none", pgettext_lazy("survey level", "Very low")
    LIGHT = "light", pgettext_lazy("survey level", "Light")
    MEDIUM = "medium", pgettext_lazy("survey level", "Medium")
    HEAVY = "heavy", pgettext_lazy("survey level", "Heavy")


OVER = (Level.MEDIUM, Level.HEAVY)
UNITS = [(Unit.PERCENT.value, _("Percent affected")), (Unit.PER_M2.value, _("Number per m²"))]


def rounded(number: float) -> float:
    """With no more digits than a count deserves."""
    number = round(number, 0 if number >= 100 else 1 if number >= 1 else 2)
    return int(number) if number == int(number) else number


def figure(number: float) -> str:
    return str(number_format(rounded(number), force_grouping=True))


def unit_label(condition: str, unit: str) -> str:
    """What follows a number: "% of leaves", or " larvae/m²"."""
    count = CATALOGUE[condition].count(unit) if condition in CATALOGUE else None
    if count is None:
        return "%" if unit == Unit.PERCENT else "/m²"
    what = in_language(count.what, get_language())
    return gettext("%% of %(what)s") % {"what": what} if unit == Unit.PERCENT else f" {what}/m²"


class OwnProblem(TenantModel):
    """A pest or disease that a cooperative adds to the catalogue, for itself."""

    name = models.CharField(_("name"), max_length=40)
    unit = models.CharField(_("counted as"), max_length=8, choices=UNITS, default=Unit.PERCENT.value)
    how = models.CharField(_("what to count at each point"), max_length=200, blank=True)
    retired = models.BooleanField(_("no longer counted"), default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> str:
        return f"own_{self.pk}"


class Threshold(TenantModel):
    """A manager's word on one way of counting a problem. It replaces the catalogue's at every stage."""

    condition = models.CharField(max_length=40)
    unit = models.CharField(max_length=8, choices=UNITS)
    by_stage = models.JSONField()  # a stage that is left out has no threshold
    source = models.CharField(_("source"), max_length=200)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cooperative", "condition", "unit"], name="one_threshold")
        ]

    def __str__(self) -> str:
        return f"{self.condition} {self.unit}"


class AboutProblem(TenantModel):
    plot = models.ForeignKey(Plot, models.PROTECT, related_name="%(class)ss")
    condition = models.CharField(max_length=40, blank=True)  # a key of the catalogue, or an OwnProblem's
    problem = models.CharField(max_length=40, blank=True)  # the name, where the catalogue has none

    class Meta:
        abstract = True

    @property
    def title(self) -> str:
        return str(CONDITION_LABELS.get(self.condition) or capfirst(self.problem))


class Survey(AboutProblem):
    """One problem, counted at the sample points of one plot on one day."""

    class Origin(models.TextChoices):
        PHONE = "phone", _("Phone app")
        SITE = "site", _("Typed in")
        SHEET = "sheet", _("Imported sheet")

    uuid = models.UUIDField(default=uuid.uuid4)  # chosen by the sender, so that sending twice is harmless
    day = models.DateField(_("date"))
    stage = models.CharField(_("crop stage"), max_length=10, choices=Stage.choices, blank=True)
    points = models.JSONField()  # as surveys.sums.clean_point gives them
    hills_per_m2 = models.FloatField(null=True, blank=True)  # where the areas were worked out from hills
    lost = models.BooleanField(default=False)  # more than 70% of the yield
    note = models.TextField(_("note"), max_length=2000, blank=True)
    photos = models.JSONField(default=list, blank=True)  # uuids, since a photo may arrive days later

    # These follow from the points and the thresholds, and are stored so that SQL can rank and filter.
    unit = models.CharField(max_length=8, choices=UNITS)
    value = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    index = models.FloatField(null=True)
    scale = models.CharField(max_length=10, blank=True)  # that the grades are on
    threshold = models.FloatField(null=True)
    level = models.CharField(max_length=6, choices=Level.choices, blank=True)

    # Only a sample plot stands for other land. Any other was counted because something looked wrong.
    is_sample = models.BooleanField(default=False)
    origin = models.CharField(max_length=5, choices=Origin.choices)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    recorded_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)
    is_news = models.BooleanField(default=False)  # the plot's outbreaks have yet to take it into account

    class Meta:
        constraints = [models.UniqueConstraint(fields=["uuid", "cooperative"], name="unique_survey_uuid")]
        indexes = [
            # It holds the results too, so that a season's chart reads no row.
            models.Index(
                fields=[
                    *("cooperative", "day", "condition", "unit", "plot"),
                    *("value", "threshold", "level", "lost", "is_sample", "withdrawn_at"),
                ],
                name="results_of_a_day",
            ),
            models.Index(fields=["cooperative", "day"], condition=models.Q(lost=True), name="lost_crops"),
            models.Index(fields=["plot", "cooperative", "day"], name="surveys_of_a_plot"),
        ]

    def __str__(self) -> str:
        return f"{self.title}: {self.reading}"

    def get_absolute_url(self) -> str:
        return reverse("surveys:detail", args=[self.cooperative.slug, self.pk])

    @property
    def is_over(self) -> bool:
        return self.level in OVER or self.lost

    @property
    def is_below(self) -> bool:
        """With no threshold, only finding nothing says so."""
        return not self.lost and (self.level in (Level.NONE, Level.LIGHT) or not self.value)

    @property
    def unit_label(self) -> str:
        return unit_label(self.condition, self.unit)

    @property
    def reading(self) -> str:
        return figure(self.value) + self.unit_label

    @property
    def tone(self) -> str:
        tones: dict[str, str] = {Level.NONE: "good", Level.LIGHT: "warning", "": "unknown"}
        return tones.get(self.level, "bad")
