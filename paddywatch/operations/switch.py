from alerts.outbox.delivery import reconsider_held
from farm.background.wakeups import wake
from farm.models.site import Site


def set_sending(*, paused: bool) -> None:
    Site.objects.update_or_create(id=1, defaults={"sending_paused": paused})
    reconsider_held()
    wake("messages.send")
