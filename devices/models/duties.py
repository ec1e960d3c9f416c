from django.db import models
from django.utils import timezone

from devices.models.nodes import Node
from farm.models.base import TenantModel
from farm.models.land import Plot


class FallbackDuty(TenantModel):
    """The one node that may hold a plot's list of farmers, and text them while it is offline."""

    plot = models.OneToOneField(Plot, models.CASCADE, related_name="+")
    node = models.ForeignKey(Node, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.node} for {self.plot}"


class Handout(TenantModel):
    """The numbers that a node was given with a duty, as digests, which an erasure can leave."""

    node = models.ForeignKey(Node, models.CASCADE, related_name="+")
    plot = models.ForeignKey(Plot, models.CASCADE, related_name="+")
    farmers = models.JSONField(default=list)
    managers = models.JSONField(default=list)
    may_warn_farmers = models.BooleanField()
    fingerprint = models.CharField(max_length=64)
    since = models.DateTimeField(default=timezone.now)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.node} for {self.plot}"


class FleetWatch(TenantModel):
    """How long the server has been listening without a break. Silence before that proves nothing."""

    since = models.DateTimeField()
    looked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative"], name="one_fleet_watch")]

    def __str__(self) -> str:
        return str(self.since)
