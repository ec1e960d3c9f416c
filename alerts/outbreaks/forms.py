from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField

from alerts.models.outbreaks import OTHER, Visit
from alerts.models.policy import AlertPolicy
from detection.names import CONDITION_LABELS
from farm.accounts.phone_numbers import as_dialled, parse_number
from farm.models.land import Field
from paddyrules.catalogue import CATALOGUE
from paddyrules.segments import normalise

PROBLEMS = [*[(name, CONDITION_LABELS[name]) for name in CATALOGUE], (OTHER, _("Something else"))]


class NoteForm(forms.Form):
    note = forms.CharField(label=_("Note (optional)"), max_length=500, required=False)


class VisitForm(forms.ModelForm):
    finding = forms.ChoiceField(
        label=_("What did you find?"), choices=Visit.Finding.choices, widget=forms.RadioSelect, required=False
    )
    condition = forms.ChoiceField(label=_("Which problem?"), choices=[("", "—"), *PROBLEMS], required=False)
    confirm = forms.BooleanField(
        label=_("If I found it, confirm the outbreak and warn this plot's farmers and their neighbours"),
        required=False,
    )

    class Meta:
        model = Visit
        fields = ["kind", "on", "finding", "condition", "problem", "note"]
        labels = {"kind": _("What did you do?"), "problem": _("If something else, its name")}
        help_texts = {
            "problem": _("Farmers read it as you write it, for example “rầy nâu”."),
            "note": _("For a treatment: what was done, with what, and how much."),
        }
        widgets = {
            "kind": forms.RadioSelect,
            "on": forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d"),
            "note": forms.Textarea(attrs={"rows": 3}),
        }

    def __init__(self, *args: Any, today: date, may_confirm: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["on"] = today
        self.today = today
        if self.instance.outbreak:
            del self.fields["condition"], self.fields["problem"]
        if not may_confirm:
            del self.fields["confirm"]

    def clean_on(self) -> date:
        day: date = self.cleaned_data["on"]
        if day > self.today:
            raise forms.ValidationError(gettext("That day has not come yet."))
        if (self.today - day).days > 366:
            raise forms.ValidationError(gettext("That day is more than a year ago."))
        return day

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if data.get("kind") == Visit.Kind.VISIT and not data.get("finding"):
            self.add_error("finding", gettext("Say what you found."))
        if data.get("kind") == Visit.Kind.TREATMENT and not data.get("note") and "note" not in self.errors:
            self.add_error("note", gettext("Say what the treatment was."))
        if "condition" in data and "problem" in data:
            name = " ".join(normalise(data["problem"]).split())
            data["condition"] = data["condition"] or (OTHER if name else "")
            data["problem"] = name if data["condition"] == OTHER else ""
            if data["condition"] == OTHER and not name:
                self.add_error("problem", gettext("Name the problem."))
            if data.get("finding") == Visit.Finding.PRESENT and not data["condition"]:
                self.add_error("condition", gettext("Say which problem you found."))
        return data


class BroadcastForm(forms.Form):
    field = SafeModelChoiceField(Field.objects.none(), label=_("Field"))
    message = forms.CharField(
        label=_("Message"),
        max_length=300,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("It goes as you write it, with your cooperative's name and how to stop added."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["field"].queryset = Field.objects.all()  # type: ignore[attr-defined]

    def clean_message(self) -> str:
        return " ".join(self.cleaned_data["message"].split())


class PolicyForm(forms.ModelForm):
    review_first = forms.TypedChoiceField(
        label=_("When farmers are told"),
        choices=[
            ("False", _("At once, as “suspected”")),
            ("True", _("Only after a manager confirms the outbreak or one of its photos")),
        ],
        coerce=lambda choice: choice == "True",
        widget=forms.RadioSelect,
    )

    class Meta:
        model = AlertPolicy
        fields = [
            *("sensitivity", "review_first", "nearby_metres"),
            *("quiet_from", "quiet_until", "daily_cap"),
            *("sender_name", "help_phone", "unaccented"),
            *("monthly_segment_budget", "segment_price", "currency"),
        ]
        widgets = {
            "sensitivity": forms.RadioSelect,
            "quiet_from": forms.TimeInput(attrs={"type": "time"}, format="%H:%M"),
            "quiet_until": forms.TimeInput(attrs={"type": "time"}, format="%H:%M"),
            "help_phone": forms.TextInput(attrs={"type": "tel"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.region = self.instance.cooperative.phone_region
        self.initial["help_phone"] = as_dialled(self.instance.help_phone, self.region)

    def clean_help_phone(self) -> str:
        """Unlike a farmer's number, this may be a landline."""
        written = self.cleaned_data["help_phone"]
        return written and parse_number(written, self.region)
