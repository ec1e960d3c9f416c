from django.db import models
from django.utils import timezone
from django.utils.translation import gettext

from farm.models.base import TenantModel
from farm.models.land import Plot
from farm.models.people import Role, User


class ChangedPlot(TenantModel):
    """A plot whose evidence or season has changed. Alerts deletes the rows that it has acted on."""

    plot = models.ForeignKey(Plot, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.plot)


class LogEntry(TenantModel):
    """Who changed what. It keeps the untranslated sentence, so that each reader gets their own language."""

    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    sentence = models.TextField()
    values = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.sentence % self.values

    def translated(self) -> str:
        values = dict(self.values)
        if values.get("role") in Role.values:
            values["role"] = Role(values["role"]).label
        return gettext(self.sentence) % values
