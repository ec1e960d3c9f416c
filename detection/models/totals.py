from django.db import models

from farm.models.base import TenantModel
from farm.models.land import Plot


class DailyTotal(TenantModel):
    """A plot's counted photos on one local day, reviews applied. A day with none has no row."""

    plot = models.ForeignKey(Plot, models.CASCADE, related_name="totals", db_index=False)
    day = models.DateField()
    photos = models.PositiveIntegerField(default=0)
    usable = models.PositiveIntegerField(default=0)
    suspected = models.PositiveIntegerField(default=0)
    other = models.PositiveIntegerField(default=0)
    leaf_blast = models.PositiveIntegerField(default=0)
    brown_spot = models.PositiveIntegerField(default=0)
    bacterial_blight = models.PositiveIntegerField(default=0)
    leaf_folder = models.PositiveIntegerField(default=0)
    last_usable_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["plot", "day"], name="one_total_a_day")]
        indexes = [models.Index(fields=["cooperative", "day", "plot"], name="totals_by_day")]

    def __str__(self) -> str:
        return f"{self.plot} {self.day}"
