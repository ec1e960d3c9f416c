from django.db.models import Exists, OuterRef

from alerts.models.farmers import Farmer
from alerts.models.messages import TO_FARMERS, Message, State


def follow_new_address(farmer: Farmer, old_phone: str, old_email: str) -> None:
    """A corrected number gets the warnings that were still waiting for the wrong one."""
    if farmer.phone != old_phone:
        Farmer.objects.filter(pk=farmer.pk).update(phone_failed_at=None)
    for old, new in ((old_phone, farmer.phone), (old_email, farmer.email)):
        if old and new and old != new:
            waiting = farmer.messages.filter(
                address=old, state=State.QUEUED, purpose__in=TO_FARMERS, sharers=None
            )
            waiting.exclude(Exists(Message.objects.filter(key=OuterRef("key"), address=new))).update(
                address=new
            )
