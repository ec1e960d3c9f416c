"""Reads a list of farmers from a spreadsheet's rows. It needs no database."""

import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from alerts.farmers.searching import name_key
from farm.accounts.phone_numbers import first_mobile
from farm.imports.reading import Reading, Row
from farm.imports.tables.meanings import Column
from farm.imports.tables.vocabulary import opening, terms, word_meaning
from farm.land.codes import Joined
from paddyrules.languages import LANGUAGES

LONGEST_NAME = 100
LONGEST_EMAIL = 254
YES, NO, NOT_YET = ANSWERS = ("yes", "no", "not_yet")
# Countries where a list with "Last name" before "First name" means the names in that order.
FAMILY_NAME_FIRST = ("VN", "KH", "CN", "TW", "KR", "JP")
_NAME_PARTS = ("family_name", "name", "given_name", "surname")
_PHONE_LIKE = re.compile(r"'?(?:0|\(?\+\d)[\d\s.()-]{9,14}(?!\d)")


def _are_phones(cells: list[str]) -> bool:
    like = [match[0] for cell in cells if (match := _PHONE_LIKE.match(cell))]
    return sum(9 < sum(map(str.isdigit, phone)) < (14 if "+" in phone else 12) for phone in like) * 2 > len(
        cells
    )


def _are_emails(cells: list[str]) -> bool:
    return sum("@" in cell for cell in cells) * 2 > len(cells)


def _hold_a_refusal(cells: list[str]) -> bool:
    """A "no" under a heading that we do not know must not be passed over."""
    answers = [(cell, word_meaning(cell, ANSWERS)) for cell in cells]
    refused = any(answer in (NO, NOT_YET) and cell[1:].replace(" ", "").isalpha() for cell, answer in answers)
    refused |= {cell.lower() for cell in cells} == {"y", "n"}
    return refused and sum(bool(answer) for _cell, answer in answers) * 2 > len(cells)


COLUMNS = (
    Column("negation", _("Refuses warnings"), unless=("date",)),
    Column("consent", _("Consent"), unless=("date",), hinted_by=_hold_a_refusal),
    Column("email", _("Email"), shown_by=_are_emails),
    Column("phone", _("Mobile number"), several=True, shown_by=_are_phones),
    Column("language", _("Language")),
    Column("plot", _("Plots"), several=True),
    Column("map_sheet", _("Map sheet")),
    Column("hamlet", _("Hamlet")),
    Column("family_name", _("Family name, written first"), several=True, unless=("code",)),
    Column("surname", _("Family name, written last"), unless=("code",)),
    Column("given_name", _("Given name"), several=True, unless=("code", "date")),
    Column("name", pgettext_lazy("of a person", "Name"), several=True, spills=True, unless=("code", "date")),
)


@dataclass
class ListedFarmer:
    where: str
    name: str
    phone: str
    email: str
    plots: list[tuple[str, str]]  # each cell of plots, after its map sheet or ""
    hamlet: str
    language: str  # "" where the file does not say
    consent: str  # one of ANSWERS, or "" where the file does not say
    is_asked: bool  # whether their table has a column for consent


def read_farmers(reading: Reading, region: str) -> list[ListedFarmer]:
    """A bad row spoils no other. Land registers give a farmer one row for each plot, and those are joined."""
    people: dict[tuple[str, str], ListedFarmer] = {}
    above: tuple[Row, ListedFarmer | None] | None = None
    for row in reading.rows:
        if above and above[0].used is row.used and _is_more_plots(row, reading):
            if above[1]:
                above[1].plots += _plots(row)
            continue
        above = row, None
        with reading.trying(row):
            farmer = _farmer(row, region)
            first = people.setdefault((name_key(farmer.name), farmer.phone or farmer.email), farmer)
            if first is not farmer:
                _join(first, farmer)
            above = row, first
    return list(people.values())


def ask_how_joined(reading: Reading, written: str) -> str:
    options = {
        Joined.ONE.value: gettext("One plot, whose code is written so"),
        Joined.EACH.value: gettext("Each number is a plot"),
        Joined.RANGE.value: gettext("Every plot from the first number to the last"),
    }
    text = gettext("Is a cell such as “%(code)s” one plot or several?") % {"code": written}
    return reading.ask("joined_plots", text, options)


def _is_more_plots(row: Row, reading: Reading) -> bool:
    if not row["plot"] or any(
        row[meaning] for meaning in (*_NAME_PARTS, "phone", "email", "consent", "negation")
    ):
        return False
    text = gettext("%(row)s has a plot, but no name or number. Whose are such plots?") % {"row": row.where}
    options = {
        "above": gettext("The farmer's in the row above"),
        "nobody": gettext("Nobody's: leave them out"),
    }
    return reading.ask("nameless_plots", text, options) == "above"


def _plots(row: Row) -> list[tuple[str, str]]:
    return [(row["map_sheet"], cell) for cell in row.all("plot") if cell.strip("-–")]


def _name(row: Row) -> str:
    family, name, given, surname = (" ".join(row[part].split()) for part in _NAME_PARTS)
    if family and len(places := row.used.places.get("given_name", [])) == 2:
        last = terms(str(row.used.table.headings[places[1]]), ("middle_name",))
        if any(term.meaning for term in last):  # the middle name follows the family's
            given = " ".join(" ".join(reversed(row.all("given_name"))).split())
    # A register may repeat a part of the full name in a column of its own, to sort by.
    parts = (part for part in (family, given, surname) if f" {part.lower()} " not in f" {name.lower()} ")
    return " ".join(filter(None, (family, name, given, surname))) if not name or any(parts) else name


def _hamlet(row: Row) -> str:
    """A workbook often has a sheet for each."""
    sheet = row.used.table.sheet.name
    is_hamlets = not row.has("hamlet") and [t.meaning for t in terms(sheet, ("hamlet",))][:-1][:1] == [
        "hamlet"
    ]
    return " ".join((sheet if is_hamlets else row["hamlet"]).split())[:LONGEST_NAME]


def _farmer(row: Row, region: str) -> ListedFarmer:
    name, email = _name(row), row["email"].lower()
    phones = [cell for cell in row.all("phone") if cell.strip("-–")]
    if not name:
        raise ValidationError(gettext("The name is missing."))
    if len(name) > LONGEST_NAME:
        raise ValidationError(
            gettext("The name is longer than %(limit)d characters.") % {"limit": LONGEST_NAME}
        )
    if not phones and not email:
        raise ValidationError(
            gettext("%(name)s has neither a phone number nor an email address.") % {"name": name}
        )
    if email:
        _check_email(email)
    no_language = gettext("“%(value)s” is no language that is known here.")
    no_answer = gettext("“%(value)s” does not say whether they agreed. Write yes or no.")
    refusal = _refusal(row, no_answer)
    if not refusal and word_meaning(row["consent"], ANSWERS) not in (NO, NOT_YET):
        _check_remarks(row)
    return ListedFarmer(
        where=row.where,
        name=name,
        email=email,
        language=_answer(row["language"], LANGUAGES, no_language),
        consent=refusal or _answer(row["consent"], ANSWERS, no_answer),
        phone=first_mobile(" / ".join(phones), region) if phones else "",
        plots=_plots(row),
        hamlet=_hamlet(row),
        is_asked=row.has("consent") or bool(refusal),
    )


def _refusal(row: Row, complaint: str) -> str:
    """Under "Opted out", a tick means no. An empty cell or a "no" there is no consent."""
    if _answer(row["negation"], ANSWERS, complaint) != YES:
        return ""
    heading = row.used.heading("negation").rpartition(" / ")[2]
    return NO if opening(heading, NOT_YET) is None else NOT_YET


def _check_remarks(row: Row) -> None:
    """A refusal that is only noted in the margin must not be passed over."""
    for heading, key, cell in zip(row.used.table.headings, row.used.meanings, row.cells, strict=False):
        if cell and not key and any(term.meaning for term in terms(str(heading), ("remark",))):
            negates = all(any(t.meaning for t in terms(cell, (said,))) for said in ("negation", "consent"))
            if negates or (" " in cell and word_meaning(cell, (NO, NOT_YET))):
                message = gettext("The note “%(value)s” may be a refusal. Put it in a column for consent.")
                raise ValidationError(message % {"value": cell[:60]})


def _check_email(email: str) -> None:
    try:
        MaxLengthValidator(LONGEST_EMAIL)(email)
        validate_email(email)
    except ValidationError:
        raise ValidationError(
            gettext("“%(value)s” is not an email address.") % {"value": email[:60]}
        ) from None


def _answer(cell: str, meanings: tuple[str, ...], complaint: str) -> str:
    meaning = word_meaning(cell, meanings)
    if cell.strip(" -–") and not meaning:
        raise ValidationError(complaint % {"value": cell[:40]})
    return meaning


def _join(first: ListedFarmer, again: ListedFarmer) -> None:
    """Where the rows disagree on consent, the one that sends least wins."""
    first.plots += again.plots
    first.email = first.email or again.email
    first.language = first.language or again.language
    first.hamlet = first.hamlet or again.hamlet
    first.consent = max(first.consent, again.consent, key=("", YES, NOT_YET, NO).index)
    first.is_asked |= again.is_asked
