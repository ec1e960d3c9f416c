from alerts.outbox.delivery import reconsider_held
from farm.models.site import Site
from farm.wakeups import wake


def set_sending(*, paused: bool) -> None:
    Site.objects.update_or_create(id=1, defaults={"sending_paused": paused})
    reconsider_held()
    wake("messages.send")
