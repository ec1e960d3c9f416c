import base64
import json
import secrets
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.core.validators import MinValueValidator
from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from alerts.channels.causes import Cause
from farm.models.base import TenantModel


def new_token() -> str:
    return secrets.token_hex(20)


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("route-keys", "", algorithm="sha256").digest()))


class Route(TenantModel):
    """A cooperative's use of one channel. Without an account of its own, it uses the site's."""

    channel = models.CharField(max_length=20)
    enabled = models.BooleanField(default=True)
    position = models.PositiveSmallIntegerField(null=True)
    price = models.DecimalField(
        _("price"), max_digits=10, decimal_places=4, null=True, blank=True, validators=[MinValueValidator(0)]
    )

    # All that was entered, encrypted with a key that the database does not hold.
    sealed = models.TextField(blank=True)
    token = models.CharField(max_length=40, unique=True, default=new_token)
    allowed = models.CharField(max_length=60, blank=True)  # a private "IP:port", by the site's operator
    changed_at = models.DateTimeField(null=True)

    fault = models.CharField(max_length=20, choices=Cause.choices, blank=True)
    fault_detail = models.CharField(max_length=230, blank=True)
    fault_since = models.DateTimeField(null=True)
    resting_until = models.DateTimeField(null=True)
    heard_at = models.DateTimeField(null=True)  # its last webhook, or None while they do not get through
    check_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(null=True)
    facts = models.JSONField(default=dict)  # from the last check

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative", "channel"], name="one_route_a_channel")]

    def __str__(self) -> str:
        return self.channel

    def seal(self, values: dict[str, Any]) -> None:
        self.sealed = _cipher().encrypt(json.dumps(values).encode()).decode()

    def unseal(self) -> dict[str, Any] | None:
        """None if nothing was entered, or the site's secret key is no longer the one that sealed it."""
        try:
            return dict(json.loads(_cipher().decrypt(self.sealed))) if self.sealed else None
        except InvalidToken:
            return None


class Approval(TenantModel):
    """One wording that a carrier has approved. It is kept as approved, whatever a later release would say."""

    route = models.ForeignKey(Route, models.CASCADE, related_name="approvals")
    template = models.CharField(max_length=20)
    language = models.CharField(max_length=8)
    wording = models.TextField()  # with slots such as {plot,12}
    approved_id = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["route", "template", "language"], name="one_approval")]

    def __str__(self) -> str:
        return self.approved_id
