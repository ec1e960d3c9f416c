from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from paddyrules.languages import DEFAULT_LANGUAGE, language_choices


class Cooperative(models.Model):
    """The tenant."""

    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(unique=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="Asia/Ho_Chi_Minh")
    phone_region = models.CharField(_("country of phone numbers"), max_length=2, default="VN")
    language = models.CharField(
        _("language"), max_length=2, choices=language_choices, default=DEFAULT_LANGUAGE
    )
    keep_pixels_days = models.PositiveIntegerField(_("days to keep photo files"), default=365)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def today(self) -> date:
        return self.day_of(timezone.now())
