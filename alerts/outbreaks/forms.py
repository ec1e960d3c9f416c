import re
from datetime import date
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField, SafeModelMultipleChoiceField

from alerts.farmers.forms import HiddenId
from alerts.models.outbreaks import OTHER, Outbreak, Visit
from alerts.models.policy import AlertPolicy
from alerts.models.sendings import Advice
from farm.accounts.phone_numbers import as_dialled, parse_number
from farm.forms.amounts import CountField, PriceField, is_whole
from farm.forms.plots import offer_hamlets
from farm.models.land import Field, Hamlet, Plot
from farm.models.people import RIGHTS, Member, Right
from paddyrules.languages import PACKS
from paddyrules.segments import normalise
from paddyrules.wording import standard_advice
from surveys.problems import Problems


def _problems() -> list[tuple[str, Any]]:
    return [*Problems.current().choices(), (OTHER, _("Something else"))]


class ListFilter(forms.Form):
    show = forms.ChoiceField(
        label=_("Open or closed"), choices=[("open", _("Open now")), ("closed", _("Closed"))], required=False
    )
    condition = forms.ChoiceField(
        label=_("Problem"), choices=lambda: [("", _("Any problem")), *_problems()], required=False
    )
    plot = HiddenId()

    def wanted(self) -> dict[str, Any]:
        """What is wrong in the address is ignored."""
        self.is_valid()
        return {
            "plot_id" if name == "plot" else name: value for name, value in self.cleaned_data.items() if value
        }


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(
        choices=[(name, name) for name in ("warn", "look", "dismiss", "confirm", "resolve", "advise")]
    )
    outbreaks = SafeModelMultipleChoiceField(Outbreak.objects.none(), required=False)
    condition = forms.CharField(required=False)
    another = forms.ChoiceField(
        label=_("It is something else"),
        choices=lambda: [("", "—"), *Problems.current().choices()],
        required=False,
    )
    scout = SafeModelChoiceField(
        Member.objects.none(), label=_("Who should look?"), empty_label=_("Any scout"), required=False
    )
    note = forms.CharField(label=_("Note (optional)"), max_length=500, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["outbreaks"].queryset = Outbreak.objects.select_related("cooperative").defer("seen")
        may_scout = [role for role, rights in RIGHTS.items() if Right.SCOUT in rights]
        fields["scout"].queryset = Member.objects.filter(role__in=may_scout).select_related("user")

    def name(self, outbreak: Outbreak) -> tuple[str, str]:
        """The condition and problem that the manager chose."""
        problems, key = Problems.current(), self.cleaned_data["another"] or self.cleaned_data["condition"]
        return (key, problems.own_name(key)) if key in problems else (outbreak.condition, outbreak.problem)


class AdviceForm(forms.Form):
    def __init__(self, data: Any, condition: str) -> None:
        own = dict(Advice.objects.filter(condition=condition).values_list("language", "text"))
        self.standard = {code: standard_advice(condition, code) for code in PACKS}
        super().__init__(data, initial=self.standard | own)
        for code, pack in PACKS.items():
            widget = forms.Textarea(attrs={"rows": 3, "lang": code})
            self.fields[code] = forms.CharField(
                label=pack.name, max_length=300, required=False, widget=widget
            )

    def own_words(self) -> dict[str, str]:
        words = {code: " ".join(normalise(text).split()) for code, text in self.cleaned_data.items()}
        return {code: text for code, text in words.items() if text not in ("", self.standard[code])}


class VisitForm(forms.ModelForm):
    finding = forms.ChoiceField(
        label=_("What did you find?"), choices=Visit.Finding.choices, widget=forms.RadioSelect, required=False
    )
    condition = forms.ChoiceField(
        label=_("Which problem?"), choices=lambda: [("", "—"), *_problems()], required=False
    )
    confirm = forms.BooleanField(
        label=_("If I found it, confirm the outbreak. I choose next whether farmers are warned"),
        required=False,
    )

    class Meta:
        model = Visit
        fields = ["on", "finding", "condition", "problem", "note"]
        labels = {"problem": _("If something else, its name")}
        help_texts = {
            "problem": _("Farmers read it as you write it, for example “rầy nâu”."),
        }
        widgets = {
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
        if not data.get("finding"):
            self.add_error("finding", gettext("Say what you found."))
        if "condition" in data and "problem" in data:
            name = " ".join(normalise(data["problem"]).split())
            data["condition"] = data["condition"] or (OTHER if name else "")
            data["problem"] = (
                name if data["condition"] == OTHER else Problems.current().own_name(data["condition"])
            )
            if data["condition"] == OTHER and not name:
                self.add_error("problem", gettext("Name the problem."))
            if data.get("finding") == Visit.Finding.PRESENT and not data["condition"]:
                self.add_error("condition", gettext("Say which problem you found."))
        return data


class BroadcastForm(forms.Form):
    field = SafeModelChoiceField(Field.objects.none(), label=_("Field"), required=False)
    hamlet = SafeModelChoiceField(Hamlet.objects.none(), label=_("Hamlet"), required=False)
    plots = forms.RegexField(r"^[0-9]{1,9}(,[0-9]{1,9})*\Z", widget=forms.HiddenInput, required=False)
    message = forms.CharField(
        label=_("Message"),
        max_length=300,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("It goes as you write it, with your cooperative's name and how to stop added."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["field"].queryset = Field.objects.all()  # type: ignore[attr-defined]
        offer_hamlets(self)
        if self["plots"].value():
            del self.fields["field"]
            self.fields.pop("hamlet", None)

    def clean(self) -> None:
        if "field" in self.fields and not (self["field"].value() or self.cleaned_data.get("hamlet")):
            self.add_error("field", gettext("Choose whose farmers get it."))

    def chosen_plots(self) -> QuerySet[Plot]:
        ids = re.findall(r"\b[0-9]{1,9}\b", self["plots"].value() or "")
        return Plot.objects.filter(pk__in=ids, archived_at=None).only("code")

    def plot_ids(self) -> QuerySet[Any]:
        places = [
            Q(**{name: place}) for name in ("field", "hamlet") if (place := self.cleaned_data.get(name))
        ]
        return (
            Plot.objects.filter(Q(*places, _connector=Q.OR), archived_at=None)
            if places
            else self.chosen_plots()
        ).values("pk")

    def clean_message(self) -> str:
        return " ".join(self.cleaned_data["message"].split())


class PolicyForm(forms.ModelForm):
    review_first = forms.TypedChoiceField(
        label=_("When farmers are told"),
        choices=[
            ("True", _("When a manager decides (recommended)")),
            ("False", _("Tell farmers at once, for a farm with no staff")),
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
        field_classes = {
            "nearby_metres": CountField,
            "monthly_segment_budget": CountField,
            "segment_price": PriceField,
        }
        widgets = {
            "sensitivity": forms.RadioSelect,
            "quiet_from": forms.TimeInput(attrs={"type": "time"}, format="%H:%M"),
            "quiet_until": forms.TimeInput(attrs={"type": "time"}, format="%H:%M"),
            "help_phone": forms.TextInput(attrs={"type": "tel"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.region = self.instance.cooperative.phone_region
        self.fields["segment_price"].in_whole_units = is_whole(self["currency"].value(), self.region)  # type: ignore[attr-defined]
        self.initial["help_phone"] = as_dialled(self.instance.help_phone, self.region)

    def clean_help_phone(self) -> str:
        """Unlike a farmer's number, this may be a landline."""
        written = self.cleaned_data["help_phone"]
        return written and parse_number(written, self.region)
