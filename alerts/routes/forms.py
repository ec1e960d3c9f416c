from typing import Any, cast

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from alerts.channels.fields import AccountForm
from alerts.routes.accounts import Way
from farm.forms.amounts import PriceField, is_whole


class RouteForm:
    """A channel's own form, in which a secret that is left empty stays as it was saved."""

    def __init__(self, way: Way, data: Any) -> None:
        self.saved = way.route.unseal() or {}
        cooperative = way.route.cooperative
        form = (way.channel.form or AccountForm)(data, country=cooperative.phone_region)
        self.form, self.names = form, list(form.fields)
        self.secrets = [
            name for name in self.names if isinstance(form.fields[name].widget, forms.PasswordInput)
        ]
        form.initial = {name: value for name, value in self.saved.items() if name not in self.secrets}
        for name in filter(self.saved.get, self.secrets):
            form.fields[name].required = False
            form.fields[name].widget.attrs["placeholder"] = gettext("Saved. Leave it empty to keep it.")

    def values(self) -> dict[str, Any] | None:
        """None if the form has errors."""
        form = self.form
        if not form.is_valid():
            return None
        values = {name: form.cleaned_data[name] for name in self.names}
        kept = [name for name in self.secrets if not values[name] and self.saved.get(name)]
        # Or whoever cannot read a password could have it sent to an address of their own.
        if any(values[name] != self.saved.get(name) for name in form.destination):
            for name in kept:
                form.fields[name].widget.attrs.pop("placeholder")
                form.add_error(name, gettext("The address has changed, so enter this again."))
        return None if form.errors else values | {name: self.saved[name] for name in kept}


class PriceForm(forms.Form):
    price = PriceField(
        required=False,
        min_value=0,
        max_digits=10,
        decimal_places=4,
        help_text=_(
            "For previews and this month's cost. If empty, the price in the warning settings is used."
        ),
    )

    def __init__(self, way: Way, currency: str, data: Any) -> None:
        super().__init__(data, initial={"price": way.route.price})
        cast(PriceField, self.fields["price"]).in_whole_units = is_whole(
            currency, way.route.cooperative.phone_region
        )
        self.fields["price"].label = (
            _("Price of a segment") if way.channel.by_segment else _("Price of a message")
        )
