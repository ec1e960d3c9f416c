"""The days that a person or a program asks about."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext_lazy as _

DEFAULT_DAYS = 30


class DayField(forms.DateField):
    """Bounded, so that arithmetic on a mistyped year cannot overflow."""

    default_validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2100, 1, 1))]
    widget = forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"})


class PeriodForm(forms.Form):
    """Both days are included. With neither, it is the last 30 days."""

    start = DayField(label=_("From"), required=False)
    end = DayField(label=_("To"), required=False)

    def __init__(self, data: Any, today: date) -> None:
        super().__init__(data)
        self.today = today

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        end = min(self.cleaned_data["end"] or self.today, self.today)
        start = self.cleaned_data["start"] or end - timedelta(days=DEFAULT_DAYS - 1)
        if start > self.today:
            self.add_error("start", _("The period starts in the future."))
        elif start > end:
            self.add_error("start", _("The period ends before it starts."))
        return {"start": start, "end": end}


def days_from(start: date, end: date) -> list[date]:
    return [start + timedelta(days=offset) for offset in range((end - start).days + 1)]
