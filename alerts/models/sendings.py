from datetime import datetime

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from alerts.models.farmers import Farmer
from alerts.models.messages import Message, Purpose
from alerts.models.outbreaks import Decision, Outbreak, name_of, problem_name
from farm.background.clock import SLACK
from farm.models.base import Leased, TenantModel
from farm.models.land import Plot
from farm.models.people import User


class Sending(TenantModel):
    """One piece of news, for everyone whom it concerns."""

    purpose = models.CharField(max_length=10, choices=Purpose.choices)
    # What its words name. Both are empty in a broadcast, and where they speak only of damage.
    condition = models.CharField(max_length=40, blank=True)
    problem = models.CharField(max_length=40, blank=True)
    from_photos = models.BooleanField(default=False)  # it rests on a model's word, and says so
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="sendings")
    created_at = models.DateTimeField(default=timezone.now)
    goes_at = models.DateTimeField(default=timezone.now)  # until then, cancelling it reaches every message

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.get_purpose_display()

    @property
    def name(self) -> tuple[str, str]:
        return name_of(self.condition, self.problem)

    @property
    def title(self) -> str:
        return problem_name(self.condition, self.problem)

    def is_counting_down(self, now: datetime) -> bool:
        """A clock that is set back does not make the wait longer."""
        return self.created_at - SLACK <= now < self.goes_at

    def get_absolute_url(self) -> str:
        return reverse("sending:detail", args=[self.cooperative.slug, self.pk])


class Repeat(Leased):
    """A person's wish to send failed messages again. Until `due_at` they stay just as they are."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    messages = models.ManyToManyField(Message, related_name="repeats")
    created_at = models.DateTimeField(default=timezone.now)
    cancelled = models.BooleanField(default=False)

    def __str__(self) -> str:
        return gettext("Send again")

    def get_absolute_url(self) -> str:
        return reverse("sending:repeat", args=[self.cooperative.slug, self.pk])


class Errand(Leased):
    """A press of a button that concerns too many farmers to wait for. A worker makes the same request."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    request = models.JSONField()  # its method, path, answers and language
    title = models.CharField(max_length=200)
    back = models.TextField()
    # The preview, or the page to go on to, and what the person is to be told there.
    result = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("sending:errand", args=[self.cooperative.slug, self.pk])


class LeftOut(models.TextChoices):
    LEFT = "left", _("Left the list")
    NO_CONSENT = "no_consent", _("Has not agreed to messages")
    LATELY = "lately", _("Warned of this lately")
    NO_ROUTE = "no_route", _("No route can carry this message to them")
    OVER = "over", _("Its news is over, or a later warning has taken its place")


class Addressee(TenantModel):
    """A farmer whom a sending concerns, whether told or left out: once for each outbreak of theirs in it."""

    sending = models.ForeignKey(Sending, models.CASCADE, related_name="addressees")
    farmer = models.ForeignKey(Farmer, models.PROTECT, related_name="+")
    outbreak = models.ForeignKey(Outbreak, models.PROTECT, null=True, related_name="addressees")
    plot = models.ForeignKey(Plot, models.PROTECT, null=True, related_name="+")  # their own
    nearby = models.BooleanField(default=False)
    left_out = models.CharField(max_length=10, choices=LeftOut.choices, blank=True)
    # What they were told no longer stands. If it may have reached them, a correction was queued with this.
    withdrawn = models.BooleanField(default=False)
    withdrawn_by = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.farmer)


class Advice(TenantModel):
    """A cooperative's own words about one problem, in place of the standard advice."""

    condition = models.CharField(max_length=40)
    language = models.CharField(max_length=8)
    text = models.CharField(max_length=300)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cooperative", "condition", "language"], name="one_advice")
        ]

    def __str__(self) -> str:
        return self.text
