from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext_lazy as _

from alerts.channels import fields
from farm.accounts.phone_numbers import parse_mobile

LOCAL, CLOUD = "local", "cloud"
LOCAL_PORT = 8080


class AndroidForm(fields.AccountForm):
    destination = ("mode", "address")
    preferences = ("hourly_limit",)

    mode = forms.ChoiceField(
        label=_("How the site reaches the phone"),
        widget=forms.RadioSelect,
        initial=LOCAL,
        choices=[
            (
                LOCAL,
                _("Local server: the phone is on the same network as this site. Nobody else sees a text."),
            ),
            (CLOUD, _("Cloud server: from anywhere. Farmers' numbers and texts pass through a third party.")),
        ],
    )
    address = fields.key(
        _("Address"),
        required=False,
        help_text=_(
            "As the app shows it, such as 192.168.1.20:8080. For the app's own cloud, leave it empty."
        ),
    )
    username = fields.key(_("Username"))
    password = fields.secret(_("Password"))
    signing_key = fields.secret(
        _("Signing key"), required=False, help_text=_("In the app: Settings, Webhooks. Replies need it.")
    )
    number = forms.CharField(
        label=_("The phone's own number"),
        max_length=30,
        help_text=_("Farmers text it to join, stop or report."),
    )
    sim = forms.ChoiceField(
        label="SIM", required=False, choices=[("", _("The phone's default")), ("1", "SIM 1"), ("2", "SIM 2")]
    )
    hourly_limit = forms.IntegerField(
        label=_("Most texts in an hour"),
        initial=60,
        min_value=1,
        max_value=1000,
        help_text=_(
            "Carriers allow 30 to 200, and may block a SIM that sends more. The rest take the next route."
        ),
    )

    def clean_number(self) -> str:
        return parse_mobile(self.cleaned_data["number"], self.country)

    def clean_address(self) -> str:
        written: str = self.cleaned_data["address"].rstrip("/")
        is_local = self.cleaned_data.get("mode") == LOCAL
        if not written:
            if is_local:
                raise ValidationError(_("A local server needs the phone's address."))
            return ""
        url = written if "://" in written else f"{'http' if is_local else 'https'}://{written}"
        refusal = ValidationError(_("Give only a name or an IP address, and a port."))
        try:
            URLValidator(["http", "https"])(url)
            parts = urlsplit(url)
            port = parts.port
        except (ValidationError, ValueError):
            raise refusal from None
        if any(mark in url for mark in "@?#\\") or port == 0 or (is_local and parts.path):
            raise refusal
        if is_local:
            return url if port or "://" in written else f"{url}:{LOCAL_PORT}"
        return url if parts.path else f"{url}/api/3rdparty/v1"  # where a private server keeps its API
