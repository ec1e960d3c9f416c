"""An admin's forms for the cooperative's models."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from detection.forms import DayField
from detection.models import ModelVersion
from detection.names import CONDITION_LABELS, VERDICT_LABELS
from detection.registry import versions
from paddyrules.verdicts import Verdict
from paddyvision.modelfile import MAX_MODEL_BYTES


class VersionForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("ONNX file"), widget=forms.FileInput({"accept": ".onnx"}))
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=60,
        required=False,
        help_text=gettext_lazy("The file's name, if left empty."),
    )

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > MAX_MODEL_BYTES:
            said = _("The file is too large: the limit is %(limit)d MB.")
            raise forms.ValidationError(said % {"limit": MAX_MODEL_BYTES // 2**20})
        return self.cleaned_data["file"]


class ClassMapForm(forms.Form):
    def __init__(self, *args: Any, version: ModelVersion, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        meanings = [
            ("", _("Ignore it")),
            *CONDITION_LABELS.items(),
            ("other", VERDICT_LABELS[Verdict.OTHER]),
        ]
        for index, (name, guess) in enumerate(version.classes):
            initial = (version.class_map or {}).get(name, guess)
            self.fields[f"class_{index}"] = forms.ChoiceField(
                label=name, choices=meanings, required=False, initial=initial
            )

    def clean(self) -> None:
        if not CONDITION_LABELS.keys() & self.cleaned_data.values():
            raise forms.ValidationError(_("At least one class must be a pest or disease."))

    def class_map(self) -> versions.ClassMap:
        return {str(field.label): self.cleaned_data[key] or None for key, field in self.fields.items()}


class PeriodForm(forms.Form):
    first = DayField(label=gettext_lazy("From"))
    last = DayField(label=gettext_lazy("To"))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["first"] > self.cleaned_data["last"]:
            raise forms.ValidationError(_("The period ends before it starts."))
