from django.db import models

from farm.models.base import TenantModel
from farm.models.land import Plot

COUNTS = ("photos", "usable", "suspected", "other")


class DailyTotal(TenantModel):
    """A plot's counted photos on one local day, reviews applied. A day with none has no row."""

    plot = models.ForeignKey(Plot, models.CASCADE, related_name="totals", db_index=False)
    day = models.DateField()
    photos = models.PositiveIntegerField(default=0)
    usable = models.PositiveIntegerField(default=0)
    suspected = models.PositiveIntegerField(default=0)
    other = models.PositiveIntegerField(default=0)
    conditions = models.JSONField(default=dict)  # {condition: photos}, for those that any photo shows
    last_usable_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["plot", "day"], name="one_total_a_day")]
        indexes = [
            # These two hold the numbers too, so that adding up a season reads no row.
            models.Index(fields=["cooperative", "day", "plot", *COUNTS], name="totals_of_a_day"),
            models.Index(fields=["plot", "day", "cooperative", *COUNTS], name="totals_of_a_plot"),
            models.Index(
                fields=["cooperative", "day", "plot"],
                condition=models.Q(suspected__gt=0),
                name="totals_with_findings",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.plot} {self.day}"
