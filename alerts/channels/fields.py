"""Form fields that channels share."""

import re
from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

_PRINTABLE = RegexValidator(r"\A[ -~]*\Z", _("Copy it again: it holds a letter that no key has."))

# Vietnam's Decree 91/2020. Other countries allow no more.
BRAND = re.compile(r"\A(?!\d+\Z)[A-Za-z0-9 ._-]{1,11}\Z")


def key(label: StrOrPromise, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=200, validators=[_PRINTABLE], **options)


def secret(label: StrOrPromise, **options: Any) -> forms.CharField:
    return key(label, widget=forms.PasswordInput({"autocomplete": "new-password"}), **options)


class AccountForm(forms.Form):
    do_not_call_in_templates = True
    # The fields that say where secrets are sent. When one changes, the secrets must be entered again.
    destination: tuple[str, ...] = ()
    # The fields that can change while the account stays the same one.
    preferences: tuple[str, ...] = ()

    def __init__(self, *args: Any, country: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.country = country
