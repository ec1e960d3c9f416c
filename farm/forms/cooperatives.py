from functools import cache
from zoneinfo import available_timezones

import phonenumbers
from django import forms
from django.utils.translation import gettext_lazy as _

from farm.models.cooperative import Cooperative


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [
        (zone, zone.replace("_", " ")) for zone in sorted(available_timezones() - {"localtime", "Factory"})
    ]


def _phone_regions() -> list[tuple[str, str]]:
    regions = sorted(phonenumbers.SUPPORTED_REGIONS)
    return [(region, f"{region} (+{phonenumbers.country_code_for_region(region)})") for region in regions]


class CooperativeForm(forms.ModelForm[Cooperative]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=_time_zones,
        help_text=_("Days and quiet hours follow it. After a change, earlier photos are dated again."),
    )
    phone_region = forms.ChoiceField(
        label=_("Country of phone numbers"),
        choices=_phone_regions,
        help_text=_("For numbers that are written without a country code."),
    )

    class Meta:
        model = Cooperative
        fields = ["name", "time_zone", "phone_region", "language"]
        help_texts = {
            "name": _("Farmers see it in every text, so keep it short."),
            "language": _("For messages to people who have not chosen one."),
        }


class SettingsForm(CooperativeForm):
    keep_pixels_days = forms.IntegerField(
        label=_("Days to keep photo files"),
        min_value=30,
        max_value=36_500,
        help_text=_("Lowering this deletes older files for good."),
    )

    class Meta(CooperativeForm.Meta):
        fields = [*CooperativeForm.Meta.fields, "keep_pixels_days"]
