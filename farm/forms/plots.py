import html
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField

from farm.imports.plotfiles.features import as_text
from farm.land import geometry
from farm.models.land import Field, Hamlet, Plot, by_code


def _is_taken(name: str, names: QuerySet[Any, str]) -> bool:
    # In Python, because SQLite knows the capitals of unaccented letters only.
    return name.casefold() in {other.casefold() for other in names}


def offer_hamlets(form: forms.BaseForm) -> None:
    """A cooperative with no hamlets is not asked for one."""
    if Hamlet.objects.exists():
        form.fields["hamlet"].queryset = Hamlet.objects.all()  # type: ignore[attr-defined]
    else:
        del form.fields["hamlet"]


class PlotSelect(forms.Select):
    """For a choice among plots. Django would make a model and draw a template for each of thousands."""

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        choices: Any = self.choices
        blank = [] if choices.field.empty_label is None else [("", str(choices.field.empty_label))]
        chosen = self.format_value(value) or [""]
        options = "".join(
            f'<option value="{pk}"{" selected" * (str(pk) in chosen)}>{html.escape(code)}</option>'
            for pk, code in (*blank, *choices.queryset.values_list("pk", "code"))
        )
        tag = flatatt({"name": name, **self.build_attrs(self.attrs, attrs)})
        return format_html("<select{}>{}</select>", tag, SafeString(options))


class FieldForm(forms.ModelForm[Field]):
    class Meta:
        model = Field
        fields = ["name"]

    def clean_name(self) -> str:
        name = as_text(self.cleaned_data["name"])
        if _is_taken(name, Field.objects.exclude(pk=self.instance.pk).values_list("name", flat=True)):
            raise forms.ValidationError(_("Another field has this name."))
        return name


class PlotForm(forms.ModelForm[Plot]):
    outline = forms.JSONField(
        widget=forms.HiddenInput, error_messages={"required": _("Draw the plot's outline on the map.")}
    )

    class Meta:
        model = Plot
        fields = ["code", "field", "hamlet"]
        field_classes = {"field": SafeModelChoiceField, "hamlet": SafeModelChoiceField}
        help_texts = {"code": _("What farmers call the plot. It appears in their texts.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["field"].queryset = Field.objects.all()  # type: ignore[attr-defined]
        offer_hamlets(self)
        self.initial["outline"] = self.instance.boundary

    def clean_code(self) -> str:
        code = as_text(self.cleaned_data["code"])
        if _is_taken(code, Plot.objects.exclude(pk=self.instance.pk).values_list("code", flat=True)):
            raise forms.ValidationError(_("Another plot, perhaps an archived one, has this code."))
        return code

    def clean_outline(self) -> geometry.Outline:
        try:
            return geometry.outline(geometry.from_geojson(self.cleaned_data["outline"]))
        except geometry.BadOutline as error:
            raise forms.ValidationError(str(error)) from None


class PlotFilter(forms.Form):
    q = forms.CharField(label=_("Code"), required=False)
    field = forms.ModelChoiceField[Field](None, label=_("Field"), required=False, empty_label=_("All fields"))
    hamlet = forms.ModelChoiceField[Hamlet](None, label=_("Hamlet"), required=False, empty_label=_("All"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["field"].queryset = Field.objects.all()  # type: ignore[attr-defined]
        offer_hamlets(self)

    def apply(self, plots: QuerySet[Plot]) -> QuerySet[Plot]:
        """A filter that cannot be read matches nothing, since its plots may be changed all at once."""
        if not self.is_valid():
            return plots.none()
        if field := self.cleaned_data["field"]:
            plots = plots.filter(field=field)
        if hamlet := self.cleaned_data.get("hamlet"):
            plots = plots.filter(hamlet=hamlet)
        plots = plots.filter(code__icontains=as_text(self.cleaned_data["q"]))
        return plots.order_by("field__name", *by_code())


class PlotListFilter(PlotFilter):
    archived = forms.BooleanField(label=_("Archived plots"), required=False)

    def apply(self, plots: QuerySet[Plot]) -> QuerySet[Plot]:
        return super().apply(plots).exclude(archived_at__isnull=bool(self.cleaned_data.get("archived")))
