from django.db import models
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from farm.models.base import TenantModel
from farm.models.land import Plot
from farm.models.people import User
from paddyrules.conditions import LANGUAGES, condition_name
from paddyrules.keys import Topic, outbreak_key

OTHER = "other"


def local_name(condition: str) -> str:
    """One of the four conditions in the reader's language, in the words that texts use."""
    language = (translation.get_language() or "")[:2]
    return capfirst(condition_name(condition, language if language in LANGUAGES else "en"))


class Outbreak(TenantModel):
    """One condition on one plot, from the time there was enough evidence until it is closed."""

    class Status(models.TextChoices):
        OPEN = "open", _("Needs a check")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        DISMISSED = "dismissed", _("Dismissed")
        RESOLVED = "resolved", _("Resolved")

    plot = models.ForeignKey(Plot, models.PROTECT, related_name="outbreaks")
    condition = models.CharField(max_length=20)  # one of the four, or OTHER
    problem = models.CharField(max_length=40, blank=True)  # a person's name for OTHER
    episode = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=12, choices=Status.choices, default=Status.OPEN)
    worsening = models.BooleanField(default=False)
    photo = models.ForeignKey("detection.Photo", models.SET_NULL, null=True, blank=True, related_name="+")
    evidence = models.ManyToManyField("detection.Photo", blank=True, related_name="+")
    # The weight of evidence when it opened or was last acknowledged. Worsening is measured from it.
    known_weight = models.FloatField(default=0)
    # Written on closing: the sightings that are no longer news.
    seen = models.JSONField(default=list, blank=True)

    opened_at = models.DateTimeField(default=timezone.now)
    last_evidence_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True, blank=True)
    # A confirmation by review goes when the review is changed. One given on the outbreak itself stays.
    vouched_for = models.BooleanField(default=False)
    announced_at = models.DateTimeField(null=True, blank=True)
    neighbours_warned_at = models.DateTimeField(null=True, blank=True)
    acknowledged_at = models.DateTimeField(null=True, blank=True)
    escalated_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["cooperative", "closed_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["plot", "condition", "problem"],
                condition=models.Q(closed_at=None),
                name="one_open_outbreak",
            ),
            models.UniqueConstraint(fields=["plot", "condition", "episode"], name="one_outbreak_an_episode"),
        ]

    def __str__(self) -> str:
        return f"{self.plot}: {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("outbreaks:detail", args=[self.cooperative.slug, self.pk])

    @property
    def title(self) -> str:
        return capfirst(self.problem) if self.condition == OTHER else local_name(self.condition)

    def key(self, topic: Topic) -> str:
        return outbreak_key(self.plot_id, self.condition, self.episode, topic)


class Event(TenantModel):
    """A line of an outbreak's timeline."""

    class Kind(models.TextChoices):
        OPENED = "opened", _("Opened from photos")
        REPORTED = "reported", _("Opened after a visit")
        ADOPTED = "adopted", _("Opened by a node while it was offline")
        ANNOUNCED = "announced", _("Warning queued for the plot's farmers")
        NOBODY = "nobody", _("Nobody to warn: the plot has no farmer who takes messages")
        WORSENED = "worsened", _("Getting worse")
        WEAKENED = "weakened", _("Some photos were ruled out")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        CONFIRMED = "confirmed", _("Confirmed")
        UNCONFIRMED = "unconfirmed", _("The review that confirmed it was changed")
        NEIGHBOURS = "neighbours", _("Warning queued for neighbours")
        ESCALATED = "escalated", _("Admins told: nobody had looked for a day")
        DISMISSED = "dismissed", _("Dismissed as a false alarm")
        OVERTURNED = "overturned", _("Dismissed: its photos were ruled out")
        CORRECTED = "corrected", _("Correction queued for those who were warned")
        RESOLVED = "resolved", _("Resolved")
        FADED = "faded", _("Resolved: recent photos no longer show it")
        HARVESTED = "harvested", _("Closed: the crop was harvested or the plot archived")

    outbreak = models.ForeignKey(Outbreak, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=12, choices=Kind.choices)
    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["at", "id"]

    def __str__(self) -> str:
        return self.get_kind_display()


class Visit(TenantModel):
    """A person looked at a plot, or treated it."""

    class Kind(models.TextChoices):
        VISIT = "visit", _("Visit")
        TREATMENT = "treatment", _("Treatment")

    class Finding(models.TextChoices):
        PRESENT = "present", _("Found it")
        ABSENT = "absent", _("Found nothing")
        UNSURE = "unsure", _("Not sure")

    plot = models.ForeignKey(Plot, models.PROTECT, related_name="visits")
    outbreak = models.ForeignKey(Outbreak, models.PROTECT, null=True, blank=True, related_name="visits")
    kind = models.CharField(_("kind"), max_length=10, choices=Kind.choices, default=Kind.VISIT)
    on = models.DateField(_("date"))
    finding = models.CharField(max_length=8, choices=Finding.choices, blank=True)
    # What was found, where the visit belongs to no outbreak.
    condition = models.CharField(max_length=20, blank=True)
    problem = models.CharField(max_length=40, blank=True)
    note = models.TextField(_("note"), max_length=2000, blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    logged_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-on", "-id"]
        indexes = [models.Index(fields=["cooperative", "on"])]

    def __str__(self) -> str:
        return f"{self.plot} {self.on}"

    @property
    def found(self) -> str:
        return capfirst(self.problem) if self.condition in ("", OTHER) else local_name(self.condition)
