"""Reads a list of farmers from a spreadsheet's rows. It needs no database."""

import re
from dataclasses import dataclass, field
from typing import IO

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.utils.translation import gettext as _

from farm.accounts.phone_numbers import parse_mobile
from farm.imports.spreadsheets import UnreadableTable, read_sheets
from paddyrules.segments import unaccent

LONGEST_NAME = 100
LONGEST_EMAIL = 254
MOST_ROWS = 20_000  # The preview carries them all in one form field, whose size Django limits.
HEADINGS_WITHIN_ROWS = 30
# Old exports pad cells with these, and PostgreSQL refuses a NUL.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")

# Headings and answers are compared without case, accents, spaces or punctuation.
_HEADINGS = {
    "name": "name, names, full name, farmer, farmers, farmer name, farmer's name, name of farmer,"
    " first name, given name, họ tên, họ và tên, tên, nông dân, tên nông dân, họ tên nông dân,"
    " họ và tên nông dân, chủ hộ, tên chủ hộ, họ tên chủ hộ, họ và tên chủ hộ, xã viên, thành viên",
    "family": "họ, họ đệm, họ lót, họ và tên đệm, họ và chữ lót",
    "surname": "surname, last name, family name",
    "phone": "phone, phones, phone number, phone no, mobile, mobile number, mobile phone, mobile no, cell,"
    " tel, telephone, số điện thoại, điện thoại, sđt, số đt, đt, di động, số di động, đtdđ,"
    " điện thoại di động, số điện thoại di động, số điện thoại liên hệ, sđt liên hệ",
    "plots": "plot, plots, plot code, plot codes, plot id, plot no, plot number, thửa, mã thửa, số thửa,"
    " các thửa, thửa ruộng, mã thửa ruộng, thửa đất, ruộng, mã ruộng, lô, mã lô, lô ruộng, mã lô ruộng",
    "email": "email, email address, mail, thư điện tử, địa chỉ email",
    "language": "language, lang, ngôn ngữ, tiếng",
    "consent": "consent, consented, consent given, agreed, agrees, opt in, đồng ý, đã đồng ý, sự đồng ý,"
    " đồng ý nhận tin, đồng ý nhận tin nhắn, đồng ý nhận sms, nhận tin, chấp thuận",
}
_LANGUAGES = {
    "vi": "vi, vn, vie, vi-VN, Vietnamese, tiếng Việt, Việt",
    "en": "en, eng, English, tiếng Anh, Anh",
}
_CONSENTS = {
    "yes": "yes, y, true, 1, 1.0, x, ✓, ✔, ☑, ✅, √, agreed, given, có, đồng ý, đã đồng ý, rồi",
    "no": "no, n, false, 0, 0.0, ✗, ✘, ❌, không, ko, k, chưa, không đồng ý, chưa đồng ý, từ chối",
}


def _fold(text: str) -> str:
    return re.sub(r"[^\w✓✔☑✅√✗✘❌]|_", "", unaccent(text)).lower()


def _meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {_fold(word): meaning for meaning, words in spellings.items() for word in words.split(",")}


_COLUMN_OF, _LANGUAGE_OF, _CONSENT_OF = map(_meanings, (_HEADINGS, _LANGUAGES, _CONSENTS))


@dataclass
class ListedFarmer:
    where: str
    name: str
    phone: str
    email: str
    plots: list[str]
    language: str  # "" where the file does not say
    consent: bool | None  # None where the file does not say


@dataclass
class FarmerList:
    farmers: list[ListedFarmer] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    has_consent_column: bool = False


def name_key(name: str) -> str:
    """A name as it compares between files, which differ in case and accents."""
    return " ".join(unaccent(name).lower().split())


def problem(where: str, error: ValidationError) -> str:
    return f"{where}: {' '.join(error.messages)}"


def read_farmers(file: IO[bytes], name: str, region: str) -> FarmerList:
    """Raises UnreadableTable for a file that cannot be read at all. A bad row spoils no other."""
    sheets = dict(enumerate(read_sheets(file, name), start=1))
    tables = [(number, at) for number, rows in sheets.items() if (at := _heading_row(rows)) is not None]
    if not tables:
        raise UnreadableTable(
            _(
                "The headings are missing. One row must have “Name” and “Phone”,"
                " or “Họ tên” and “Số điện thoại”."
            )
        )
    if sum(any(row) for number, at in tables for row in sheets[number][at + 1 :]) > MOST_ROWS:
        raise UnreadableTable(_("The list has more than %(limit)d rows. Split it.") % {"limit": MOST_ROWS})
    listing = FarmerList()
    people: dict[tuple[str, str], ListedFarmer] = {}
    for number, at in tables:
        for farmer in _read_table(sheets[number], at, region, listing, number if len(sheets) > 1 else None):
            first = people.setdefault((name_key(farmer.name), farmer.phone or farmer.email), farmer)
            _merge(first, farmer)
    listing.farmers = list(people.values())
    if not listing.farmers and not listing.problems:
        raise UnreadableTable(_("The file has headings but no farmers."))
    return listing


def _column(heading: str) -> str | None:
    """A heading in two languages, such as "Họ tên (Name)", means what its first known part means."""
    parts = (heading, *re.split(r"[(/\[]", heading))
    return next((_COLUMN_OF[part] for part in map(_fold, parts) if part in _COLUMN_OF), None)


def _columns(headings: list[str]) -> list[str | None]:
    """Beside another column of phones, "DT" is diện tích (area) and not điện thoại without its accents."""
    columns = list(map(_column, headings))
    if columns.count("phone") < 2:
        return columns
    areas = [re.match(r"DT\b", heading, re.IGNORECASE) for heading in headings]
    return [None if is_area else column for column, is_area in zip(columns, areas, strict=True)]


def _is_heading_row(row: list[str]) -> bool:
    columns = set(map(_column, row))
    return "name" in columns and bool(columns & {"phone", "email"})


def _heading_row(rows: list[list[str]]) -> int | None:
    return next((at for at, row in enumerate(rows[:HEADINGS_WITHIN_ROWS]) if _is_heading_row(row)), None)


def _read_table(
    rows: list[list[str]], at: int, region: str, listing: FarmerList, sheet: int | None
) -> list[ListedFarmer]:
    headings = rows[at]
    positions: dict[str, int] = {}
    for position, (heading, column) in enumerate(zip(headings, _columns(headings), strict=True)):
        if column and column not in positions:
            positions[column] = position
        elif column:
            raise UnreadableTable(
                _("The columns “%(first)s” and “%(second)s” mean the same. Remove or rename one.")
                % {"first": headings[positions[column]], "second": heading}
            )
        elif heading and heading not in listing.ignored_columns:
            listing.ignored_columns.append(heading)
    listing.has_consent_column |= "consent" in positions

    farmers = []
    for number, row in enumerate(rows[at + 1 :], start=at + 2):
        cells = {
            column: _CONTROL.sub("", row[place]) for column, place in positions.items() if place < len(row)
        }
        if not any(cells.values()) or row == headings:
            continue
        numbers = {"sheet": sheet, "number": number}
        where = (_("Sheet %(sheet)d, row %(number)d") if sheet else _("Row %(number)d")) % numbers
        try:
            if any(row[len(headings) :]):
                raise ValidationError(
                    _("There are more cells than headings. Put quotes around a cell that has commas.")
                )
            farmers.append(_read_row(where, cells, region))
        except ValidationError as error:
            listing.problems.append(problem(where, error))
    return farmers


def _read_row(where: str, cells: dict[str, str], region: str) -> ListedFarmer:
    name = " ".join(" ".join(cells.get(part, "") for part in ("family", "name", "surname")).split())
    phone, email = cells.get("phone", ""), cells.get("email", "").lower()
    if not name:
        raise ValidationError(_("The name is missing."))
    if len(name) > LONGEST_NAME:
        raise ValidationError(_("The name is longer than %(limit)d characters.") % {"limit": LONGEST_NAME})
    if not phone and not email:
        raise ValidationError(_("%(name)s has neither a phone number nor an email address.") % {"name": name})
    if email:
        _check_email(email)
    language = _answer(
        cells.get("language", ""), _LANGUAGE_OF, _("“%(value)s” is no language. Write vi or en.")
    )
    consent = _answer(
        cells.get("consent", ""),
        _CONSENT_OF,
        _("“%(value)s” does not say whether they agreed. Write yes or no."),
    )
    codes = (" ".join(code.split()) for code in re.split(r"[,;|\n]", cells.get("plots", "")))
    return ListedFarmer(
        where=where,
        name=name,
        phone=parse_mobile(phone, region) if phone else "",
        email=email,
        plots=list(dict.fromkeys(filter(None, codes))),
        language=language,
        consent=consent == "yes" if consent else None,
    )


def _check_email(email: str) -> None:
    try:
        MaxLengthValidator(LONGEST_EMAIL)(email)
        validate_email(email)
    except ValidationError:
        raise ValidationError(_("“%(value)s” is not an email address.") % {"value": email[:60]}) from None


def _answer(cell: str, meanings: dict[str, str], complaint: str) -> str:
    folded = _fold(cell)
    if unaccent(cell).strip(" -") and folded not in meanings:
        raise ValidationError(complaint % {"value": cell[:40]})
    return meanings.get(folded, "")


def _merge(first: ListedFarmer, again: ListedFarmer) -> None:
    """Land registers give a farmer one row for each plot. Where the rows disagree on consent, "no" wins."""
    first.plots = list(dict.fromkeys(first.plots + again.plots))
    first.email = first.email or again.email
    first.language = first.language or again.language
    if first.consent is None or again.consent is False:
        first.consent = again.consent
