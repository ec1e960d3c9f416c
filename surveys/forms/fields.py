"""Fields that the survey, task and treatment forms share."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from farm.forms import seasons
from farm.forms.plots import offer_hamlets
from farm.imports.plotfiles.features import as_text
from farm.models.land import Field, Plot
from farm.models.people import RIGHTS, Member, Right

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
NAMED_IN_ERRORS = 10


class DayField(seasons.DayField):
    default_validators = [
        *seasons.DayField.default_validators,
        MaxValueValidator(date(2100, 1, 1), _("Check the year.")),
    ]


class PastDayField(DayField):
    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and value > timezone.localdate():
            raise forms.ValidationError(_("This day is in the future."))


class NumberField(forms.FloatField):
    """Takes a decimal point or comma. "1.500" is 1500 to some readers and 1.5 to others, so it is refused."""

    widget = forms.TextInput(attrs={"inputmode": "decimal", "autocomplete": "off"})

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else "".join(str(value).split())
        if _GROUPED.fullmatch(text):
            message = gettext("“%(text)s” can be read in two ways. Write thousands without a separator.")
            raise forms.ValidationError(message % {"text": text})
        return super().to_python(text.replace(",", "."))

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, int | float):
            return value
        text = f"{value:.10g}"
        return f"{text}0" if _GROUPED.fullmatch(text) else text


class RowField(forms.ModelChoiceField[Any]):
    """A form gives it its rows, since none can be queried before the cooperative is known."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(None, **kwargs)


class ScopedForm(forms.Form):
    """Fills in the fields named `field`, `hamlet` and `assignee`, and drops `hamlet` where there is none."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        roles = [role for role, rights in RIGHTS.items() if Right.SCOUT in rights]
        scouts = Member.objects.filter(role__in=roles).select_related("user")
        rows: dict[str, QuerySet[Any]] = {
            "field": Field.objects.all(),
            "assignee": scouts.order_by("user__first_name", "user__username"),
        }
        for name, field in self.fields.items():
            if isinstance(field, RowField) and name in rows:
                field.queryset = rows[name]
        if "hamlet" in self.fields:
            offer_hamlets(self)

    def set_choices(self, name: str, choices: Iterable[tuple[Any, Any]]) -> None:
        self.fields[name].choices = list(choices)  # type: ignore[attr-defined]


class PlotsForm(ScopedForm):
    """Begins with a choice of plots, which `cleaned_data["plots"]` holds."""

    needs_plots = True
    codes = forms.CharField(
        label=_("Plots"),
        required=False,
        max_length=200_000,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("Their codes, with commas between. You can also select plots on the map."),
    )
    field = RowField(label=_("And every plot in this field"), required=False, empty_label="–")
    hamlet = RowField(label=_("And every plot in this hamlet"), required=False, empty_label="–")

    def clean_codes(self) -> list[int]:
        rows = Plot.objects.filter(archived_at=None).values_list("code", "pk")
        known = {code.casefold(): pk for code, pk in rows}
        typed = []
        for line in map(as_text, self.cleaned_data["codes"].splitlines()):
            parts = [line] if line.casefold() in known else re.split("[,;]", line)
            typed += [code for part in parts if (code := part.strip())]
        if unknown := [code for code in typed if code.casefold() not in known]:
            codes = ", ".join(code[:60] for code in unknown[:NAMED_IN_ERRORS])
            raise forms.ValidationError(gettext("No plot has this code: %(codes)s") % {"codes": codes})
        return [known[code.casefold()] for code in typed]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "codes" in data:
            chosen = Q(pk__in=data["codes"])
            for name in ("field", "hamlet"):
                chosen |= Q(**{name: data[name]}) if data.get(name) else Q()
            data["plots"] = list(Plot.objects.filter(chosen, archived_at=None).defer("boundary"))
            if self.needs_plots and not data["plots"]:
                self.add_error("codes", gettext("Choose at least one plot."))
        return data


def ids_in(data: QueryDict, name: str) -> list[int]:
    return [int(value) for value in data.getlist(name) if value.isdecimal() and len(value) < 18]


def codes_of(plot_ids: Iterable[int]) -> str:
    """As a PlotsForm's `codes` shows them."""
    codes = list(Plot.objects.filter(pk__in=plot_ids).values_list("code", flat=True))
    return ("\n" if re.search("[,;]", "".join(codes)) else ", ").join(codes)
