from datetime import time
from typing import Any, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from farm.models.base import TenantModel
from farm.models.cooperative import Cooperative
from farm.models.people import Member
from farm.prepared import prepared
from paddyrules.evidence import Sensitivity
from paddyrules.policy import Policy

SENSITIVITIES = [
    (Sensitivity.EARLY.value, _("Early: at the first signs, with more false alarms")),
    (Sensitivity.BALANCED.value, _("Balanced: when the signs are repeated and clear")),
    (Sensitivity.CAUTIOUS.value, _("Cautious: rarely a false alarm, but days later")),
]


class AlertPolicy(TenantModel):
    sensitivity = models.CharField(
        _("how soon photos open an outbreak"),
        max_length=10,
        choices=SENSITIVITIES,
        default=Sensitivity.BALANCED.value,
    )
    review_first = models.BooleanField(default=True)  # False is "tell farmers at once"
    nearby_metres = models.PositiveIntegerField(
        _("warn neighbours within (metres)"),
        default=300,
        validators=[MaxValueValidator(5000)],
        help_text=_("Only for a confirmed outbreak. 0 turns it off."),
    )
    quiet_from = models.TimeField(_("no texts from"), default=time(21))
    quiet_until = models.TimeField(
        _("until"), default=time(6), help_text=_("Local time. Make the two equal to text at any hour.")
    )
    daily_cap = models.PositiveSmallIntegerField(
        _("most warnings to one farmer in a day"),
        default=3,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
    )
    monthly_segment_budget = models.PositiveIntegerField(
        _("monthly budget (text segments)"),
        default=0,
        help_text=_("Admins are warned as it runs out, but warnings still go. 0 means no budget."),
    )
    segment_price = models.DecimalField(
        _("price of a segment"),
        max_digits=10,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("Used to show the cost before anything is sent."),
    )
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    sender_name = models.CharField(
        _("name in texts"),
        max_length=30,
        blank=True,
        help_text=_("A short name, or your registered brand name. Leave empty for the cooperative's name."),
    )
    help_phone = models.CharField(
        _("office phone"),
        max_length=20,
        blank=True,
        help_text=_("Where farmers can call for help, or to stop texts."),
    )
    unaccented = models.BooleanField(
        _("text new farmers without accents"),
        default=False,
        help_text=_("A text then takes one segment instead of two, and shows on the oldest phones."),
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative"], name="one_alert_policy")]

    def __str__(self) -> str:
        return str(self.cooperative)

    @classmethod
    def of(cls, cooperative: Cooperative) -> Self:
        """The cooperative's policy, or the defaults, unsaved, so that reading it never writes."""
        policy = next(iter(_policies(cooperative.pk)), None) or cls()
        policy.cooperative = cooperative
        return policy

    def rules(self) -> Policy:
        return Policy(
            time_zone=self.cooperative.time_zone,
            sensitivity=Sensitivity(self.sensitivity),
            review_first=self.review_first,
            quiet_from=self.quiet_from,
            quiet_until=self.quiet_until,
            daily_cap=self.daily_cap,
        )


@prepared
def _policies(cooperative_id: int) -> models.QuerySet[Any]:
    return AlertPolicy.objects.filter(cooperative=cooperative_id)


class Digest(TenantModel):
    """A member who takes one email a day in place of one for each outbreak."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="+")
    covers_until = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.member)
