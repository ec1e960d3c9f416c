from django.db import models

from farm.models.base import Leased
from farm.models.people import Member


class Mailing(Leased):
    """A member who takes a weekly report. `due_at` is when the next one is to go."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="+")
    # The latest report, which the outbox reads when it sends.
    file = models.FileField(max_length=300, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.member)


class Subscription(Mailing):
    """To the crop health report."""


class DistrictSubscription(Mailing):
    """To the 7-day report."""
