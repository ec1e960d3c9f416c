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
# Vietnam's 11-digit mobile numbers lost a digit in 2018. Lists still have them.
_RENUMBERED = {f"8416{digit}": f"843{digit}" for digit in range(2, 10)} | {
    **{"84120": "8470", "84121": "8479", "84122": "8477", "84126": "8476", "84128": "8478"},
    **{"84123": "8483", "84124": "8484", "84125": "8485", "84127": "8481", "84129": "8482"},
    **{"84186": "8456", "84188": "8458", "84199": "8459"},
}
_BETWEEN_NUMBERS = re.compile(r"[/,;|&\n:]|[^\W\d]+")
_LONGEST_CELL = 200
_MOBILE = {PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE}


def parse_number(written: str, region: str | None) -> str:
    """The number in E.164, or a ValidationError that names the cause. It may be a landline."""
    return phonenumbers.format_number(_parsed(written, region), PhoneNumberFormat.E164)


def _parsed(written: str, region: str | None) -> phonenumbers.PhoneNumber:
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
    return number


def parse_mobile(written: str, region: str | None) -> str:
    """As `parse_number`, for a phone that is to receive texts."""
    number = _parsed(written, region)
    if phonenumbers.number_type(number) not in _MOBILE:
        value = {"value": written.strip()[:40]}
        raise ValidationError(_("“%(value)s” is not a mobile number, so it cannot receive texts.") % value)
    return phonenumbers.format_number(number, PhoneNumberFormat.E164)


def first_mobile(written: str, region: str) -> str:
    """As `parse_mobile`, for a cell that may hold several numbers, and words between them."""
    try:
        return parse_mobile(written, region)
    except ValidationError:
        for part in _BETWEEN_NUMBERS.split(written[:_LONGEST_CELL]):
            for number in _numbers_in(re.findall(r"\+?\d+", _DECIMAL_ZEROS.sub("", part.strip())), region):
                if phonenumbers.number_type(number) in _MOBILE:
                    return phonenumbers.format_number(number, PhoneNumberFormat.E164)
        raise


def _numbers_in(groups: list[str], region: str) -> list[phonenumbers.PhoneNumber]:
    """Empty unless every group of digits has its place in a number."""
    for size in range(1, min(len(groups), 7) + 1):
        if number := _valid_number("".join(groups[:size]), region):
            rest = _numbers_in(groups[size:], region)
            return [number, *rest] if rest or size == len(groups) else []
    return []


def _valid_number(digits: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    # phonenumbers alone would turn letters into digits, and pick the first of two numbers.
    if not re.fullmatch(r"\+?\d+", digits):
        return None
    try:
        number = phonenumbers.parse(digits, region)
        whole = f"{number.country_code}{number.national_number}"
        if len(whole) == 12 and whole[:5] in _RENUMBERED:
            number = phonenumbers.parse(f"+{_RENUMBERED[whole[:5]]}{whole[5:]}")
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
    """An E.164 number as someone in the region would dial it on a mobile. Anything else is left as it is."""
    try:
        number = phonenumbers.parse(phone)
    except phonenumbers.NumberParseException:
        return phone
    formats, is_home = (
        phonenumbers.PhoneNumberFormat,
        number.country_code == phonenumbers.country_code_for_region(region),
    )
    return phonenumbers.format_number(number, formats.NATIONAL if is_home else formats.INTERNATIONAL)
