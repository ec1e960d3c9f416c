"""From a file's rows and shapes to named, checked plots: what both the preview and `plots check` show."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import shapely
from django.utils.translation import gettext as _
from shapely.geometry.base import BaseGeometry

from farm.imports.plotfiles.naming import MAX_NAME_LENGTH
from farm.imports.plotfiles.walks import enclosed
from farm.imports.reading import Reading
from farm.land import geometry

MAX_OVERLAPS_NAMED = 50
_MOST_NAMED = 10


@dataclass(frozen=True)
class FilePlot:
    name: str
    outline: geometry.Outline
    field: str
    hamlet: str


def read_plots(reading: Reading, shapes: list[BaseGeometry | None], prefix: str) -> list[FilePlot]:
    """`shapes` holds that of each row. With no column of names, the plots are numbered."""
    outlines, mended = _outlines(shapes)
    has_areas = not all(isinstance(outline, geometry.NotAnArea) for outline in outlines)
    plots, repaired = [], []
    for number, (row, outline) in enumerate(zip(reading.rows, outlines, strict=True), start=1):
        name = " ".join(row["plot"].split()) if row.has("plot") else str(number)
        name = f"{row['map_sheet']}-{name}" if name and row["map_sheet"] else name
        unnamed = row.where if row.number != number else _("Shape %(number)d") % {"number": number}
        label = name[:MAX_NAME_LENGTH] or unnamed
        if isinstance(outline, geometry.NotAnArea) and has_areas:
            # Pins and paths beside the plots are usual in Google Earth files.
            reading.warnings.append(_("%(name)s is left out. %(cause)s") % {"name": label, "cause": outline})
        elif isinstance(outline, geometry.BadOutline):
            reading.problems.append(f"{label}: {outline}")
        elif problem := _name_problem(name, prefix):
            reading.problems.append(f"{label}: {problem}")
        else:
            plots.append(FilePlot(prefix + name, outline, row["field"][:100], row["hamlet"][:100]))
            repaired += [label] if number - 1 in mended else []
    if repaired:
        names = ", ".join(repaired[:_MOST_NAMED]) + ("…" if len(repaired) > _MOST_NAMED else "")
        sentence = _("These outlines cross themselves slightly, and the loop is cut off: %(names)s.")
        reading.warnings.append(sentence % {"names": names})
    reading.problems += _repeated_names(plots)
    drawn = [plot.outline.shape for plot in plots]
    pairs = geometry.overlaps(drawn, drawn)
    reading.warnings += overlap_warnings((plots[a].name, plots[b].name) for a, b in pairs if a < b)
    return plots


def overlap_warnings(pairs: Iterable[tuple[str, str]]) -> list[str]:
    found = list(islice(pairs, MAX_OVERLAPS_NAMED + 1))
    warnings = [_("%(one)s overlaps %(other)s.") % {"one": one, "other": other} for one, other in found]
    if len(found) > MAX_OVERLAPS_NAMED:
        warnings[-1] = _("More plots overlap than are listed here.")
    return warnings


def _outlines(
    shapes: list[BaseGeometry | None],
) -> tuple[list[geometry.Outline | geometry.BadOutline], set[int]]:
    """Also the places of those that had to be mended."""
    outlines = list(map(_outline, shapes))
    drawn = shapely.STRtree([one.shape for one in outlines if isinstance(one, geometry.Outline)])
    mended = set()
    for at, (shape, fault) in enumerate(zip(shapes, outlines, strict=True)):
        if shape is None or isinstance(fault, geometry.Outline):
            continue
        if (area := enclosed(shape)) is None:
            if isinstance(fault, geometry.NotAnArea) and shape.length:
                outlines[at] = geometry.NotAnArea(_("This is a line that does not close around an area."))
        elif not isinstance(fault, geometry.NotAnArea):
            outlines[at] = _outline(area)
            mended.add(at)
        # A line around plots that the file also draws is a dyke or a field's edge.
        elif not any(geometry.overlaps([area], list(drawn.geometries.take(drawn.query(area))))):
            outlines[at] = _outline(area)
    return outlines, mended


def _outline(shape: BaseGeometry | None) -> geometry.Outline | geometry.BadOutline:
    if shape is None:
        return geometry.BadOutline(_("The outline is missing, or has fewer than three readable corners."))
    try:
        return geometry.outline(shape)
    except geometry.BadOutline as error:
        return error


def _name_problem(name: str, prefix: str) -> str:
    if not name:
        return _("It has no name. Give it one, or choose another column.")
    if len(prefix + name) > MAX_NAME_LENGTH:
        return _("The name is longer than %(limit)d letters.") % {"limit": MAX_NAME_LENGTH}
    return ""


def _repeated_names(plots: list[FilePlot]) -> list[str]:
    spelling = {plot.name.casefold(): plot.name for plot in reversed(plots)}
    return [
        _("%(count)d plots have the same name, %(name)s. Rename them, or choose another column.")
        % {"count": count, "name": spelling[name]}
        for name, count in Counter(plot.name.casefold() for plot in plots).items()
        if count > 1
    ]
