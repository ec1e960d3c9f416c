from typing import Any

from django.db import models
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from farm.access import for_each_cooperative
from farm.accounts.handover import account_reset
from farm.models.base import TenantModel
from farm.models.people import Member, User


class ReaderToken(TenantModel):
    """Lets a program read what its member may read, for as long as they are a member."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    name = models.CharField(_("name"), max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


@receiver(account_reset)
def revoke_tokens(user: User, **kwargs: Any) -> None:
    for_each_cooperative(lambda _: ReaderToken.objects.filter(member__user=user).delete())
