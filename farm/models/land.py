from datetime import date
from string import digits
from typing import Any

from django.db import models
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from farm.models.base import TenantModel


def by_code(path: str = "code") -> tuple[Any, ...]:
    """An order for lists that people read: A2 comes before A10, and both before B1."""
    return models.Func(path, models.Value(digits), function="RTRIM"), Length(path), path


def code_order(code: str) -> tuple[str, int, str]:
    """The same order, as a key."""
    return code.rstrip(digits), len(code), code


class Field(TenantModel):
    name = models.CharField(_("name"), max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "name"], name="unique_field_name")]

    def __str__(self) -> str:
        return self.name


class Hamlet(TenantModel):
    """A group of households, and of the plots that they work."""

    name = models.CharField(_("name"), max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "name"], name="unique_hamlet_name")]

    def __str__(self) -> str:
        return self.name


class Plot(TenantModel):
    field = models.ForeignKey(Field, models.PROTECT, related_name="plots", verbose_name=_("field"))
    hamlet = models.ForeignKey(
        Hamlet, models.SET_NULL, null=True, blank=True, related_name="plots", verbose_name=_("hamlet")
    )
    code = models.CharField(_("code"), max_length=60)
    boundary = models.JSONField()  # a GeoJSON Polygon or MultiPolygon in WGS 84
    # These three follow from the boundary, and are stored so that lists and distances need not parse it.
    hectares = models.FloatField()
    longitude = models.FloatField()
    latitude = models.FloatField()
    # No corner is further from that point than this many degrees, so a search by position can skip the plot.
    reach = models.FloatField(default=360)
    created_at = models.DateTimeField(null=True, default=timezone.now)  # None if it is not known
    archived_at = models.DateTimeField(null=True, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["code"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "code"], name="unique_plot_code")]

    def __str__(self) -> str:
        return self.code


class Season(TenantModel):
    plot = models.ForeignKey(Plot, models.PROTECT, related_name="seasons")
    variety = models.CharField(_("variety"), max_length=60, blank=True)
    started_on = models.DateField()
    sown_on = models.DateField(_("sown on"), null=True, blank=True)
    transplanted_on = models.DateField(_("transplanted on"), null=True, blank=True)
    duration_days = models.PositiveSmallIntegerField(_("days from sowing to harvest"), default=110)
    harvested_on = models.DateField(_("harvested on"), null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["plot"], condition=models.Q(harvested_on=None), name="one_open_season_a_plot"
            )
        ]

    def __str__(self) -> str:
        return f"{self.plot} {self.started_on}"

    @property
    def established_on(self) -> date | None:
        """When the crop began to grow in this plot, rather than in a nursery."""
        return self.transplanted_on or self.sown_on
