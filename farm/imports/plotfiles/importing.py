"""The import of plots: a file's shapes as a table of their columns, set against the plots already saved."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

import shapely
from django.db.models import CASCADE, SET_NULL, QuerySet
from django.utils.formats import number_format
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from farm.imports.importer import Importer, Step
from farm.imports.journal import Journal, unreferenced
from farm.imports.plotfiles import readers, walks
from farm.imports.plotfiles.features import MAX_FEATURES, Layer, as_text
from farm.imports.plotfiles.naming import naming_columns
from farm.imports.plotfiles.reading import FilePlot, overlap_warnings, read_plots
from farm.imports.reading import Reading
from farm.imports.tables import grid
from farm.imports.tables.layout import Heading, Table
from farm.imports.tables.meanings import ASK, UNUSED, Column, Proposal
from farm.land import geometry
from farm.land.plots import OUTLINE_FIELDS, set_outline
from farm.models.land import Field, Hamlet, Plot

_NAMING = ("plot", "map_sheet")


@dataclass(frozen=True)
class _Change:
    read: FilePlot
    saved: Plot | None
    field_name: str


class PlotImporter(Importer):
    title = _("Import plots")
    intro = _("Outlines from a map, a GPS or a survey form. You see them on a map before anything is saved.")
    results = (_("Plot"), _("Field"), _("Hamlet"), _("Hectares"))
    home = "farm:plots"
    columns = (
        Column("outline", _("Outline"), shown_by=walks.are_outlines),
        Column("field", _("Field"), unless=("code",)),
        Column("hamlet", _("Hamlet"), unless=("code",)),
        Column("map_sheet", _("Map sheet, put before the name")),
        Column("plot", pgettext_lazy("of a plot", "Name")),
    )
    needs = ("outline",)
    all_or_none = True
    extensions = (*readers.EXTENSIONS, ".csv", ".xlsx")
    megabytes = readers.MAX_MEGABYTES
    most_rows = MAX_FEATURES
    preview_template = "imports/plots.html"

    is_numbered = False  # whether no column is to name the plots
    _layer: Layer | None = None

    def tables(self, file: IO[bytes], name: str, most_cells: int) -> list[Table]:
        path = PurePosixPath(name)
        self._stem = as_text(path.stem)
        if path.suffix.lower() in grid.EXTENSIONS:
            return super().tables(file, name, most_cells)
        self._layer = layer = readers.read_file(file, name, most_cells)
        drawn = [f for f in layer.features if f.shape is None or f.shape.length] or layer.features
        names = list(dict.fromkeys(name for f in drawn for name, value in f.columns.items() if value))
        rows = [
            [f.shape.geom_type if f.shape else "?", *(f.columns.get(n, "") for n in names)]
            for f in layer.features
        ]
        headings = [Heading((name,)) for name in ("geometry", *names[: grid.MAX_COLUMNS])]
        rows = [row[: len(headings)] for row in rows]
        return [Table(grid.Sheet("", rows), headings, list(enumerate(rows, start=1)), width=len(headings))]

    def propose(self, table: Table, chosen: dict[int, str]) -> Proposal:
        """An outline shows by its cells, and a name by telling the plots apart."""
        like = [at for at in range(len(table.headings)) if walks.are_outlines(table.sample(at))]
        outlines = {0: "outline"} if self._layer else {at: "outline" for at in like if len(like) == 1}
        meanings, doubts = super().propose(table, chosen | outlines if self._layer else outlines | chosen)
        # Of two columns for the field, such as its own and a KML folder, the first will do.
        for key in ("field", "hamlet"):
            for rank, at in enumerate(reversed(doubts.pop(key, []))):
                meanings[at] = UNUSED if rank else key
        asked = [at for key in _NAMING for at in doubts.pop(key, [])]
        for at, meaning in enumerate(meanings):
            if at not in chosen and (meaning in _NAMING or (meaning == ASK and at in asked)):
                meanings[at] = UNUSED
        if "plot" not in meanings and not self.is_numbered:
            free = [at for at, meaning in enumerate(meanings) if meaning == UNUSED]
            name, sheet = naming_columns(table, self._rows_of_plots(table), free)
            if name is not None and name not in chosen:
                meanings[name] = "plot"
                if sheet is not None and sheet not in chosen:
                    meanings[sheet] = "map_sheet"
        return meanings, doubts

    def read(self, reading: Reading) -> list[FilePlot]:
        hint = gettext("Optional, such as “N-”, where two files use the same numbers.")
        prefix = reading.ask_text("name_prefix", gettext("Put before each name"), hint=hint)
        return read_plots(reading, self._shapes(reading), prefix)

    def plan(self, records: list[FilePlot], reading: Reading) -> list[Step]:
        """A plot with a saved plot's code, in any letter case, is that plot."""
        hint = gettext("The name of a field that you have, or a new name.")
        other_field = reading.ask_text("field_name", gettext("Field for other new plots"), self._stem, hint)
        other_field = other_field[:100] or self._stem[:100] or "–"
        others = {plot.code.casefold(): plot for plot in Plot.objects.select_related("field", "hamlet")}
        steps, moved = [], []
        for read in records:
            saved = others.pop(read.name.casefold(), None)
            step = _step(_Change(read, saved, read.field or (saved.field.name if saved else other_field)))
            if saved and saved.archived_at:
                reading.warnings.append(gettext("%(name)s is archived, and stays so.") % {"name": saved.code})
            if (
                saved
                and step.data
                and not any(geometry.overlaps([read.outline.shape], [shape(saved.boundary)]))
            ):
                step.outcome, step.tone = _("Moved"), "warning"
                moved.append(saved.code)
            steps.append(step)
        if moved:  # Two files often number their plots alike, and one must not take over the other's farmers.
            text = gettext(
                "Saved plots with these names lie somewhere else: %(codes)s. "
                "If the file's plots are different ones, put something before their names."
            ) % {"codes": ", ".join(moved[:20])}
            reading.ask("moves", text, {"move": _("These are the same plots: move them")}, remember=False)
        neighbours = [plot for plot in others.values() if plot.archived_at is None]
        pairs = geometry.overlaps([r.outline.shape for r in records], [shape(p.boundary) for p in neighbours])
        reading.warnings += overlap_warnings(
            (records[one].name, gettext("the saved plot %(name)s") % {"name": neighbours[other].code})
            for one, other in pairs
        )
        self._drawn = records
        return steps

    def illustrate(self, steps: list[Step]) -> Any:
        plots = self._drawn if steps else []
        shapes = [
            {"type": "Feature", "properties": {"name": p.name}, "geometry": p.outline.geojson} for p in plots
        ]
        return {"shapes": shapes, "hectares": sum(plot.outline.hectares for plot in plots)}

    def save(self, batch: list[_Change], journal: Journal) -> None:
        fields = journal.named(Field, (change.field_name for change in batch))
        hamlets = journal.named(Hamlet, (change.read.hamlet for change in batch))
        new, changes = [], []
        for change in batch:
            plot = Plot(cooperative=self.member.cooperative, code=change.read.name)
            plot.field, plot.hamlet = fields[change.field_name], hamlets.get(change.read.hamlet)
            set_outline(plot, change.read.outline)
            if change.saved:
                names = ("field_id", *OUTLINE_FIELDS, *(["hamlet_id"] if plot.hamlet else []))
                changes.append((change.saved, {name: getattr(plot, name) for name in names}))
            else:
                new.append(plot)
        journal.change(changes)
        journal.create(new)

    def removable(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """A plot stays once anything at all is tied to it."""
        return unreferenced(rows, CASCADE, SET_NULL)

    def _rows_of_plots(self, table: Table) -> list[list[str]]:
        """Pins and paths beside the plots need no name."""
        rows = [row for _number, row in table.rows]
        if self._layer is None:
            return rows
        dimensions = shapely.get_dimensions([feature.shape for feature in self._layer.features])
        return [row for row, size in zip(rows, dimensions, strict=True) if size == dimensions.max()]

    def _shapes(self, reading: Reading) -> list[BaseGeometry | None]:
        if self._layer is None:
            return [walks.from_cell(row["outline"]) for row in reading.rows]
        reading.warnings += self._layer.warnings
        reading.notes += self._layer.notes
        features = [self._layer.features[row.number - 1] for row in reading.rows]
        if all(feature.on_national_datum is None for feature in features):
            return [feature.shape for feature in features]
        options = {
            "vn2000": _("VN-2000, the national datum"),
            "stated": _("WGS 84, as the file's datum says"),
        }
        text = gettext(
            "The file looks like VN-2000, but gives no datum shift. Which is it? They lie 225 m apart."
        )
        answer = reading.ask("datum", text, options, "vn2000" if self._layer.names_national_datum else "")
        if answer == "stated":
            return [feature.shape for feature in features]
        if answer:
            reading.warnings.append(
                gettext("The file gives no datum shift, so that of VN-2000 is used. Check the map.")
            )
        return [feature.on_national_datum or feature.shape for feature in features]


def _step(change: _Change) -> Step:
    read, saved = change.read, change.saved
    had = str(saved.hamlet or "") if saved else ""
    cells = [read.name, change.field_name, read.hamlet or had, number_format(f"{read.outline.hectares:.3f}")]
    step = Step(cells, _("New"), data=change, unseen=read.outline.shape.wkb_hex)
    if saved:
        step.outcome = _("Changed")
        before = (saved.field.name.casefold(), had.casefold(), saved.boundary)
        if before == (change.field_name.casefold(), cells[2].casefold(), read.outline.geojson):
            step.outcome, step.tone, step.data = _("Unchanged"), "unknown", None
    return step
