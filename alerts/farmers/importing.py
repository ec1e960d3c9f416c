"""Brings a list of farmers in: what each row will do, as the preview shows it."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.farmers import consent, enlisting, listfile
from alerts.farmers.enlisting import Entry
from alerts.farmers.listfile import NO, NOT_YET, YES, ListedFarmer
from alerts.farmers.matching import Known
from alerts.models.farmers import OWN_WORD, Consent, ConsentEvent, Departure, Farmer, How
from farm.accounts.phone_numbers import as_dialled
from farm.imports.importer import Importer, Step
from farm.imports.journal import Journal
from farm.imports.reading import Reading
from farm.imports.tables.layout import Heading, Table
from farm.imports.tables.meanings import ASK, EXACT, UNUSED, Column, Proposal
from farm.imports.tables.vocabulary import terms, word_meaning
from farm.land.codes import AmbiguousCodes, PlotCodes, listed_codes
from farm.models.land import Plot


class FarmerImporter(Importer):
    title = _("Import farmers")
    intro = _("A list with one farmer a row, or one plot a row. Nobody is added twice.")
    example = (
        (pgettext_lazy("of a person", "Name"), _("Phone"), _("Plots"), _("Consent")),
        ("Nguyễn Thị Lan", "0912 345 678", "A1, A2", _("yes")),
    )
    results = (_("Farmer"), _("Mobile number"), _("Plots"), _("Hamlet"))
    home = "farmers:list"
    columns = listfile.COLUMNS
    needs = ("name|given_name", "phone|email")
    beside = (*Importer.beside, "field", "date", "variety")
    most_rows = 20_000

    def meanings(self, heading: Heading) -> list[tuple[str, int]]:
        """Consent may be spread over two boxes to tick, "Yes" and "No"."""
        *above, box = heading.parts or ("",)
        if answer := word_meaning(box, listfile.ANSWERS):
            over = self._means(" ".join(above) or heading.over)
            if over and over[0][0] == "consent":
                return [("consent" if answer == YES else "negation", EXACT)]
        return super().meanings(heading)

    def belong_together(self, column: Column, these: list[Heading]) -> bool:
        if column.key in ("family_name", "given_name"):
            said = [[term.meaning for term in terms(str(heading), ("middle_name",))] for heading in these]
            return len(these) == 2 and said.count(["middle_name"]) == 1
        return super().belong_together(column, these)

    def propose(self, table: Table, chosen: dict[int, str]) -> Proposal:
        meanings, doubts = super().propose(table, chosen)
        for at, (key, heading) in enumerate(zip(meanings, table.headings, strict=True)):
            if at in chosen or key not in ("negation", "family_name", "given_name", "surname"):
                continue
            is_exact = (key, EXACT) in self.meanings(heading)
            if key != "negation":  # "Tên cán bộ", beside the farmer's name, is someone else's
                meanings[at] = key if is_exact or "name" not in meanings else UNUSED
            elif not (is_exact and _only_refuses(heading.parts[-1])):
                is_answered = any(word_meaning(cell, listfile.ANSWERS) for cell in table.sample(at))
                meanings[at] = ASK if is_answered else UNUSED
                doubts |= {key: [at]} if is_answered else {}
        order = [key for key in meanings if key in ("surname", "given_name")]
        if order[:1] == ["surname"] and self.region in listfile.FAMILY_NAME_FIRST:
            at = meanings.index("surname")
            meanings[at] = chosen.get(at, "family_name")
        return meanings, doubts

    def read(self, reading: Reading) -> list[ListedFarmer]:
        return listfile.read_farmers(reading, self.region)

    def plan(self, records: list[ListedFarmer], reading: Reading) -> list[Step]:
        planner = _Planner(self, records, reading)
        steps = []
        for row in records:
            with reading.trying(row.where):
                steps.append(planner.step(row))
        text = gettext("How was consent given?")
        hint = gettext("For example, “signed at the spring meeting”. It goes into each farmer's history.")
        self._note = reading.ask_text("note", text, hint=hint)
        return steps

    def save(self, batch: list[Entry], journal: Journal) -> None:
        enlisting.save(self.member, batch, self._note, journal)

    def removable(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return enlisting.removable(rows)

    def undone(self, rows: QuerySet[Any], *, made: bool, since: datetime) -> None:
        if rows.model is Farmer:
            enlisting.settle_consent(self.member, rows, made=made, since=since)


def _only_refuses(heading: str) -> bool:
    """ "Refused" does. Under "Agreed/refused", a yes could be either."""
    opens_so = terms(heading, ("negation",))[0].meaning or word_meaning(heading, (NO, NOT_YET))
    return bool(opens_so) and "/" not in heading


class _Planner:
    def __init__(self, importer: Importer, records: list[ListedFarmer], reading: Reading) -> None:
        self._cooperative, self._reading = importer.member.cooperative, reading
        self._plots = Plot.objects.only("code", "cooperative", "archived_at").in_bulk()
        self._codes = PlotCodes(plot for plot in self._plots.values() if not plot.archived_at)
        self._archived = PlotCodes(plot for plot in self._plots.values() if plot.archived_at)
        self._known = Known(self._cooperative, records, reading)
        self._departed = set(Departure.objects.values_list("digest", flat=True))
        self._joined: dict[int, set[str]] = defaultdict(set)  # the plots that each farmer joined themselves
        for farmer_id, code in ConsentEvent.objects.filter(how__in=OWN_WORD, given=True).values_list(
            "farmer", "note"
        ):
            self._joined[farmer_id].add(code)
        self._all_agreed = not all(row.is_asked for row in records) and reading.ask_tick(
            "all_agreed",
            gettext("Everyone in this file agreed to get warnings"),
            gettext(
                "The file has no column for consent. "
                "Unless you tick this box, new farmers are listed but get nothing."
            ),
        )

    def step(self, row: ListedFarmer) -> Step:
        plot_ids = list(
            dict.fromkeys(plot.pk for sheet, cell in row.plots for plot in self._find(sheet, cell))
        )
        farmer = self._known.take(row, plot_ids)
        address = " ".join(filter(None, (as_dialled(row.phone, self._cooperative.phone_region), row.email)))
        hamlet = row.hamlet or (farmer and farmer.hamlet and farmer.hamlet.name) or ""
        if self._has_left(row, farmer):
            cells = [row.name, address, self._listed(plot_ids), hamlet]
            return Step(cells, _("Left, so not imported"), "unknown")
        entry = Entry(row, farmer, *self._consent(row, farmer))
        had = self._known.plots[farmer.pk] if farmer else set()
        entry.add_plots = [pk for pk in plot_ids if pk not in had]
        remarks = self._remarks(entry) if farmer else [gettext("New")]
        if farmer and plot_ids and (unlisted := self._unlisted(farmer, had.difference(plot_ids))):
            entry.drop_plots = unlisted if self._should_drop(row, unlisted) else []
            said = gettext("No longer has %(plots)s") if entry.drop_plots else gettext("Keeps %(plots)s")
            remarks.append(said % {"plots": self._listed(unlisted)})
        after = sorted(had.union(plot_ids).difference(entry.drop_plots))
        outcome, tone = self._outcome(entry, after)
        cells = [row.name, address, self._listed(after), hamlet]
        unseen = repr((farmer and farmer.pk, row.language, entry.consent, entry.consent_how))
        if not entry.changes_anything:
            remarks.insert(0, gettext("Unchanged"))
        return Step(
            cells, outcome, tone, entry if entry.changes_anything else None, " · ".join(remarks), unseen
        )

    def _find(self, sheet: str, cell: str) -> list[Plot]:
        if (
            sheet
        ):  # A cadastre's parcel 12 on sheet 7 is plot 7-12, if its numbers repeat from sheet to sheet.
            with suppress(AmbiguousCodes):
                found = [self._codes.find(f"{sheet}-{code}") for code in listed_codes(cell)]
                if None not in found:
                    return [plot for plot in found if plot]
        if (archived := self._archived.find(cell)) and not self._codes.find(cell):
            return [archived]
        try:
            return self._codes.find_all(cell)
        except AmbiguousCodes as error:
            if joined := listfile.ask_how_joined(self._reading, error.written):
                return self._codes.find_all(cell, joined)
            return []

    def _has_left(self, row: ListedFarmer, farmer: Farmer | None) -> bool:
        if farmer and farmer.consent == Consent.WITHDRAWN:
            return True
        # Someone who gets warnings at an address stays, even if a relative once left from it.
        trusted = {farmer.phone, farmer.email} if farmer and farmer.consent == Consent.GIVEN else set()
        addresses = {row.phone, row.email} - trusted - {""}
        marks = addresses | (
            {consent.named(address, row.name) for address in addresses} if not farmer else set()
        )
        has_departed = any(
            consent.departure_digest(self._cooperative, mark) in self._departed for mark in marks
        )
        return has_departed or any(map(self._known.someone_left, addresses))

    def _consent(self, row: ListedFarmer, farmer: Farmer | None) -> tuple[str, str]:
        """Their consent afterwards, and how it was given or refused."""
        now = (farmer.consent, farmer.consent_how) if farmer else (Consent.NONE.value, "")
        is_given = now[0] == Consent.GIVEN
        has_refused = now == (Consent.NONE, How.IMPORT)
        answer = YES if self._all_agreed and not row.is_asked and not has_refused else row.consent
        if is_given and (answer == YES or now[1] in OWN_WORD):
            return now
        if answer == YES:
            return Consent.GIVEN.value, How.IMPORT.value
        if answer == NO:
            return (Consent.WITHDRAWN if is_given else Consent.NONE).value, How.IMPORT.value
        return (Consent.NONE.value, "") if answer == NOT_YET and is_given else now

    def _outcome(self, entry: Entry, plot_ids: list[int]) -> tuple[StrOrPromise, str]:
        if entry.consent != Consent.GIVEN:
            return Consent(entry.consent).label, "warning"
        if any(not self._plots[pk].archived_at for pk in plot_ids):
            return Consent.GIVEN.label, "good"
        return _("Plot archived, so no warnings") if plot_ids else _("No plot, so no warnings"), "warning"

    def _remarks(self, entry: Entry) -> list[str]:
        assert entry.farmer
        region, remarks = self._cooperative.phone_region, []
        for name in entry.details:
            if old := getattr(entry.farmer, name):
                remarks.append(
                    gettext("Replaces %(old)s") % {"old": as_dialled(old, region) if name == "phone" else old}
                )
        if entry.row.consent in (NO, NOT_YET) and entry.consent == Consent.GIVEN:
            remarks.append(gettext("Joined from their own phone, which a list does not overrule"))
        return remarks

    def _unlisted(self, farmer: Farmer, plot_ids: set[int]) -> list[int]:
        own = self._joined.get(farmer.pk, set())
        return sorted(pk for pk in plot_ids if self._plots[pk].code not in own)

    def _should_drop(self, row: ListedFarmer, plot_ids: list[int]) -> bool:
        text = gettext("Some farmers have plots that the file does not list, as %(name)s has %(plots)s.")
        text %= {"name": row.name, "plots": self._listed(plot_ids)}
        options = {
            "drop": gettext("Take those plots from them"),
            "keep": gettext("They keep those plots too"),
        }
        return self._reading.ask("unlisted_plots", text, options, remember=False) == "drop"

    def _listed(self, plot_ids: list[int]) -> str:
        return ", ".join(sorted(self._plots[pk].code for pk in plot_ids))
