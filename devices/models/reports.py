from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from devices.models.nodes import Node
from farm.models.base import TenantModel


class Report(TenantModel):
    """One thing that a node said about a text. It is kept so that a manager can allow it, or undo it."""

    class Kind(models.TextChoices):
        INCOMING = "incoming", _("Passed on a text")
        FALLBACK = "fallback", _("Texted while offline")
        OUTCOME = "outcome", _("Carried a text for the server")

    class Status(models.TextChoices):
        HELD = "held"
        APPLIED = "applied"
        DISCARDED = "discarded"
        UNDONE = "undone"

    class Doubt(models.TextChoices):
        NOT_ALLOWED = "not_allowed", _("The camera was not allowed to text")
        NOT_GIVEN = "not_given", _("The camera was not given this number or plot")
        TOO_MANY = "too_many", _("More than a camera may report in a day")

    node = models.ForeignKey(Node, models.CASCADE, related_name="reports")
    uuid = models.UUIDField()
    kind = models.CharField(max_length=8, choices=Kind.choices)
    status = models.CharField(max_length=9, choices=Status.choices, default=Status.HELD)
    doubt = models.CharField(max_length=11, choices=Doubt.choices, blank=True)
    phone = models.CharField(max_length=32, blank=True)
    body = models.CharField(max_length=500, blank=True)  # the node's words: shown, and never sent
    is_stop = models.BooleanField(default=False)
    at = models.DateTimeField()  # by the node's account
    received_at = models.DateTimeField(default=timezone.now)
    details = models.JSONField(default=dict)  # the rest of what it said
    changed = models.JSONField(default=dict)  # what is needed to undo it

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["node", "uuid", "kind"], name="reported_once")]
        indexes = [
            models.Index(fields=["node", "received_at"], name="report_time"),
            models.Index(fields=["cooperative", "status"], name="report_status"),
        ]

    def __str__(self) -> str:
        return f"{self.node} {self.kind}"
