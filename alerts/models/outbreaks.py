from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from detection.names import CONDITION_LABELS
from farm.models.base import TenantModel
from farm.models.land import Plot, Season
from farm.models.people import User
from paddyrules.keys import Topic, outbreak_key

OTHER = "other"


def problem_name(condition: str, problem: str) -> str:
    return str(CONDITION_LABELS.get(condition) or capfirst(problem))


class Outbreak(TenantModel):
    """One condition on one plot, from the time there was enough evidence until it is closed."""

    class Status(models.TextChoices):
        OPEN = "open", _("Needs a check")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        DISMISSED = "dismissed", _("Dismissed")
        RESOLVED = "resolved", _("Resolved")

    plot = models.ForeignKey(Plot, models.PROTECT, related_name="outbreaks")
    season = models.ForeignKey(Season, models.SET_NULL, null=True, blank=True, related_name="+")
    condition = models.CharField(max_length=20)  # one of the four, or OTHER
    problem = models.CharField(max_length=40, blank=True)  # a person's name for OTHER
    episode = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=12, choices=Status.choices, default=Status.OPEN)
    worsening = models.BooleanField(default=False)
    photo = models.ForeignKey("detection.Photo", models.SET_NULL, null=True, blank=True, related_name="+")
    evidence = models.ManyToManyField("detection.Photo", blank=True, related_name="+")
    # How many scenes showed it on its first day, or when last acknowledged. Worsening is measured from it.
    known_signs = models.PositiveIntegerField(default=0)
    # The scenes that showed it, as sightings. Once it is closed they are no longer news.
    seen = models.JSONField(default=list, blank=True)

    opened_at = models.DateTimeField(default=timezone.now)
    # When the server learnt of it, which is later if an offline node opened it.
    logged_at = models.DateTimeField(default=timezone.now)
    last_evidence_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True, blank=True)
    # A confirmation by review goes when the review is changed. One given on the outbreak itself stays.
    vouched_for = models.BooleanField(default=False)
    announced_at = models.DateTimeField(null=True, blank=True)
    # A node has reported texts of its own, and the server has yet to say what remains to be said.
    node_reported = models.BooleanField(default=False)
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
        return problem_name(self.condition, self.problem)

    @property
    def state(self) -> str:
        """The one word to show for it."""
        if self.worsening:
            return gettext("Getting worse")
        if self.confirmed_at and self.closed_at is None:
            return gettext("Confirmed")
        return self.get_status_display()

    @property
    def tone(self) -> str:
        if self.closed_at:
            return "good" if self.status == self.Status.RESOLVED else "unknown"
        return "bad" if self.worsening or self.confirmed_at or self.status == self.Status.OPEN else "warning"

    def record(self, kind: "Event.Kind", user: User | None = None, note: str = "") -> "Event":
        return self.events.create(cooperative_id=self.cooperative_id, kind=kind, user=user, note=note)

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
        indexes = [models.Index(fields=["cooperative", "on"]), models.Index(fields=["plot", "on"])]

    def __str__(self) -> str:
        return f"{self.plot} {self.on}"

    @property
    def found(self) -> str:
        return problem_name(self.condition, self.problem)
