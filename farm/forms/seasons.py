from datetime import date
from typing import Any

from django import forms
from django.core.validators import MinValueValidator
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from farm.forms.plots import PlotFilter
from farm.land.seasons import LONGEST_CROP, SHORTEST_CROP
from farm.models.land import Plot, Season


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    # A browser's date box takes "25" for the year 25.
    default_validators = [MinValueValidator(date(2000, 1, 1), _("Check the year."))]


class SeasonFilter(PlotFilter):
    state = forms.ChoiceField(
        label=_("Season"),
        required=False,
        choices=[
            ("", _("All")),
            ("growing", _("In season")),
            ("undated", _("No sowing date")),
            ("fallow", _("Not in season")),
        ],
    )

    def apply(self, plots: QuerySet[Plot]) -> QuerySet[Plot]:
        plots = super().apply(plots).filter(archived_at=None)
        growing = Season.objects.filter(harvested_on=None)
        match self.cleaned_data.get("state"):
            case "growing":
                return plots.filter(pk__in=growing.values("plot"))
            case "undated":
                return plots.filter(pk__in=growing.filter(sown_on=None).values("plot"))
            case "fallow":
                return plots.exclude(pk__in=growing.values("plot"))
        return plots


class CropForm(forms.Form):
    sown_on = DayField(
        label=_("Sown on"),
        required=False,
        help_text=_("In the plot or in the nursery. Without it there is no crop stage."),
    )
    transplanted_on = DayField(
        label=_("Transplanted on"), required=False, help_text=_("Leave it empty for a direct-sown crop.")
    )
    variety = forms.CharField(label=_("Variety"), max_length=60, required=False)
    duration_days = forms.IntegerField(
        label=_("Days from sowing to harvest"), min_value=SHORTEST_CROP, max_value=LONGEST_CROP, initial=110
    )

    def details(self) -> dict[str, Any]:
        return self.cleaned_data


class CorrectionForm(CropForm):
    """Shows what the seasons have in common, and sets only what the user changes."""

    def __init__(self, *args: Any, seasons: QuerySet[Season], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["duration_days"].required = False
        for name in self.fields:
            values = list(seasons.values_list(name, flat=True).distinct()[:2])
            self.initial[name] = values[0] if len(values) == 1 else None

    def details(self) -> dict[str, Any]:
        details = {name: self.cleaned_data[name] for name in self.changed_data}
        if details.get("duration_days") is None:
            details.pop("duration_days", None)
        return details


class HarvestForm(forms.Form):
    harvested_on = DayField(label=_("Harvested on"))
    is_lost = forms.BooleanField(label=_("The crop was lost or given up before it was ripe"), required=False)
