"""Founding a cooperative, and changing its settings."""

from itertools import count

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext_noop

from farm.access import working_for
from farm.background.wakeups import wake
from farm.changes import log
from farm.models.cooperative import Cooperative
from farm.models.people import Member, Role, User

SETTINGS = {
    "name": gettext_noop("Changed the cooperative's name from %(old)s to %(new)s."),
    "time_zone": gettext_noop("Changed the time zone from %(old)s to %(new)s."),
    "phone_region": gettext_noop("Changed the country of phone numbers from %(old)s to %(new)s."),
    "language": gettext_noop("Changed the cooperative's language from %(old)s to %(new)s."),
    "keep_pixels_days": gettext_noop("Changed the days to keep photo files from %(old)s to %(new)s."),
}


@transaction.atomic
def found(cooperative: Cooperative, founder: User) -> Member:
    """Saves a new cooperative under a free address, with its founder as admin."""
    stem = slugify(cooperative.name.lower().replace("đ", "d"))[:40].strip("-") or "cooperative"
    slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    cooperative.slug = next(slug for slug in slugs if not Cooperative.objects.filter(slug=slug).exists())
    cooperative.save()
    with working_for(cooperative):
        member = Member.objects.create(cooperative=cooperative, user=founder, role=Role.ADMIN)
        log(member, gettext_noop("Founded the cooperative."))
    return member


@transaction.atomic
def save_settings(admin: Member, edited: Cooperative) -> None:
    edited.save(update_fields=SETTINGS)
    if edited.time_zone != admin.cooperative.time_zone:
        wake("chores.redate_photos")
    for setting, sentence in SETTINGS.items():
        if (old := getattr(admin.cooperative, setting)) != (new := getattr(edited, setting)):
            log(admin, sentence, old=old, new=new)
