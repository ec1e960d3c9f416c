"""Numbers as people type them. Half the world writes 1.200 for twelve hundred, and the other half 1,200."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext

_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,](?P<part>\d+))?"
)


# Currencies of rice-growing countries in which nobody writes a fraction. Each begins with its country's code.
_WHOLE = ("VND", "IDR", "KHR", "LAK", "MMK")


def is_whole(currency: str | None, region: str) -> bool:
    """Where no currency is given, it is taken to be the region's."""
    return currency.strip().upper() in _WHOLE if currency else any(code[:2] == region for code in _WHOLE)


def _without_spaces(value: Any) -> str:
    return "".join(str("" if value is None else value).split())


class CountField(forms.IntegerField):
    """A whole number, in which any point or comma can only mark thousands."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        written = _without_spaces(value)
        grouped = _GROUPED.fullmatch(written)
        return super().to_python(written.replace(grouped["mark"], "") if grouped else written)


class PriceField(forms.DecimalField):
    """Set `in_whole_units` for a currency with no cents. For any other, "1.200" is refused as unclear."""

    widget = forms.TextInput(attrs={"inputmode": "decimal"})
    in_whole_units = False

    def to_python(self, value: Any) -> Decimal | None:  # type: ignore[override]
        written = _without_spaces(value)
        if grouped := _GROUPED.fullmatch(written):
            whole = grouped["whole"].replace(grouped["mark"], "")
            if written.count(grouped["mark"]) == 1 and not grouped["part"] and not self.in_whole_units:
                readings = {
                    "written": written,
                    "large": whole,
                    "small": self.prepare_value(Decimal(whole) / 1000),
                }
                raise forms.ValidationError(
                    gettext("%(written)s can be read in two ways. Write %(large)s or %(small)s.") % readings
                )
            written = f"{whole}.{grouped['part'] or 0}"
        price = super().to_python(written.replace(",", "."))
        return price and Decimal(f"{price.normalize():f}")

    def prepare_value(self, value: Any) -> Any:
        """A stored price is shown in a way that reads back the same."""
        if not isinstance(value, Decimal):
            return value
        written = f"{value.normalize():f}"
        return f"{written}0" if _GROUPED.fullmatch(written) else written
