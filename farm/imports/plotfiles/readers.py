"""Which reader a file goes to, and how much of it is accepted."""

import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from farm.imports.plotfiles import gdal, geojson, kml
from farm.imports.plotfiles.features import Layer, UnreadableFile, check_count
from farm.imports.untrusted import read_untrusted

MAX_MEGABYTES = 30
MAX_UNZIPPED_MEGABYTES = 60
MAX_ZIPPED_FILES = 500

READERS: dict[str, Callable[[bytes], list[Layer]]] = {
    ".geojson": geojson.read,
    ".json": geojson.read,
    ".kml": kml.read,
    ".gpkg": gdal.read_geopackage,
}
ARCHIVES = (".zip", ".kmz")
EXTENSIONS = (*READERS, *ARCHIVES)


def read_file(file: IO[bytes], name: str) -> Layer:
    """Every shape in the file, in WGS 84, its layers joined."""
    extension = PurePosixPath(name).suffix.lower()
    if extension in gdal.SHAPEFILE_PARTS:
        raise UnreadableFile(_("A shapefile is several files. Put its .shp, .shx, .dbf and .prj in one zip."))
    if extension not in EXTENSIONS:
        raise UnreadableFile(_("Plots are read from GeoJSON, KML, KMZ, a zipped shapefile or a GeoPackage."))
    data = file.read(MAX_MEGABYTES * 2**20 + 1)
    if len(data) > MAX_MEGABYTES * 2**20:
        raise UnreadableFile(_("The file is larger than %(limit)d MB.") % {"limit": MAX_MEGABYTES})
    if not data:
        raise UnreadableFile(_("The file is empty."))
    return read_untrusted(_read, data, extension, refusal=UnreadableFile)


def _read(data: bytes, extension: str) -> Layer:
    layers = _read_archive(data) if extension in ARCHIVES else READERS[extension](data)
    return Layer(
        [feature for layer in layers for feature in layer.features],
        list(dict.fromkeys(warning for layer in layers for warning in layer.warnings)),
    )


def _read_archive(data: bytes) -> list[Layer]:
    files = _unzip(data)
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
        raise UnreadableFile(_("The zip holds no shapefile, KML, GeoJSON or GeoPackage."))
    return layers


def _unzip(data: bytes) -> dict[PurePosixPath, bytes]:
    """The files that could hold plots, by lower-case path. The paths never reach the disk."""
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
            return {path: _content(archive, member) for path, member in members.items()}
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
