from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from farm.imports.plotfiles.features import as_text
from farm.land.codes import PlotCodes
from farm.models.land import Plot
from paddyrules.catalogue import bare_name
from paddyrules.catalogue.entries import GRADES, Count, Unit
from paddyrules.languages import in_language
from surveys import sums
from surveys.forms.fields import DayField, NumberField, PastDayField, RowField, ScopedForm, ids_in
from surveys.models import OVER, Level, OwnProblem, Stage, Survey
from surveys.problems import Problems

POINTS = 10


class SurveyFilter(ScopedForm):
    code = forms.CharField(label=_("Plot"), required=False)
    condition = forms.ChoiceField(label=_("Problem"), required=False)
    level = forms.ChoiceField(
        label=_("Level"),
        required=False,
        choices=[
            ("", _("All")),
            ("over", _("Over threshold")),
            *Level.choices,
            ("withdrawn", _("Withdrawn")),
        ],
    )
    field = RowField(label=_("Field"), required=False, empty_label=_("All"))
    hamlet = RowField(label=_("Hamlet"), required=False, empty_label=_("All"))
    until = DayField(label=_("Until"), required=False)

    def __init__(self, data: Any, problems: Problems) -> None:
        super().__init__(data)
        self.set_choices("condition", [("", _("All")), *((k, problems.label(k)) for k in problems.entries)])

    def apply(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Of surveys, or of treatments where the form has no `level`."""
        if not self.is_valid():
            return rows.none()
        data = self.cleaned_data
        lookups = {
            "condition": data["condition"],
            "plot__field": data["field"],
            "plot__hamlet": data.get("hamlet"),
            "day__lte": data["until"],
            "level__in": OVER if data.get("level") == "over" else {data.get("level")} & set(Level.values),
        }
        rows = rows.filter(withdrawn_at__isnull=data.get("level") != "withdrawn")
        if code := as_text(data["code"]):
            rows = rows.filter(plot__in=Plot.objects.filter(code__iexact=code))
        return rows.filter(**{lookup: value for lookup, value in lookups.items() if value})


class SubjectForm(ScopedForm):
    """What a survey that is about to be typed in is of."""

    code = forms.CharField(label=_("Plot"), max_length=60)
    condition = forms.ChoiceField(label=_("Problem"))

    def __init__(self, asked: QueryDict, problems: Problems) -> None:
        """A link names the plot by its id, and a person by its code."""
        linked = Plot.objects.filter(pk__in=ids_in(asked, "plot")).values_list("code", flat=True).first()
        given = {"code": asked.get("code", linked), "condition": asked.get("condition")}
        super().__init__(given if all(given.values()) or "code" in asked else None, initial=given)
        self.set_choices("condition", [("", _("Choose…")), *problems.choices()])

    def clean_code(self) -> Plot:
        plots = Plot.objects.filter(archived_at=None).only("code", "cooperative")
        return PlotCodes(plots).get(as_text(self.cleaned_data["code"]))


class CountForm(forms.Form):
    """A grid with a row for each point. What was looked at is carried down to rows that leave it out."""

    day = PastDayField(label=_("Date"))
    stage = forms.ChoiceField(
        label=_("Crop stage"), required=False, choices=[("", _("From the sowing date")), *Stage.choices]
    )
    hills_per_m2 = NumberField(
        label=_("Hills per m²"),
        required=False,
        min_value=1,
        max_value=500,
        help_text=_("If you counted on hills. Then give each point's hills instead of its area."),
    )
    lost = forms.BooleanField(label=_("More than 70 percent of the yield is lost"), required=False)
    note = forms.CharField(
        label=_("Note"), required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, data: Any, count: Count, size: int, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.size = size
        if count.unit == Unit.PERCENT:
            del self.fields["hills_per_m2"]
            self.columns = {"examined": gettext("Examined"), "affected": gettext("Affected")}
            for grade in GRADES if count.grades else ():
                self.columns[f"grade{grade}"] = gettext("Grade %(grade)d") % {"grade": grade}
        else:
            self.columns = {"area_m2": gettext("Area in m², or hills"), "count": gettext("Count")}
        self.details = list(self.fields)
        for number in range(1, size + 1):
            for key, heading in self.columns.items():
                label = gettext("Point %(number)d: %(column)s") % {"number": number, "column": heading}
                field = self.fields[f"{key}_{number}"] = NumberField(label=label, required=False)
                field.widget.attrs |= {"aria-label": label, "class": "form-control form-control-sm"}

    @classmethod
    def initial_of(cls, survey: Survey) -> dict[str, Any]:
        initial = {name: getattr(survey, name) for name in cls.base_fields}
        for number, point in enumerate(survey.points, 1):
            initial |= {f"{key}_{number}": value for key, value in point.items()}
            if survey.hills_per_m2 and "area_m2" in point:
                initial[f"area_m2_{number}"] = round(point["area_m2"] * survey.hills_per_m2, 6)
        return initial

    @property
    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{key}_{number}"] for key in self.columns] for number in range(1, self.size + 1)]

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        data, points, carried = self.cleaned_data, [], None
        looked, *found = self.columns
        for number in range(1, self.size + 1):
            point = {key: data[f"{key}_{number}"] for key in self.columns}
            if all(value is None for value in point.values()):
                continue
            carried = carried if point[looked] is None else point[looked]
            point[looked] = carried and carried / (data.get("hills_per_m2") or 1)
            try:
                points.append(sums.clean_point(point))
            except ValidationError as error:
                self.add_error(f"{found[0]}_{number}", error)
        if not points and not self.errors:
            self.add_error(None, gettext("Fill in at least one point."))
        return {name: data[name] for name in self.details} | {"points": points}


class ThresholdForm(forms.Form):
    source = forms.CharField(
        label=_("Source"),
        max_length=200,
        help_text=_("The table or the office that these numbers come from."),
    )

    def __init__(self, data: Any, count: Count, *, edited: bool) -> None:
        source = in_language(count.source, get_language()) if edited else ""
        super().__init__(data, initial={**count.thresholds, "source": source})
        most = 100 if count.unit == Unit.PERCENT else sums.LARGEST
        for stage in Stage:
            self.fields[stage.value] = NumberField(
                label=stage.label, required=False, min_value=0.01, max_value=most
            )
        self.order_fields(Stage.values)

    @property
    def by_stage(self) -> dict[str, float]:
        return {stage: value for stage in Stage.values if (value := self.cleaned_data[stage])}


class ProblemForm(forms.ModelForm[OwnProblem]):
    class Meta:
        model = OwnProblem
        fields = ["name", "unit", "how", "retired"]
        help_texts = {"name": _("As farmers say it. It goes into their warnings.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk is None:
            del self.fields["retired"]
        elif Survey.objects.filter(condition=self.instance.key).exists():
            self.fields["unit"].disabled = True

    def clean_name(self) -> str:
        name, problems = as_text(self.cleaned_data["name"]), Problems.current()
        if not bare_name(name):
            raise ValidationError(gettext("A name needs a letter or a digit."))
        if (known := problems.find(name)) not in (None, self.instance.key):
            raise ValidationError(
                gettext("This is already in the list, as %(name)s.") % {"name": problems.label(str(known))}
            )
        return name
