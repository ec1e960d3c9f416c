from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from farm.models.base import TenantModel
from farm.models.land import Plot


class Node(TenantModel):
    name = models.CharField(_("name"), max_length=60)
    token_digest = models.CharField(max_length=64, null=True, unique=True)
    has_modem = models.BooleanField(default=False)
    sim_number = models.CharField(_("SIM number"), max_length=16, blank=True)
    paused = models.BooleanField(default=False)
    retired_at = models.DateTimeField(null=True, blank=True)
    last_contact_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "name"], name="unique_node_name")]

    def __str__(self) -> str:
        return self.name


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
