"""Which reader a file goes to, and how much of it is accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from farm.imports.plotfiles import gdal, geojson, kml
from farm.imports.plotfiles.features import Layer, as_text, check_count
from farm.imports.tables.grid import MAX_CELLS, TooLarge, UnreadableFile, read_bytes
from farm.imports.untrusted import read_untrusted

MAX_MEGABYTES = 30
MAX_UNZIPPED_MEGABYTES = 60
MAX_ZIPPED_FILES = 500
_CELLS_A_SHAPE = 15  # checking an outline takes about as long as reading so many
_IS_BY_PRODUCT = re.compile(r"/$|(^|/)(\.|__MACOSX)|\.(sb[nx]|qix|qpj|qmd|xml|xsl|png|lock)$", re.IGNORECASE)

READERS: dict[str, Callable[[bytes], list[Layer]]] = {
    ".geojson": geojson.read,
    ".json": geojson.read,
    ".kml": kml.read,
    ".gpx": gdal.read_gpx,
    ".gpkg": gdal.read_geopackage,
}
ARCHIVES = (".zip", ".kmz")
EXTENSIONS = (*READERS, *ARCHIVES)


def read_file(file: IO[bytes], name: str, most_cells: int = MAX_CELLS) -> Layer:
    """Every shape in the file, in WGS 84, its layers joined."""
    extension = PurePosixPath(name).suffix.lower()
    if extension in gdal.SHAPEFILE_PARTS:
        raise UnreadableFile(_("A shapefile is several files. Put its .shp, .shx, .dbf and .prj in one zip."))
    if extension not in EXTENSIONS:
        raise UnreadableFile(
            _("Plots are read from GeoJSON, KML, KMZ, GPX, a zipped shapefile, a GeoPackage or CSV.")
        )
    data = read_bytes(file, MAX_MEGABYTES)
    return read_untrusted(_read, data, extension, most_cells, refusal=UnreadableFile)


def _read(data: bytes, extension: str, most_cells: int) -> Layer:
    layers = _read_archive(data) if extension in ARCHIVES else READERS[extension](data)
    features = [feature for layer in layers for feature in layer.features]
    check_count(len(features))
    if not features:
        raise UnreadableFile(_("The file holds no shapes."))
    if sum(len(feature.columns) + _CELLS_A_SHAPE for feature in features) > most_cells:
        raise TooLarge(_("The file has more than %(limit)d cells. Split it.") % {"limit": most_cells})
    return Layer(
        features,
        list(dict.fromkeys(warning for layer in layers for warning in layer.warnings)),
        [note for layer in layers for note in layer.notes],
        any(layer.names_national_datum for layer in layers),
    )


def _read_archive(data: bytes) -> list[Layer]:
    files, unread = _unzip(data)
    layers: list[Layer] = []
    for path, content in files.items():
        if path.suffix == ".shp":
            parts = {other.suffix: files[other] for other in files if other.with_suffix(".shp") == path}
            layers += gdal.read_shapefile(
                path.name, {e: parts[e] for e in parts if e in gdal.SHAPEFILE_PARTS}
            )
        elif path.suffix in READERS:
            layers += READERS[path.suffix](content)
        check_count(sum(len(layer.features) for layer in layers))
    if not layers:
        raise UnreadableFile(_("The zip holds no shapefile, KML, GPX, GeoJSON or GeoPackage."))
    if unread:
        names = ", ".join(map(as_text, unread[:20])) + ("…" if len(unread) > 20 else "")
        layers[0].notes.append(_("Files in the zip that are not read: %(names)s.") % {"names": names})
    return layers


def _unzip(data: bytes) -> tuple[dict[PurePosixPath, bytes], list[str]]:
    """The files that could hold plots, by lower-case path, and the others' names. None reaches the disk."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {
                path: member
                for member in archive.infolist()
                if _is_wanted(path := PurePosixPath(member.filename.replace("\\", "/").lower()))
            }
            if len(members) > MAX_ZIPPED_FILES:
                raise UnreadableFile(
                    _("The zip holds more than %(limit)d files.") % {"limit": MAX_ZIPPED_FILES}
                )
            if sum(member.file_size for member in members.values()) > MAX_UNZIPPED_MEGABYTES * 2**20:
                raise UnreadableFile(
                    _("Unzipped, the file is larger than %(limit)d MB.") % {"limit": MAX_UNZIPPED_MEGABYTES}
                )
            read = {member.filename for member in members.values()}
            unread = [
                name for name in archive.namelist() if name not in read and not _IS_BY_PRODUCT.search(name)
            ]
            return {path: _content(archive, member) for path, member in members.items()}, unread
    except UnreadableFile:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        raise UnreadableFile(_("The zip is damaged or has a password.")) from None


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # A member may hold more than it declares. Only these two methods can be unpacked a piece at a time.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFile(_("The zip is packed in an unusual way. Zip the files again with Deflate."))
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _is_wanted(path: PurePosixPath) -> bool:
    # macOS adds a "._" twin of each file. A plain .json beside a shapefile is usually its metadata.
    wanted = {*READERS, *gdal.SHAPEFILE_PARTS} - {".json"}
    return path.suffix in wanted and not path.name.startswith("._")
