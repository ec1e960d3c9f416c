from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from farm.models.base import TenantModel
from farm.models.land import Plot
from paddyrules.protocol.settings import Settings


def _setting(
    label: StrOrPromise, default: int, least: int, most: int
) -> "models.PositiveIntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveIntegerField(label, default=default, validators=limits)


class Node(TenantModel):
    """A camera's post. It keeps its name and history when its Pi is replaced."""

    name = models.CharField(_("name"), max_length=60)
    token_digest = models.CharField(max_length=64, null=True, blank=True, unique=True)
    code_digest = models.CharField(max_length=64, null=True, blank=True, unique=True)
    code_expires_at = models.DateTimeField(null=True, blank=True)
    # A manager lets the present token see farmers' numbers. Technicians make tokens, so a new one ends that.
    trusted = models.BooleanField(default=False)
    sim_number = models.CharField(_("SIM number"), max_length=16, blank=True)
    sim_expires_on = models.DateField(_("SIM expires on"), null=True, blank=True)
    paused = models.BooleanField(default=False)
    retired_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    # What the node is told
    capture_minutes = _setting(_("minutes between photos"), Settings.capture_minutes, 1, 360)
    data_saver = models.BooleanField(_("data saver"), default=Settings.data_saver)
    spool_megabytes = _setting(_("megabytes for waiting photos"), Settings.spool_megabytes, 50, 200_000)
    heartbeat_seconds = _setting(_("seconds between check-ins"), Settings.heartbeat_seconds, 10, 1800)
    fallback_minutes = _setting(_("minutes offline before it texts"), Settings.fallback_minutes, 1, 2880)
    test_shot = models.UUIDField(null=True, blank=True)
    test_shot_asked_at = models.DateTimeField(null=True, blank=True)

    # What the server has seen
    last_contact_at = models.DateTimeField(null=True, blank=True)
    last_idle_at = models.DateTimeField(null=True, blank=True)  # when it last had a reason to send no photos
    last_upload_at = models.DateTimeField(null=True, blank=True)
    upload_refusal = models.CharField(max_length=40, blank=True)  # why, if none has been taken since
    backlog_since = models.DateTimeField(null=True, blank=True)  # photos have waited, and none has come
    needs_upgrade = models.BooleanField(default=False)  # its program cannot read the active model
    last_photo = models.UUIDField(null=True, blank=True)
    last_photo_at = models.DateTimeField(null=True, blank=True)
    last_usable_at = models.DateTimeField(null=True, blank=True)

    # What the node last said of itself
    has_modem = models.BooleanField(default=False)
    modem_problem = models.TextField(blank=True)
    problems = models.JSONField(default=list, blank=True)
    signal_dbm = models.SmallIntegerField(null=True, blank=True)
    temperature = models.FloatField(null=True, blank=True)
    disk_free_megabytes = models.PositiveIntegerField(null=True, blank=True)
    backlog = models.PositiveIntegerField(null=True, blank=True)
    dropped = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    clock_skew_seconds = models.BigIntegerField(null=True, blank=True)
    software_version = models.CharField(max_length=40, blank=True)
    model_sha256 = models.CharField(max_length=64, blank=True)
    self_test_at = models.DateTimeField(null=True, blank=True)
    self_test_passed = models.BooleanField(null=True, blank=True)

    # What staff have been told
    noticed_state = models.CharField(max_length=10, blank=True)
    recovered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "name"], name="unique_node_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def plot(self) -> Plot | None:
        """Where it stands now. This is a query; lists use `devices.fleet.with_state`."""
        return Plot.objects.filter(placements__node=self, placements__ended_at=None).first()


class Placement(TenantModel):
    """Where a node stood, and when. A photo belongs to the placement that covers its capture time."""

    node = models.ForeignKey(Node, models.PROTECT, related_name="placements")
    plot = models.ForeignKey(Plot, models.PROTECT, related_name="placements")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["node"], condition=models.Q(ended_at=None), name="one_place_a_node"
            )
        ]

    def __str__(self) -> str:
        return f"{self.node} on {self.plot}"


class NodeDay(TenantModel):
    """The local hours in which the server heard from a node, one bit each."""

    node = models.ForeignKey(Node, models.CASCADE, related_name="+")
    day = models.DateField()
    hours = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["node", "day"], name="one_row_a_node_day")]
        indexes = [models.Index(fields=["node", "cooperative", "day", "hours"], name="hours_of_a_node")]

    def __str__(self) -> str:
        return f"{self.node} {self.day}"
