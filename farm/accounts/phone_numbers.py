"""Phone numbers, as people and spreadsheets write them."""

import re

import phonenumbers
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from paddyrules.segments import unaccent

_SCIENTIFIC = re.compile(r"\d[.,]?\d*E\+?\d+", re.IGNORECASE)
_DECIMAL_ZEROS = re.compile(r"(?<=\d{8})[.,]00?$")
# The last range is the invisible direction marks that come along from a phone's address book.
_DECORATION = re.compile(r"[\s.,()'\"=\-\u2010-\u2015\u200b-\u200f\u202a-\u202e]")
_MOBILE = {PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE}


def parse_number(written: str, region: str | None) -> str:
    """The number in E.164, or a ValidationError that names the cause. It may be a landline."""
    written = unaccent(written).strip()
    value = {"value": written[:40]}
    if _SCIENTIFIC.fullmatch(written):
        raise ValidationError(
            _("The spreadsheet rounded it to “%(value)s”. Format the column as text and type it again.")
            % value
        )
    number = _valid_number(_DECORATION.sub("", _DECIMAL_ZEROS.sub("", written)), region)
    if number is None:
        raise ValidationError(
            _("“%(value)s” is not a phone number. Give one number, with all its digits.") % value
        )
    return phonenumbers.format_number(number, PhoneNumberFormat.E164)


def parse_mobile(written: str, region: str | None) -> str:
    """As `parse_number`, for a phone that is to receive texts."""
    phone = parse_number(written, region)
    if phonenumbers.number_type(phonenumbers.parse(phone)) not in _MOBILE:
        value = {"value": written.strip()[:40]}
        raise ValidationError(_("“%(value)s” is not a mobile number, so it cannot receive texts.") % value)
    return phone


def _valid_number(digits: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    # phonenumbers alone would turn letters into digits, and pick the first of two numbers.
    if not re.fullmatch(r"\+?\d+", digits):
        return None
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
    return number if phonenumbers.is_valid_number(number) else None


def is_in_region(phone: str, region: str) -> bool:
    number = _valid_number(phone, region)
    return number is not None and phonenumbers.is_valid_number_for_region(number, region)


def country_of(phone: str) -> str:
    """Of a number in E.164, and "" for anything else."""
    try:
        return phonenumbers.region_code_for_number(phonenumbers.parse(phone)) or ""
    except phonenumbers.NumberParseException:
        return ""


def as_dialled(phone: str, region: str) -> str:
    """An E.164 number as someone in the region would dial it. Anything else is left as it is."""
    try:
        return phonenumbers.format_out_of_country_calling_number(phonenumbers.parse(phone), region)
    except phonenumbers.NumberParseException:
        return phone
