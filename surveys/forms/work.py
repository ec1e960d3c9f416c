from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from farm.models.land import by_code
from surveys.forms.counts import SurveyFilter
from surveys.forms.fields import DayField, NumberField, PastDayField, PlotsForm, RowField, ScopedForm
from surveys.models import Task
from surveys.models.counts import figure
from surveys.problems import Problems

# A boundary that was drawn by eye is not the measured area.
AREA_SLACK = 1.1
UNLISTED = "other"


class AssignForm(ScopedForm):
    assignee = RowField(label=_("Scout"), required=False, empty_label=_("Anybody"))


class TaskFilter(ScopedForm):
    state = forms.ChoiceField(label=_("State"), required=False, choices=Task.State.choices)
    reason = forms.ChoiceField(
        label=_("Reason"), required=False, choices=[("", _("All")), *Task.Reason.choices]
    )
    assignee = RowField(label=_("Scout"), required=False, empty_label=_("All"))
    hamlet = RowField(label=_("Hamlet"), required=False, empty_label=_("All"))

    def apply(self, tasks: QuerySet[Task]) -> QuerySet[Task]:
        if not self.is_valid():
            return tasks.none()
        data = self.cleaned_data
        state = data["state"] or Task.State.OPEN
        lookups = {"reason": data["reason"], "assignee": data["assignee"], "plot__hamlet": data.get("hamlet")}
        tasks = tasks.filter(state=state, **{lookup: value for lookup, value in lookups.items() if value})
        return tasks.order_by(
            "due_on" if state == Task.State.OPEN else "-closed_at", *by_code("plot__code"), "pk"
        )


class TaskForm(PlotsForm):
    condition = forms.ChoiceField(label=_("Problem"), required=False)
    assignee = RowField(label=_("Scout"), required=False, empty_label=_("Anybody"))
    due_on = DayField(label=_("Due on"))
    note = forms.CharField(
        label=_("Note"), required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("condition", [("", _("The scout chooses")), *Problems.current().choices()])


class RoutineForm(ScopedForm):
    weekday = forms.TypedChoiceField(label=_("Survey day"), choices=list(WEEKDAYS.items()), coerce=int)
    conditions = forms.MultipleChoiceField(
        label=_("Counted on every sample plot"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("conditions", Problems.current().choices())


class SamplesForm(PlotsForm):
    assignee = RowField(label=_("Scout"), required=False, empty_label=_("Anybody"))


class TreatmentFilter(SurveyFilter):
    level = None  # type: ignore[assignment]


class TreatmentForm(PlotsForm):
    day = PastDayField(label=_("Date"))
    condition = forms.ChoiceField(label=_("Against"))
    product = forms.CharField(
        label=_("Product"), max_length=100, help_text=_("Or the measure, such as traps.")
    )
    ingredient = forms.CharField(label=_("Active ingredient"), max_length=200, required=False)
    dose = forms.CharField(
        label=_("Dose"), max_length=60, required=False, help_text=_("With its unit, such as 0.3 kg/ha.")
    )
    interval_days = forms.IntegerField(
        label=_("Pre-harvest interval, in days"),
        min_value=0,
        max_value=365,
        help_text=_("From the label. Put 0 if the measure has none."),
    )
    hectares = NumberField(
        label=_("Hectares treated"),
        required=False,
        min_value=0.001,
        help_text=_("Leave it empty if the plots were treated whole."),
    )
    operator = forms.CharField(label=_("Operator"), max_length=100, required=False)
    recount_days = forms.IntegerField(label=_("Recount after, in days"), min_value=1, max_value=21)
    note = forms.CharField(
        label=_("Note"), required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices(
            "condition", [("", _("Choose…")), *Problems.current().choices(), (UNLISTED, _("Something else"))]
        )

    def clean_condition(self) -> str:
        """With no problem to count there is no recount, so that must be chosen rather than left."""
        return "" if self.cleaned_data["condition"] == UNLISTED else self.cleaned_data["condition"]

    def clean(self) -> dict[str, Any]:
        """A part of the area is shared out between the plots by their size."""
        data = super().clean()
        plots, treated = data.get("plots"), data.get("hectares")
        if plots and treated:
            whole = sum(plot.hectares for plot in plots)
            if treated > whole * AREA_SLACK:
                self.add_error(
                    "hectares", gettext("These plots have only %(area)s ha.") % {"area": figure(whole)}
                )
            else:
                data["hectares"] = {plot.pk: plot.hectares * treated / whole for plot in plots}
        return {name: value for name, value in data.items() if name not in ("codes", "field", "hamlet")}
