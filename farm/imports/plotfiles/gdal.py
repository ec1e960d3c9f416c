"""Shapefiles, GeoPackages and GPX tracks, through GDAL.

GDAL picks a driver by a file's content, whatever its name, and some drivers open other files or
addresses that the content names. So it is only given copies under our own names, whose first bytes
admit the one driver that is meant.
"""

import re
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import shapely
from django.utils.translation import gettext as _

from farm.imports.plotfiles.datums import in_wgs84
from farm.imports.plotfiles.features import (
    MAX_FEATURES,
    Feature,
    Layer,
    as_text,
    check_count,
)
from farm.imports.tables.grid import UnreadableFile

SHAPEFILE_MAGIC = b"\x00\x00\x27\x0a"
SQLITE_MAGIC = b"SQLite format 3\x00"
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
DBF_HEADER_SIZE, DBF_CODE_PAGE = slice(8, 10), slice(29, 30)
GPX_ROOT = re.compile(rb"<gpx\b[^<>]*>")
GPX_OPENING = b'<?xml version="1.0"?><gpx version="1.1">'.ljust(2**16)  # longer than any driver looks


def read_shapefile(name: str, parts: dict[str, bytes]) -> list[Layer]:
    """`parts` holds the content of each file, by its lower-case extension."""
    if not parts[".shp"].startswith(SHAPEFILE_MAGIC):
        raise UnreadableFile(_("%(name)s is not a shapefile.") % {"name": name})
    if not parts.get(".prj", b"").strip():
        raise UnreadableFile(
            _("%(name)s has no .prj file, so its coordinate system is unknown. Add the .prj to the zip.")
            % {"name": name}
        )
    for extension in (".shx", ".dbf"):
        if extension not in parts:
            raise UnreadableFile(
                _("%(name)s has no %(extension)s file. Add it to the zip.")
                % {"name": name, "extension": extension}
            )
    code_page = _code_page(parts)
    # GDAL drops the last letter of each value in Windows-1258, so those bytes pass through it as Latin-1.
    codec = "cp1258" if code_page.endswith(b"1258") else None
    parts = parts | {
        ".cpg": b"ISO-8859-1" if codec else code_page,
        # Only a system's name can hold accents, and pyogrio fails on any that are not UTF-8.
        ".prj": parts[".prj"].decode("ascii", "ignore").encode(),
    }
    with TemporaryDirectory() as folder:
        for extension, content in parts.items():
            if content:  # An empty .cpg would hide the code page that the .dbf names.
                Path(folder, f"plots{extension}").write_bytes(content)
        return [_layer(str(Path(folder, "plots.shp")), None, codec, parts[".prj"].decode())]


def _code_page(parts: dict[str, bytes]) -> bytes:
    """The .cpg as GDAL spells it. It takes any other for Latin-1, which cannot hold Vietnamese."""
    named = parts.get(".cpg", b"").strip().upper().removeprefix(b"ANSI ")
    if named in (b"65001", b"SYSTEM") or (not named and _is_utf_8(parts[".dbf"])):
        return b"UTF-8"
    return named


def _is_utf_8(table: bytes) -> bool:
    """Most programs name a code page in the table whatever they then write into it."""
    records = table[int.from_bytes(table[DBF_HEADER_SIZE], "little") :]
    return table[DBF_CODE_PAGE] == b"\x00" or "\ufffd" not in records.decode(errors="replace")


def read_gpx(data: bytes) -> list[Layer]:
    if not (root := GPX_ROOT.search(data[:10_000])):
        raise UnreadableFile(_("The file is not GPX."))
    with TemporaryDirectory() as folder:
        path = Path(folder, "plots.gpx")
        path.write_bytes(GPX_OPENING + data[root.end() :])
        return [_layer(str(path), kind) for kind in ("tracks", "routes", "waypoints")]


def read_geopackage(data: bytes) -> list[Layer]:
    if not data.startswith(SQLITE_MAGIC):
        raise UnreadableFile(_("The file is not a GeoPackage."))
    with TemporaryDirectory() as folder:
        path = Path(folder, "plots.gpkg")
        path.write_bytes(data)
        layers = []
        for table in _feature_tables(path):
            layers.append(_layer(f"GPKG:{path}", table))
            check_count(sum(len(layer.features) for layer in layers))
        return layers


def _feature_tables(path: Path) -> list[str]:
    """A view or a virtual table runs whatever the file's author wrote, so only plain tables are read."""
    try:
        with closing(sqlite3.connect(path)) as database:
            schema = database.execute(
                "SELECT lower(name) FROM sqlite_master WHERE rootpage = 0 AND type != 'trigger'"
            )
            computed = {name for (name,) in schema}
            if not any(name.startswith("gpkg_") for name in computed):
                listed = database.execute("SELECT table_name FROM gpkg_contents WHERE data_type = 'features'")
                tables = [str(name) for (name,) in listed]
                if not computed & {table.lower() for table in tables}:
                    return tables
    except sqlite3.Error:
        raise UnreadableFile(_("The file is not a GeoPackage.")) from None
    raise UnreadableFile(
        _("The GeoPackage holds a view or a virtual table. Export the plots as a plain layer.")
    )


def _layer(source: str, table: str | None, codec: str | None = None, described: str = "") -> Layer:
    import pyogrio.errors  # Large, and needed only while a file is read.
    import pyogrio.raw

    try:
        with warnings.catch_warnings(action="ignore"):
            meta, _ids, shapes, values = pyogrio.raw.read(
                source, layer=table, force_2d=True, max_features=MAX_FEATURES + 1, datetime_as_string=True
            )
    except UnicodeDecodeError:
        raise UnreadableFile(
            _("The file's text is not UTF-8. Save it as UTF-8, or add its .cpg file to the zip.")
        ) from None
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
        raise UnreadableFile(_("The file is damaged or incomplete. Export it again.")) from None
    if shapes is None or not len(shapes):
        return Layer([])
    check_count(len(shapes))
    if not meta["crs"] or "Undefined" in meta["crs"]:
        raise UnreadableFile(
            _("The file names no coordinate system that can be read. Save it in WGS 84, UTM or VN-2000.")
        )

    def text(value: object) -> str:
        if codec and isinstance(value, str):
            value = value.encode("latin-1", "replace").decode(codec, "replace")
        return as_text(value)

    columns = {text(name): column.tolist() for name, column in zip(meta["fields"], values, strict=True)}
    features = [
        Feature(shape, {name: text(column[row]) for name, column in columns.items()})
        for row, shape in enumerate(shapely.from_wkb(shapes, on_invalid="fix"))
    ]
    return in_wgs84(features, meta["crs"], described)
