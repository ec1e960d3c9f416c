"""What can be wrong with a node, worst first, each with what to do. Pages and notices both read this."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from paddyrules.protocol.faults import Fault
from paddyrules.protocol.settings import KEEP_FREE_MEGABYTES, TOO_HOT_CELSIUS

SILENT_AFTER = timedelta(hours=2)
# Longer than a day, so that it always holds a whole day's light.
UNUSABLE_AFTER = timedelta(hours=26)
STUCK_AFTER = timedelta(hours=1)


@dataclass(frozen=True)
class Trouble:
    key: str
    state: str
    label: StrOrPromise
    advice: StrOrPromise
    seen: Callable[[datetime], Q] = lambda now: Q()  # what the server can see for itself
    faults: tuple[Fault, ...] = ()  # what the node says of it
    stops_photos: bool = True

    def matches(self, now: datetime) -> Q:
        return Q(self.seen(now), *(Q(problems__icontains=fault) for fault in self.faults), _connector=Q.OR)


def _sees_nothing(now: datetime) -> Q:
    cut = now - UNUSABLE_AFTER
    return Q(created_at__lte=cut) & ~Q(last_usable_at__gt=cut) & ~Q(last_idle_at__gt=cut)


_ALL = (
    Trouble(
        "silent",
        "silent",
        _("Silent"),
        _("It has not been heard for over two hours. Check its battery, its panel and its internet link."),
        lambda now: Q(last_contact_at__lt=now - SILENT_AFTER),
    ),
    Trouble(
        "hot",
        "faulty",
        _("Too hot"),
        _("The Pi slows down and wears out its card at this heat. Shade the box and open its vents."),
        lambda now: Q(temperature__gte=TOO_HOT_CELSIUS),
    ),
    Trouble(
        "uploads",
        "faulty",
        _("Photos not getting through"),
        _(
            "It is in contact, but its photos are refused or do not arrive. The lens is not the cause. "
            "Check its data plan, and ask whoever runs the site about the server's disk and upload limit."
        ),
        lambda now: ~Q(upload_refusal="") | Q(backlog_since__lt=now - STUCK_AFTER),
        (Fault.UPLOADS_FAIL,),
    ),
    Trouble(
        "card",
        "faulty",
        _("Card full or failing"),
        _("It drops photos for want of room. Delete other files from its SD card, or fit a new one."),
        lambda now: Q(disk_free_megabytes__lt=2 * KEEP_FREE_MEGABYTES),
        (Fault.FILE_ERROR,),
    ),
    Trouble(
        "camera",
        "faulty",
        _("Camera not working"),
        _("It gets no picture from its camera. Check the camera and its cable."),
        faults=(
            Fault.NO_CAMERA_PROGRAM,
            Fault.NO_USB_PICTURE,
            Fault.NO_PI_PICTURE,
            Fault.BROKEN_PICTURE,
            Fault.NO_FOLDER,
        ),
    ),
    Trouble(
        "unusable",
        "unusable",
        _("No usable photos"),
        _("Its photos have shown no leaves clearly for over a day. Clean the lens, and check its aim."),
        lambda now: _sees_nothing(now) & Q(last_photo_at__gt=now - UNUSABLE_AFTER),
    ),
    Trouble(
        "unread",
        "unusable",
        _("Photos not read yet"),
        _("Its photos arrive, but the server has not read them. Ask whoever runs the site."),
        lambda now: (
            _sees_nothing(now)
            & ~Q(last_photo_at__gt=now - UNUSABLE_AFTER)
            & Q(last_upload_at__gt=now - UNUSABLE_AFTER)
        ),
    ),
    Trouble(
        "no_photos",
        "unusable",
        _("No photos"),
        _("It is in contact, but has sent no photo for over a day. Take a test shot to see why."),
        lambda now: (
            _sees_nothing(now)
            & ~Q(last_photo_at__gt=now - UNUSABLE_AFTER)
            & ~Q(last_upload_at__gt=now - UNUSABLE_AFTER)
        ),
    ),
    Trouble(
        "modem",
        "faulty",
        _("Modem in trouble"),
        _("Its photos still come, but its texts may not go."),
        lambda now: ~Q(modem_problem=""),
        (Fault.LOW_VOLTAGE, Fault.HIGH_VOLTAGE),
        stops_photos=False,
    ),
    Trouble(
        "other",
        "faulty",
        _("Reports a fault"),
        "",
        lambda now: ~Q(problems=[]),
        stops_photos=False,
    ),
)
TROUBLES = {trouble.key: trouble for trouble in _ALL}
