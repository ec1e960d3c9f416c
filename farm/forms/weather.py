from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from farm.imports.spreadsheets import UnreadableTable
from farm.imports.station import DATE_ORDERS, StationFile, read_station_file

LONGEST_FORECAST = timedelta(days=31)


class StationFileForm(forms.Form):
    file = forms.FileField(
        label=_("Station file"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text=_(
            "CSV or XLSX, one row a day: date, temperature in °C (the mean, or the lowest and highest), "
            "mean humidity in percent, and rain in millimetres."
        ),
    )
    date_order = forms.ChoiceField(
        label=_("Order of dates"), required=False, choices=[("", _("Automatic")), *DATE_ORDERS.items()]
    )
    station: StationFile

    def clean(self) -> dict[str, Any] | None:
        if self.errors:
            return None
        file = self.cleaned_data["file"]
        try:
            self.station = read_station_file(file, file.name, self.cleaned_data["date_order"])
        except UnreadableTable as error:
            raise forms.ValidationError({"file": str(error)}) from None
        if (last := self.station.days[-1].day) > timezone.localdate() + LONGEST_FORECAST:
            message = _("The file runs to %(day)s, further than any forecast. Check its dates.")
            raise forms.ValidationError({"file": message % {"day": last.isoformat()}})
        return None
