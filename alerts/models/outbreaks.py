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


def name_of(condition: str, problem: str) -> tuple[str, str]:
    """Equal for all that is about one problem."""
    return condition, problem.casefold() if condition == OTHER else ""


def problem_name(condition: str, problem: str) -> str:
    return str(CONDITION_LABELS.get(condition) or capfirst(problem))


class Outbreak(TenantModel):
    """One problem on one plot, from the time there was enough evidence until it is closed."""

    class Status(models.TextChoices):
        OPEN = "open", _("Suspected")
        ACKNOWLEDGED = "acknowledged", _("Being checked")
        DISMISSED = "dismissed", _("Dismissed")
        RESOLVED = "resolved", _("Resolved")

    class Origin(models.TextChoices):
        """Empty where a node or an earlier release opened it: its photos here may never meet the rule."""

        PHOTOS = "photos"
        REVIEW = "review"
        PERSON = "person"

    plot = models.ForeignKey(Plot, models.PROTECT, related_name="outbreaks")
    season = models.ForeignKey(Season, models.SET_NULL, null=True, blank=True, related_name="+")
    origin = models.CharField(max_length=6, choices=Origin.choices, blank=True)
    # A key of the catalogue, or any other key with its name in `problem`. It follows the photos until a
    # person names the problem.
    condition = models.CharField(max_length=40)
    problem = models.CharField(max_length=40, blank=True)
    # The models' name for it, where a person chose another. Photos that they go on calling so belong here.
    suspected_as = models.CharField(max_length=40, blank=True)
    # These two never change, so that a node and the server name its messages alike.
    opened_as = models.CharField(max_length=40, blank=True)
    episode = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=12, choices=Status.choices, default=Status.OPEN)
    worsening = models.BooleanField(default=False)
    photo = models.ForeignKey("detection.Photo", models.SET_NULL, null=True, blank=True, related_name="+")
    evidence = models.ManyToManyField("detection.Photo", blank=True, related_name="+")
    # How many scenes showed it on its first day, or when last acknowledged. Worsening is measured from it.
    known_signs = models.PositiveIntegerField(default=0)
    signs = models.PositiveIntegerField(default=0)  # the same, when its latest photo came
    # The scenes that showed it, as sightings. Once it is closed they are no longer news.
    seen = models.JSONField(default=list, blank=True)

    opened_at = models.DateTimeField(default=timezone.now)
    # When the server learnt of it, which is later if an offline node opened it.
    logged_at = models.DateTimeField(default=timezone.now)
    last_evidence_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True, blank=True)  # by a person's decision, never by a review
    awaits_warning = models.BooleanField(default=False)  # confirmed, but nobody has decided who is told
    # A person saw it in the field, so photos that miss it do not resolve it.
    vouched_for = models.BooleanField(default=False)
    neighbours_warned_at = models.DateTimeField(null=True, blank=True)  # when a person decided to warn
    announced_at = models.DateTimeField(null=True, blank=True)  # when any warning was first queued
    # A node has reported texts, or damage without its pictures, and the server has yet to say what it owes.
    node_reported = models.BooleanField(default=False)
    acknowledged_at = models.DateTimeField(null=True, blank=True)
    escalated_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    lapsed = models.BooleanField(default=False)  # nobody dismissed it: its evidence went, and may come back
    # The outbreak of its plot to which it gave way, when a person gave both one name.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["cooperative", "closed_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["plot", "condition", "problem"],
                condition=models.Q(closed_at=None),
                name="one_open_outbreak",
            ),
            models.UniqueConstraint(
                fields=["plot", "opened_as", "episode"],
                condition=~models.Q(opened_as=""),
                name="one_outbreak_an_episode",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.plot}: {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("outbreaks:detail", args=[self.cooperative.slug, self.pk])

    @property
    def title(self) -> str:
        return problem_name(self.condition, self.problem)

    @property
    def name(self) -> tuple[str, str]:
        return name_of(self.condition, self.problem)

    @property
    def heir(self) -> "Outbreak":
        """The one that now stands for its damage."""
        return self.merged_into.heir if self.merged_into else self

    @property
    def awaits_decision(self) -> bool:
        return self.closed_at is None and (self.confirmed_at is None or self.awaits_warning)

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
        return "bad" if self.worsening else "confirmed" if self.confirmed_at else "suspected"

    def record(self, kind: "Event.Kind", user: User | None = None, note: str = "") -> "Event":
        return self.events.create(cooperative_id=self.cooperative_id, kind=kind, user=user, note=note)

    def key(self, topic: Topic) -> str:
        return outbreak_key(self.plot_id, self.opened_as or self.condition, self.episode, topic)


class Decision(TenantModel):
    """What a person decided about some outbreaks, with all that is needed to take it back."""

    class Kind(models.TextChoices):
        WARN = "warn", _("Warn farmers")
        RELEASE = "release", _("Tell the plots' farmers to look")
        CONFIRM = "confirm", _("Confirm, and tell nobody")
        COUNT = "count", _("Confirmed by a count")
        LOOK = "look", _("Send someone to look")
        DISMISS = "dismiss", _("False alarm")
        RESOLVE = "resolve", _("It is over")
        UNDO = "undo", _("Undo")

    kind = models.CharField(max_length=7, choices=Kind.choices)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    outbreaks = models.ManyToManyField(Outbreak, related_name="decisions")
    before = models.JSONField(default=dict)  # by outbreak, its fields that a decision can change
    undoes = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.get_kind_display()


class Event(TenantModel):
    """A line of an outbreak's timeline."""

    class Kind(models.TextChoices):
        OPENED = "opened", _("Opened from photos")
        REVIEWED = "reviewed", _("Opened from a photo that a person confirmed")
        REPORTED = "reported", _("Opened after a visit or survey")
        ADOPTED = "adopted", _("Opened by a camera while it was offline")
        ANNOUNCED = "announced", _("Warning queued")
        NOBODY = "nobody", _("Nobody to warn: the plot has no farmer who takes messages")
        WORSENED = "worsened", _("Getting worse")
        WEAKENED = "weakened", _("Some photos were ruled out")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        LOOK = "look", _("Someone was sent to look")
        CONFIRMED = "confirmed", _("Confirmed")
        UNDONE = "undone", _("The last decision was undone")
        UNCONFIRMED = "unconfirmed", _("The review that confirmed it was changed")
        NEIGHBOURS = "neighbours", _("Warning queued for neighbours")
        ESCALATED = "escalated", _("Admins told: nobody had decided")
        DISMISSED = "dismissed", _("Dismissed as a false alarm")
        OVERTURNED = "overturned", _("Dismissed: its photos no longer show enough")
        MERGED = "merged", _("Closed: it is the problem of another outbreak on this plot")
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

    uuid = models.UUIDField(null=True, blank=True)  # a phone's name for it, so that it can be sent twice
    plot = models.ForeignKey(Plot, models.PROTECT, related_name="visits")
    outbreak = models.ForeignKey(Outbreak, models.PROTECT, null=True, blank=True, related_name="visits")
    kind = models.CharField(_("kind"), max_length=10, choices=Kind.choices, default=Kind.VISIT)
    on = models.DateField(_("date"))
    finding = models.CharField(max_length=8, choices=Finding.choices, blank=True)
    # What was found, where the visit belongs to no outbreak.
    condition = models.CharField(max_length=40, blank=True)
    problem = models.CharField(max_length=40, blank=True)
    note = models.TextField(_("note"), max_length=2000, blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    logged_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-on", "-id"]
        indexes = [models.Index(fields=["cooperative", "on"]), models.Index(fields=["plot", "on"])]
        constraints = [models.UniqueConstraint(fields=["cooperative", "uuid"], name="unique_visit_uuid")]

    def __str__(self) -> str:
        return f"{self.plot} {self.on}"

    @property
    def found(self) -> str:
        return problem_name(self.condition, self.problem)
