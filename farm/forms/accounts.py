from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm, UsernameField
from django.utils.translation import gettext_lazy as _

from farm.models.people import Invitation, Role, User
from farm.phones import parse_mobile

ROLES_IN_WORDS = _(
    "Viewers read. Scouts also add photos and visits. Technicians also look after nodes. Managers do all "
    "of that, and run plots, outbreaks and farmers. Admins also run people and settings. Only managers "
    "and admins see farmers' numbers."
)


class LoginForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": _("Wrong username or password.")}

    def clean_username(self) -> str:
        # Phones capitalise the first letter. Every spelling must also count towards one lockout.
        written = self.cleaned_data["username"]
        known = User.objects.filter(username__iexact=written).values_list("username", flat=True)
        return written if written in known else known.first() or written.lower()


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["first_name", "username", "email"]
        field_classes = {"username": UsernameField}
        labels = {"first_name": _("Your name"), "email": _("Email")}
        help_texts = {
            "username": _("Letters and digits, with no spaces."),
            "email": _("Optional. It receives alerts, and a link if you forget your password."),
        }


class AccountForm(forms.ModelForm[User]):
    phone = forms.CharField(
        label=_("Mobile number"),
        max_length=30,
        required=False,
        help_text=_("Optional. Managers get urgent notices on it by text."),
    )
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("Automatic")), *settings.LANGUAGES], required=False
    )

    class Meta:
        model = User
        fields = ["first_name", "email", "phone", "language"]
        labels = NewAccountForm.Meta.labels
        help_texts = NewAccountForm.Meta.help_texts

    def __init__(self, *args: Any, region: str | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.region = region

    def clean_phone(self) -> str:
        written = self.cleaned_data["phone"]
        return written and parse_mobile(written, self.region)


class ForgottenPasswordForm(forms.Form):
    email = forms.EmailField(label=_("Email"), max_length=254)


class InvitationForm(forms.ModelForm[Invitation]):
    class Meta:
        model = Invitation
        fields = ["name", "role", "email"]
        help_texts = {
            "role": ROLES_IN_WORDS,
            "email": _("Optional. You also get the link, to pass on in any way."),
        }


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, help_text=ROLES_IN_WORDS)
