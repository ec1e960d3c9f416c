from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm, UsernameField
from django.utils.translation import gettext_lazy as _

from farm.accounts.guessing import account_named
from farm.accounts.phone_numbers import parse_mobile
from farm.models.people import Invitation, Role, User

ROLES_IN_WORDS = _(
    "Viewers read. Scouts also add photos and visits. Technicians also look after cameras. Managers do all "
    "of that, and run plots, outbreaks and farmers. Admins also run people and settings. Only managers "
    "and admins see farmers' numbers."
)


class LoginForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": _("Wrong username or password.")}

    def clean_username(self) -> str:
        # Every spelling must count towards one lockout.
        known = account_named(written := self.cleaned_data["username"])
        return known.username if known else written.lower()


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["first_name", "username", "email"]
        field_classes = {"username": UsernameField}
        labels = {"first_name": _("Your name"), "email": _("Email")}
        help_texts = {
            "username": _("Letters and digits, with no spaces."),
            "email": _("Optional. It receives notices, and a link if you forget your password."),
        }


class OwnPhoneForm(forms.Form):
    phone = forms.CharField(
        label=_("Mobile number"),
        max_length=30,
        required=False,
        help_text=_("Optional. Managers get urgent notices on it by text."),
    )

    def __init__(self, *args: Any, region: str | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.region = region

    def clean_phone(self) -> str:
        written = self.cleaned_data["phone"]
        return written and parse_mobile(written, self.region)


class AccountForm(OwnPhoneForm, forms.ModelForm[User]):
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("Automatic")), *settings.LANGUAGES], required=False
    )

    class Meta:
        model = User
        fields = ["first_name", "email", "phone", "language"]
        labels = NewAccountForm.Meta.labels
        help_texts = NewAccountForm.Meta.help_texts


class JoinForm(OwnPhoneForm, PasswordChangeForm):
    """Gives an account wholly to the person who was invited, before it opens another cooperative.

    An admin elsewhere may have made the account or reset its password, and so may know the password or have
    put in an address of their own. Nothing is filled in, because it could then be kept unread.
    """

    email = forms.EmailField(
        label=_("Email"), max_length=254, required=False, help_text=NewAccountForm.Meta.help_texts["email"]
    )
    field_order = ["old_password", "new_password1", "new_password2", "email", "phone"]

    def clean_new_password1(self) -> str:
        password = self.cleaned_data["new_password1"]
        if password == self.cleaned_data.get("old_password"):
            raise forms.ValidationError(_("Choose a password that differs from the old one."))
        return password

    def save(self, commit: bool = True) -> User:
        self.user.email, self.user.phone = self.cleaned_data["email"], self.cleaned_data["phone"]
        return super().save(commit)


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
