import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from devices.fleet import AWAITS_TRUST, IN_TROUBLE, State, sim_trouble, with_state
from devices.models.nodes import Node, Placement
from farm.accounts.phone_numbers import parse_mobile
from farm.forms.plots import PlotSelect
from farm.models.cooperative import Cooperative
from farm.models.land import Field, Plot, by_code

MOST_AT_ONCE = 1000
SETTINGS = ["capture_minutes", "data_saver", "spool_megabytes", "heartbeat_seconds", "fallback_minutes"]
GROUPS = {
    "trouble": _("Need a visit"),
    "sim": _("SIM needs attention"),
    "untrusted": _("Not yet allowed to text"),
}
HELP: dict[str, Any] = {
    "capture_minutes": _("In daylight only."),
    "data_saver": _("Uploads only photos that show damage, and one a day. The rest are sent as results."),
    "spool_megabytes": _("Beyond this, the photos that matter least are dropped."),
    "fallback_minutes": _("How long a camera with a modem waits for the server before it texts by itself."),
}


def ticked(posted: QueryDict, name: str) -> list[int]:
    return [int(pk) for pk in posted.getlist(name) if pk.isdecimal() and len(pk) < 19]


def _unused_name(name: str, besides: int = 0) -> str:
    if Node.objects.filter(name=name).exclude(pk=besides).exists():
        raise ValidationError(_("There is already a camera with this name."))
    return name


class PlotForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        plots = Plot.objects.filter(archived_at=None).only("code", "cooperative")
        self.fields["plot"] = forms.ModelChoiceField(
            plots.order_by(*by_code()), label=_("Plot"), widget=PlotSelect
        )


class RegisterForm(PlotForm):
    name = forms.CharField(label=_("Name"), max_length=60, help_text=_("Write it on the box too."))

    def clean_name(self) -> str:
        return _unused_name(self.cleaned_data["name"])


class RegisterManyForm(forms.Form):
    codes = forms.CharField(
        label=_("Or these plots"),
        help_text=_("Plot codes, with commas between them or one a line."),
        required=False,
        widget=forms.Textarea(attrs={"rows": 3}),
    )
    each = forms.IntegerField(label=_("Cameras on each plot"), initial=1, min_value=1, max_value=20)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["field"] = forms.ModelChoiceField(
            Field.objects.all(), label=_("Every plot of this field that has no camera"), required=False
        )
        self.order_fields(["field", "codes", "each"])
        self.plots: list[Plot] = []

    def clean_codes(self) -> list[Plot]:
        codes = [code.strip() for code in re.split(r"[,;\n]", self.cleaned_data["codes"]) if code.strip()]
        plots = {
            plot.code.casefold(): plot for plot in Plot.objects.filter(archived_at=None).defer("boundary")
        }
        if unknown := [code for code in codes if code.casefold() not in plots]:
            raise ValidationError(_("No plot has the code %(codes)s.") % {"codes": ", ".join(unknown[:10])})
        return [plots[code.casefold()] for code in codes]

    def clean(self) -> None:
        if self.errors:
            return
        watched = Placement.objects.filter(ended_at=None).values("plot")
        bare = Plot.objects.filter(field=self.cleaned_data["field"], archived_at=None).exclude(pk__in=watched)
        self.plots = list(dict.fromkeys([*bare, *self.cleaned_data["codes"]]))
        if not self.plots:
            raise ValidationError(_("Choose a field that has plots without a camera, or give plot codes."))
        if len(self.plots) * self.cleaned_data["each"] > MOST_AT_ONCE:
            raise ValidationError(
                _("At most %(count)s cameras can be made at once.") % {"count": MOST_AT_ONCE}
            )


class NodeForm(forms.ModelForm[Node]):
    sim_number = forms.CharField(
        label=_("SIM number"),
        help_text=_("Farmers text it to join or stop, and the camera texts it weekly as a self-test."),
        required=False,
        widget=forms.TelInput,
    )

    class Meta:
        model = Node
        fields = ["name", "sim_number", "sim_expires_on", *SETTINGS]
        help_texts = HELP
        widgets = {"sim_expires_on": forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")}

    def clean_name(self) -> str:
        return _unused_name(self.cleaned_data["name"], besides=self.instance.pk)

    def clean_sim_number(self) -> str:
        written = self.cleaned_data["sim_number"]
        return written and parse_mobile(written, self.instance.cooperative.phone_region)


class SettingsForm(forms.Form):
    """Settings for many nodes. What is left blank stays as each node has it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = forms.fields_for_model(Node, SETTINGS, help_texts=HELP)
        self.fields["data_saver"] = forms.NullBooleanField(
            label=_("Data saver"),
            help_text=HELP["data_saver"],
            widget=forms.Select(choices=[("", ""), ("true", _("On")), ("false", _("Off"))]),
        )
        for name, field in self.fields.items():
            field.required, field.initial = False, None
            field.validators.extend(Node._meta.get_field(name).validators)  # type: ignore[union-attr]

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


class TestTextForm(forms.Form):
    phone = forms.CharField(label=_("Your mobile number"), widget=forms.TelInput)

    def __init__(self, region: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._region = region

    def clean_phone(self) -> str:
        return parse_mobile(self.cleaned_data["phone"], self._region)


class FilterForm(forms.Form):
    q = forms.CharField(required=False)
    state = forms.ChoiceField(choices=[*State.choices, *GROUPS.items()], required=False)
    plot = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)

    def nodes(self, cooperative: Cooperative) -> QuerySet[Any]:
        """A value that makes no sense matches nothing, so that a bulk change can never widen by mistake."""
        nodes = with_state(Node.objects.all())
        if not self.is_valid():
            return nodes.none()
        text, state, plot = (self.cleaned_data[name] for name in ("q", "state", "plot"))
        if text:
            found = Q(name__icontains=text) | Q(plot_code__icontains=text) | Q(software_version=text)
            nodes = nodes.filter(found | Q(sim_number__contains=text.replace(" ", "").lstrip("0") or text))
        if plot:
            nodes = nodes.filter(plot_id=plot)
        if state in State.values:
            return nodes.filter(state=state)
        others = {"sim": sim_trouble(cooperative), "untrusted": AWAITS_TRUST, "": Q()}
        others["trouble"] = Q(state__in=IN_TROUBLE)
        return nodes.filter(others[state], retired_at=None)
