"""From a file's shapes to named, checked plots: what both the preview and `plots check` show."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from django.utils.translation import gettext as _

from farm.imports.plotfiles.features import Feature, Layer
from farm.imports.spreadsheets import heading_key
from farm.land import geometry

MAX_NAME_LENGTH = 60
MAX_OVERLAPS_NAMED = 50
# In order of preference, as `heading_key` spells them.
NAME_COLUMNS = (
    *("name", "plotname", "ten", "tenthua", "tenlo", "tenruong"),
    *("code", "plotcode", "plot", "plotid", "ma", "mathua", "malo", "sothua", "shthua", "thua", "lo"),
    *("folderandname", "label", "title"),
)
NUMBER_COLUMNS = ("id", "fid", "objectid", "stt")
FIELD_COLUMNS = ("field", "fieldname", "canhdong", "xudong", "folder")


@dataclass(frozen=True)
class FilePlot:
    name: str
    outline: geometry.Outline
    columns: dict[str, str]


@dataclass
class Reading:
    """An error stops the whole import. A warning does not."""

    columns: list[str] = field(default_factory=list)
    name_column: str = ""
    plots: list[FilePlot] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_plots(layer: Layer, name_column: str | None = None, prefix: str = "") -> Reading:
    """With no `name_column` the likeliest is taken. With an empty one, the plots are numbered."""
    outlines = [_outline(feature) for feature in layer.features]
    areas = [
        f for f, o in zip(layer.features, outlines, strict=True) if not isinstance(o, geometry.NotAnArea)
    ]
    columns = list(
        dict.fromkeys(c for f in areas or layer.features for c, value in f.columns.items() if value)
    )
    if name_column is None:
        name_column = _likeliest_name_column(columns, areas)
    reading = Reading(columns, name_column, warnings=list(layer.warnings))
    if not layer.features:
        reading.errors.append(_("The file holds no shapes."))
    elif name_column and name_column not in columns:
        reading.errors.append(
            _("The file has no column “%(column)s”. Its columns are: %(columns)s.")
            % {"column": name_column, "columns": ", ".join(columns)}
        )
        return reading
    for number, (feature, outline) in enumerate(zip(layer.features, outlines, strict=True), start=1):
        name = feature.columns.get(name_column, "") if name_column else str(number)
        label = name[:MAX_NAME_LENGTH] or _("Shape %(number)d") % {"number": number}
        if isinstance(outline, geometry.NotAnArea) and areas:
            # Pins and paths beside the plots are usual in Google Earth files.
            reading.warnings.append(_("%(name)s is left out. %(cause)s") % {"name": label, "cause": outline})
        elif isinstance(outline, geometry.BadOutline):
            reading.errors.append(f"{label}: {outline}")
        elif problem := _name_problem(name, prefix):
            reading.errors.append(f"{label}: {problem}")
        else:
            reading.plots.append(FilePlot(prefix + name, outline, feature.columns))
    reading.errors += _repeated_names(reading.plots)
    shapes = [plot.outline.shape for plot in reading.plots]
    reading.warnings += overlap_warnings(
        (reading.plots[one].name, reading.plots[other].name)
        for one, other in geometry.overlaps(shapes, shapes)
        if one < other
    )
    return reading


def likeliest_field_column(columns: list[str]) -> str:
    return next(_among(columns, FIELD_COLUMNS), "")


def overlap_warnings(pairs: Iterable[tuple[str, str]]) -> list[str]:
    found = list(islice(pairs, MAX_OVERLAPS_NAMED + 1))
    warnings = [_("%(one)s overlaps %(other)s.") % {"one": one, "other": other} for one, other in found]
    if len(found) > MAX_OVERLAPS_NAMED:
        warnings[-1] = _("More plots overlap than are listed here.")
    return warnings


def _outline(feature: Feature) -> geometry.Outline | geometry.BadOutline:
    if feature.shape is None:
        return geometry.BadOutline(_("The outline is missing, or has fewer than three readable corners."))
    try:
        return geometry.outline(feature.shape)
    except geometry.BadOutline as error:
        return error


def _likeliest_name_column(columns: list[str], features: list[Feature]) -> str:
    def tells_apart(column: str) -> bool:
        return len({f.columns.get(column, "").casefold() for f in features} - {""}) == len(features)

    # A column that is plainly meant for names is kept even with a gap or a repeat, which is then reported.
    if named := list(_among(columns, NAME_COLUMNS)):
        return next(filter(tells_apart, named), named[0])
    words = [c for c in columns if all(any(map(str.isalpha, f.columns.get(c, ""))) for f in features)]
    short = [c for c in words if all(len(f.columns[c]) <= MAX_NAME_LENGTH for f in features)]
    return next(filter(tells_apart, [*_among(columns, NUMBER_COLUMNS), *short]), "")


def _among(columns: list[str], keys: tuple[str, ...]) -> Iterator[str]:
    return (column for key in keys for column in columns if heading_key(column) == key)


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
