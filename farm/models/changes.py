import re

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from farm.models.base import TenantModel
from farm.models.land import Plot
from farm.models.people import Role, User


class ChangedPlot(TenantModel):
    """A plot whose evidence or season has changed. Alerts deletes the rows that it has acted on."""

    plot = models.ForeignKey(Plot, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    can_wait = models.BooleanField(default=False)  # until the models have finished with the plot's photos

    def __str__(self) -> str:
        return str(self.plot)


# Nothing writes these now, but the log still holds them.
FORMER_SENTENCES = (
    gettext_noop("Imported %(count)s farmers"),
    gettext_noop("Imported %(file)s. New plots: %(new)s. Changed plots: %(changed)s."),
    gettext_noop("Texted the farmers of field %(field)s (%(segments)s segments)."),
    gettext_noop("Uploaded weather from %(first)s to %(last)s."),
)


def in_todays_words(sentence: str) -> str:
    """A stored sentence is never rewritten, so it may use a word that the pages have dropped."""
    return re.sub(r"(?<= )node", "camera", sentence).replace("alert settings", "warning settings")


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
        return gettext(in_todays_words(self.sentence)) % values
