from typing import Any

from django import forms
from django.db.models import BooleanField, Case, Q, QuerySet, When
from django.utils.translation import gettext_lazy as _

from alerts.channels import CHANNELS
from alerts.farmers.forms import HiddenId
from alerts.farmers.searching import named, phone_search
from alerts.models.messages import Kind, Message, State
from alerts.models.sendings import Addressee
from farm.accounts.phone_numbers import parse_mobile
from farm.models.cooperative import Cooperative

LEFT_OUT = "left_out"
_ROUTES = [(name, channel.label) for name, channel in CHANNELS.items()]


class LogFilter(forms.Form):
    q = forms.CharField(label=_("Name, number or email"), required=False, max_length=100)
    state = forms.ChoiceField(
        label=_("Outcome"),
        required=False,
        choices=[("", _("All")), *State.choices, (LEFT_OUT, _("left out"))],
    )
    route = forms.ChoiceField(label=_("Route"), required=False, choices=[("", _("All")), *_ROUTES])
    outbreak = HiddenId()
    sending = HiddenId()

    def left_out(self) -> QuerySet[Addressee]:
        """The farmers who were sent nothing, under the same search."""
        chosen = self.cleaned_data if self.is_valid() else {}
        rows = (
            Addressee.objects.exclude(left_out="").select_related("farmer", "plot", "sending").order_by("-pk")
        )
        rows = rows.filter(**{name: chosen[name] for name in ("outbreak", "sending") if chosen.get(name)})
        return rows.filter(farmer__in=named(chosen["q"])) if chosen.get("q") else rows

    def narrow(self, messages: QuerySet[Message]) -> QuerySet[Message]:
        if not self.is_valid():
            return messages.none()
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        if words := chosen.pop("q", ""):
            farmers = named(words)
            shared = Message.sharers.through.objects.filter(farmer__in=farmers).values("message")
            theirs = Q(farmer__in=farmers) | Q(pk__in=shared)
            # Only an email address has letters, and folding the case of every number would be slow.
            emails = Case(
                When(kind=Kind.EMAIL, then=Q(address__icontains=words)),
                default=False,
                output_field=BooleanField(),
            )
            by_address = Q(address__contains=phone_search(words)) | Q(emails)
            messages = messages.filter(theirs | by_address)
        return messages.filter(**chosen)


class TestForm(forms.Form):
    to = forms.CharField(label=_("Mobile number or email address"), max_length=254)

    def __init__(self, cooperative: Cooperative, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cooperative = cooperative

    def clean_to(self) -> tuple[Kind, str]:
        written = self.cleaned_data["to"]
        if "@" in written:
            return Kind.EMAIL, forms.EmailField().clean(written)
        return Kind.SMS, parse_mobile(written, self.cooperative.phone_region)
