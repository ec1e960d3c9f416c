from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField

from alerts.farmers import consent
from alerts.farmers.searching import name_key, named, phone_search
from alerts.models.farmers import Consent, Farmer, How
from farm.accounts.phone_numbers import as_dialled, is_in_region, parse_mobile
from farm.forms.plots import offer_hamlets
from farm.land.codes import AmbiguousCodes, Joined, PlotCodes
from farm.models.cooperative import Cooperative
from farm.models.land import Hamlet, Plot

TOLD_THE_OFFICE = [(how.value, how.label) for how in (How.IN_PERSON, How.BY_PHONE, How.ON_PAPER)]
NOT_YET = "not_yet"
PHONE_INPUT = forms.TextInput({"type": "tel"})


class HiddenId(forms.IntegerField):
    """Bounded, because SQLite raises on a foreign key that does not fit 64 bits."""

    def __init__(self) -> None:
        super().__init__(min_value=1, max_value=2**63 - 1, required=False, widget=forms.HiddenInput)


class FarmerFilter(forms.Form):
    q = forms.CharField(label=_("Name, number or plot"), required=False, max_length=100)
    consent = forms.ChoiceField(
        label=_("Consent"), required=False, choices=[("", _("All")), *Consent.choices]
    )
    hamlet = forms.ModelChoiceField[Hamlet](None, label=_("Hamlet"), required=False, empty_label=_("All"))
    plot = HiddenId()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offer_hamlets(self)

    def narrow(self, farmers: QuerySet[Farmer]) -> QuerySet[Farmer]:
        if not self.is_valid():
            return farmers.none()
        if words := self.cleaned_data["q"]:
            on_plot = Farmer.plots.through.objects.filter(plot__in=Plot.objects.filter(code__iexact=words))
            by_code = Q(phone__contains=phone_search(words)) | Q(pk__in=on_plot.values("farmer"))
            farmers = farmers.filter(Q(pk__in=named(words)) | by_code)
        if state := self.cleaned_data["consent"]:
            farmers = farmers.filter(consent=state)
        if hamlet := self.cleaned_data.get("hamlet"):
            farmers = farmers.filter(hamlet=hamlet)
        if plot := self.cleaned_data["plot"]:
            farmers = farmers.filter(plots=plot)
        return farmers


class FarmerForm(forms.ModelForm[Farmer]):
    phone = forms.CharField(label=_("Mobile number"), required=False, max_length=40, widget=PHONE_INPUT)
    plot_codes = forms.CharField(
        label=_("Plots"), required=False, max_length=2000, help_text=_("Their codes, with commas between.")
    )
    is_another = forms.BooleanField(
        label=_("This is another person, who shares the phone or address"),
        required=False,
        widget=forms.HiddenInput,
    )
    wants_it = forms.BooleanField(
        label=_("The owner of this number or address has asked for warnings since"),
        required=False,
        widget=forms.HiddenInput,
    )

    class Meta:
        model = Farmer
        fields = ["name", "phone", "email", "plot_codes", "hamlet", "language", "unaccented"]
        field_classes = {"hamlet": SafeModelChoiceField}

    def __init__(self, cooperative: Cooperative, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cooperative = cooperative
        self.fields["name"].required = True
        offer_hamlets(self)
        if self.instance.pk:
            self.initial["phone"] = as_dialled(self.instance.phone, cooperative.phone_region)
            self.initial["plot_codes"] = ", ".join(plot.code for plot in self.instance.plots.all())

    def clean_phone(self) -> str:
        written = self.cleaned_data["phone"]
        return written and parse_mobile(written, self.cooperative.phone_region)

    def clean_email(self) -> str:
        return self.cleaned_data["email"].lower()

    def clean_plot_codes(self) -> list[Plot]:
        written = self.cleaned_data["plot_codes"]
        codes = PlotCodes(Plot.objects.only("code", "cooperative"))
        try:
            return codes.find_all(written)
        except AmbiguousCodes:  # The box is filled with whole codes.
            return codes.find_all(written, Joined.ONE)

    def clean(self) -> None:
        if self.has_error("phone") or self.has_error("email"):
            return
        addresses = {self.cleaned_data["phone"], self.cleaned_data["email"]} - {""}
        if not addresses:
            raise forms.ValidationError(_("Give a mobile number or an email address."))
        new = addresses - {self.instance.phone, self.instance.email}
        # Listed twice, a farmer who told the office to stop would go on being texted.
        for other in Farmer.objects.filter(Q(phone__in=new) | Q(email__in=new)):
            is_namesake = name_key(other.name) == name_key(self.cleaned_data.get("name", ""))
            if is_namesake or not self.cleaned_data["is_another"]:
                self.fields["is_another"].widget = (
                    forms.HiddenInput() if is_namesake else forms.CheckboxInput()
                )
                self.add_error(
                    None, _("%(name)s is already listed with this number or address.") % {"name": other}
                )
        if not self.cleaned_data["wants_it"] and any(consent.left_at(self.cooperative, a) for a in new):
            self.fields["wants_it"].widget = forms.CheckboxInput()
            raise forms.ValidationError(
                _("Someone at this number or address asked to stop. Go on only if they want warnings now.")
            )


class NewFarmerForm(FarmerForm):
    how = forms.ChoiceField(
        label=_("How did they agree to get warnings?"),
        choices=[*TOLD_THE_OFFICE, (NOT_YET, _("Not yet: list them, but send nothing"))],
        widget=forms.RadioSelect,
    )
    note = forms.CharField(label=_("Note on consent"), required=False, max_length=200)


class ConsentForm(forms.Form):
    how = forms.ChoiceField(
        label=_("How did they tell you?"), choices=TOLD_THE_OFFICE, widget=forms.RadioSelect
    )
    note = forms.CharField(label=_("Note"), required=False, max_length=200)

    def __init__(self, *args: Any, others: list[Farmer]) -> None:
        """`others` get warnings on the same phone, and may be the same person under another name."""
        super().__init__(*args)
        if others:
            self.fields["only_them"] = forms.BooleanField(
                label=_("%(names)s is someone else, and still wants texts on this phone")
                % {"names": ", ".join(map(str, others))},
                help_text=_("Unless you tick this, texts stop for everyone on the phone."),
                required=False,
            )


class JoinForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"), max_length=100, widget=forms.TextInput({"autocomplete": "name"})
    )
    phone = forms.CharField(label=_("Your mobile number"), max_length=40, widget=PHONE_INPUT)

    def __init__(self, cooperative: Cooperative, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.region = cooperative.phone_region

    def clean_phone(self) -> str:
        phone = parse_mobile(self.cleaned_data["phone"], self.region)
        if not is_in_region(phone, self.region):
            raise forms.ValidationError(_("A code cannot be sent abroad. Ask the office to add this number."))
        return phone


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("The 6 digits in the text"),
        label_suffix="",
        max_length=12,
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "one-time-code"}),
    )

    def clean_code(self) -> str:
        return "".join(self.cleaned_data["code"].split())
