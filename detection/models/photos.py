from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from detection.names import FAILURES, VERDICT_LABELS
from devices.models.nodes import Node
from farm.access import across_cooperatives
from farm.models.base import Leased, TenantManager, TenantModel
from farm.models.land import Plot
from farm.models.people import User
from paddyrules.catalogue import CATALOGUE

VERDICTS = [(str(verdict), label) for verdict, label in VERDICT_LABELS.items()]
# One clear photo in 64, picked by its checksum, is offered for review, so that misses are measured too.
SPOT_CHECKED_BELOW = "04"


class PhotoQuerySet(models.QuerySet["Photo"]):
    def countable(self) -> Self:
        return self.filter(is_test=False, impossible_time="").exclude(verdict="")

    def counted(self) -> Self:
        """The photos that totals and evidence are made of."""
        return self.countable().filter(is_repeat=False)

    def showing(self, condition: str) -> Self:
        return self.filter(condition_keys__gt="", condition_keys__contains=f" {condition} ")

    def around(self, first: date | None, last: date | None) -> Self:
        """Those of these local days, in any time zone, and a few more. Only their times have an index."""
        sides = (("taken_at__gte", first, -2), ("taken_at__lte", last, 2))
        limits = {
            name: datetime.combine(day, time(12), UTC) + timedelta(days) for name, day, days in sides if day
        }
        return self.filter(**limits)

    def with_pixels(self) -> Self:
        return self.exclude(image="")

    def reviewed(self) -> Self:
        return self.filter(reviewed_at__isnull=False).order_by("-reviewed_at")

    def for_display(self) -> Self:
        """With all that the template `detection/_photo.html` reads."""
        return self.select_related("analysis", "review", "plot")


PhotoManager = TenantManager.from_queryset(PhotoQuerySet)


class Photo(Leased):
    """Its row outlives its pixels. `due_at` is set while it waits for analysis or re-analysis."""

    class Source(models.TextChoices):
        NODE = "node", _("Camera")
        UPLOAD = "upload", _("Upload")
        SCOUT = "scout", _("Scout's phone")

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting for analysis")
        ANALYSED = "analysed", _("Analysed")
        FAILED = "failed", _("Analysis failed")

    uuid = models.UUIDField()
    source = models.CharField(max_length=6, choices=Source.choices)
    plot = models.ForeignKey(Plot, models.PROTECT, null=True, related_name="photos", db_index=False)
    node = models.ForeignKey(Node, models.PROTECT, null=True, related_name="photos", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    longitude = models.FloatField(null=True)
    latitude = models.FloatField(null=True)

    taken_at = models.DateTimeField()
    received_at = models.DateTimeField(default=timezone.now)
    day = models.DateField()
    # What a wrong clock claimed. `taken_at` is then the time of arrival, and the photo is not counted.
    impossible_time = models.CharField(max_length=40, blank=True)

    image = models.FileField(max_length=200, blank=True)
    pixels_dropped_at = models.DateTimeField(null=True)
    name = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    scene = models.CharField(max_length=16, blank=True)
    is_drawing = models.BooleanField(default=False)
    is_test = models.BooleanField(default=False)
    is_repeat = models.BooleanField(default=False)  # another photo of the plot has these bytes, and counts

    status = models.CharField(max_length=8, choices=Status.choices, default=Status.PENDING)
    turn = models.PositiveIntegerField(default=0)  # see detection.queue
    failure = models.CharField(max_length=20, blank=True)

    # The review's answer where there is one, else the model's. They are columns so that SQL can count them.
    verdict = models.CharField(max_length=9, choices=VERDICTS, blank=True)
    condition_keys = models.TextField(blank=True)  # each between spaces, so that no key is found in another
    reviewed_at = models.DateTimeField(null=True)
    invites_review = models.BooleanField(default=False)  # the model found something, or nearly did

    objects: ClassVar[PhotoManager] = PhotoManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["uuid", "cooperative"], name="unique_photo_uuid")]
        indexes = [
            # Every scoped query names the cooperative. With it, these two always beat the third.
            models.Index(fields=["plot", "cooperative", "taken_at"], name="photos_of_a_plot"),
            models.Index(fields=["node", "cooperative", "taken_at"], name="photos_of_a_node"),
            models.Index(fields=["cooperative", "taken_at"], name="photos_of_a_cooperative"),
            models.Index(fields=["plot", "day"], name="photos_of_a_day"),
            models.Index(fields=["sha256", "plot"], name="photos_by_bytes"),
            models.Index(
                fields=["cooperative", "reviewed_at", "taken_at"],
                condition=Q(invites_review=True),
                name="photos_to_review",
            ),
            models.Index(
                fields=["cooperative", "reviewed_at"],
                condition=Q(reviewed_at__isnull=False),
                name="reviewed_photos",
            ),
            # For the lists' filters, which would otherwise read every photo to find that few match.
            models.Index(
                fields=["cooperative", "taken_at", "condition_keys"],
                condition=Q(condition_keys__gt=""),
                name="photos_with_findings",
            ),
            models.Index(
                fields=["cooperative", "verdict", "taken_at"],
                condition=Q(verdict="suspected") | Q(verdict="other") | Q(verdict="unusable"),
                name="photos_not_clear",
            ),
            models.Index(
                fields=["cooperative", "taken_at"], condition=Q(status="failed"), name="failed_photos"
            ),
            models.Index(
                fields=["cooperative", "taken_at"],
                condition=Q(impossible_time__gt=""),
                name="misdated_photos",
            ),
            models.Index(fields=["turn", "id"], condition=Q(due_at__isnull=False), name="photo_queue"),
            models.Index(
                fields=["node", "user", "turn"], condition=Q(due_at__isnull=False), name="photo_backlogs"
            ),
        ]

    def __str__(self) -> str:
        return str(self.uuid)

    def get_absolute_url(self) -> str:
        return reverse("detection:photo", args=[self.cooperative.slug, self.uuid])

    @staticmethod
    def answer_columns(verdict: str, conditions: Collection[str]) -> dict[str, Any]:
        keys = " ".join(name for name in CATALOGUE if name in conditions)
        return {"verdict": str(verdict), "condition_keys": keys and f" {keys} "}

    @property
    def has_pixels(self) -> bool:
        return bool(self.image)

    @property
    def conditions(self) -> list[str]:
        return self.condition_keys.split()

    @property
    def boxes(self) -> list[dict[str, Any]]:
        """In pixels of the upright photo. A reviewer's boxes have no confidence."""
        answer = getattr(self, "review" if self.reviewed_at else "analysis", None)
        return answer.boxes if answer else []

    @property
    def failure_text(self) -> str:
        return str(FAILURES.get(self.failure, ""))


def photos_by_plot() -> PhotoQuerySet:
    """Only for queries that go on to name plots of the cooperative at hand."""
    with across_cooperatives("given a cooperative, SQLite may walk its index instead of the plot's"):
        return Photo.objects.all()


class Analysis(TenantModel):
    """The latest answer of a model."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="analysis")
    model_sha256 = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
    verdict = models.CharField(max_length=9, choices=VERDICTS)
    conditions = models.JSONField(default=list)
    scores = models.JSONField(default=dict)  # by the model's own classes, and "other"
    second_opinion = models.BooleanField(default=False)  # the verdict is the fused answer of both models
    by_node = models.BooleanField(default=False)  # a node said so, and the server has not read the picture
    likeliest = models.JSONField(default=list)  # the two likeliest conditions, where the verdict is "other"
    unusable_because = models.CharField(max_length=12, blank=True)
    boxes = models.JSONField(default=list)
    # {condition: {"strength", "lesions"}} as first analysed. Re-analysis only removes, so it texts nobody.
    evidence = models.JSONField(default=dict)
    # Of a photo with damage. It may be null so that adding it does not rewrite a large table.
    texture = models.CharField(max_length=36, null=True)  # noqa: DJ001

    def __str__(self) -> str:
        return self.verdict


class Review(TenantModel):
    """A person's answer, kept beside the model's."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="review")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=9, choices=VERDICTS)
    conditions = models.JSONField(default=list)
    boxes = models.JSONField(default=list)
    # Confirming a verdict says nothing of the model's boxes, which must not be trained on as a person's.
    boxes_checked = models.BooleanField(default=False)
    # What the reviewer was shown, since a re-analysis replaces the photo's analysis.
    model_verdict = models.CharField(max_length=9, choices=VERDICTS, blank=True)
    model_conditions = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.verdict
