"""Turn a photo file into upright RGB pixels, or say why it cannot be used."""

import io
import re
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin, UnidentifiedImageError, WebPImagePlugin

from paddyvision.bounded import TooHeavy, bounded

Answer = TypeVar("Answer")

MAX_BYTES = 30 * 1024 * 1024
MAX_JPEG_PIXELS = 120_000_000  # higher, because only JPEG can be decoded at a reduced size
MAX_OTHER_PIXELS = 50_000_000
MAX_WEBP_PIXELS = 25_000_000  # its decoder holds three copies
MAX_PROGRESSIVE_SAMPLES = 150_000_000  # of two bytes each, all held at once
SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".bmp", ".avif"})

# Pillow warns from 89 megapixels; the limits above are checked before any pixel is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # damaged tags count as absent

# glibc may keep freed blocks of up to 32 MB for itself. Larger ones always go back to the system.
Image.core.set_block_size(64 * 2**20)
_READER_MEGABYTES = 385

# Phones write MPO, a JPEG with a second picture appended.
_FORMATS = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "WEBP": "webp", "HEIF": "heic"}
_UNREADABLE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, struct.error)
_PNG_EXIF = re.compile(rb"eXIf|Raw profile type exif")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_STRIP_ROWS = 128
# JPEG's markers
_FRAMES, _SCAN, _EXIF = (0xFFC0, 0xFFC1), 0xFFDA, 0xFFE1
_TABLES_AND_NOTES = frozenset({0xFFC4, 0xFFDB, 0xFFDD, 0xFFFE, *range(0xFFE0, 0xFFF0)})


class Cause(StrEnum):
    EMPTY = "empty"
    NOT_AN_IMAGE = "not_an_image"
    TRUNCATED = "truncated"
    TOO_LARGE = "too_large"
    TOO_MANY_PIXELS = "too_many_pixels"
    UNREADABLE = "unreadable"


_MESSAGES = {
    Cause.EMPTY: "The file is empty.",
    Cause.NOT_AN_IMAGE: "The file is not a JPEG, PNG, WebP or HEIC image.",
    Cause.TRUNCATED: "The image is truncated or damaged.",
    Cause.TOO_LARGE: "The file is larger than 30 MB.",
    Cause.TOO_MANY_PIXELS: "The image has too many pixels: the limit is 120 megapixels for an ordinary "
    "JPEG, and 25 to 50 for other kinds.",
    Cause.UNREADABLE: "The file is missing or cannot be read.",
}


class PhotoError(Exception):
    """A file that cannot be used as a photo. `cause` is for programs, the message for people."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return _MESSAGES[self.cause]


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright RGB, possibly reduced
    size: tuple[int, int]  # width and height of the upright original


@dataclass(frozen=True)
class Header:
    extension: str  # jpg, png, webp or heic, whatever the file was called
    exif: bytes


class _StillWebP(WebPImagePlugin.WebPImageFile):
    def load_prepare(self) -> None:
        # The frame is out by now. The decoder keeps two full canvases for a next one.
        vars(self).pop("_decoder", None)
        super().load_prepare()


def decode(source: bytes | Path, longest: int) -> Picture:
    """Decode a photo, reduced by a whole factor that keeps at least `longest` pixels on its long side."""
    return _safely(_decode, _read(source), longest)


def inspect(source: bytes | Path) -> Header:
    """Check a file cheaply: one whose structure is whole is not decoded."""
    data = _read(source)
    return _camera_header(data) or _safely(_inspect, data)


def _safely(reader: Callable[..., Answer], data: bytes, *args: Any) -> Answer:
    if _plain_segments(data):
        return reader(data, *args)
    try:
        return bounded(reader, data, *args, megabytes=_READER_MEGABYTES)
    except TooHeavy as error:
        raise PhotoError(Cause.TOO_MANY_PIXELS) from error


def _plain_segments(data: bytes) -> list[tuple[int, bytes]]:
    """The markers and bodies up to its scan, if it is as cameras write them: a modest header and one scan.

    Such a file is reduced as it is read and cannot unfold, so photos by the thousand need no second process.
    """
    offset, components, found = 2, b"", []
    for _ in range(40 if data.startswith(b"\xff\xd8") else 0):
        marker, length = struct.unpack(">HH", data[offset : offset + 4].ljust(4))
        found.append((marker, body := data[offset + 4 : offset + 2 + length]))
        if marker == _SCAN:
            return found if components and body[:1] == components else []
        if marker in _FRAMES:
            components = body[5:6]
        elif marker not in _TABLES_AND_NOTES or length < 2:
            break
        offset += 2 + length
    return []


def _camera_header(data: bytes) -> Header | None:
    """Spares opening an ordinary colour JPEG that is whole. Any other is left to `_inspect`."""
    segments = _plain_segments(data)
    frames = [struct.unpack_from(">BHHB", body.ljust(6)) for marker, body in segments if marker in _FRAMES]
    match frames:
        case [(8, height, width, 3)] if 0 < width * height <= MAX_JPEG_PIXELS:
            exif = [body for marker, body in segments if marker == _EXIF and body.startswith(b"Exif\0\0")]
            scan_at = 2 + sum(4 + len(body) for _, body in segments)
            if len(exif) < 2 and data.rfind(b"\xff\xd9", scan_at) >= 0:
                return Header(_FORMATS["JPEG"], b"".join(exif))
    return None


def _decode(data: bytes, longest: int) -> Picture:
    with _opened(data) as image:
        width, height = image.size
        image.draft("RGB", (longest, 1) if width >= height else (1, longest))
        if image.format == "HEIF":  # its reader turns it upright
            return Picture(_reduced_heif(data, max(image.size) // longest), (width, height))
        image.load()
        orientation = _orientation(image)
        pixels = _reduced_rgb(image, max(image.size) // longest)
    if orientation in _TURNS:
        pixels = pixels.transpose(_TURNS[orientation])
    return Picture(pixels, (height, width) if orientation in (5, 6, 7, 8) else (width, height))


def _inspect(data: bytes) -> Header:
    with _opened(data) as image:
        if image.format not in _FORMATS:  # BMP and AVIF are read in data sets, but never stored
            raise PhotoError(Cause.NOT_AN_IMAGE)
        # A PNG may keep its EXIF after its pixels, or as text, and only loading it finds that.
        is_buried = image.format == "PNG" and "exif" not in image.info and _PNG_EXIF.search(data)
        exif = _buried_exif(data) if is_buried else image.info.get("exif") or b""
        header = Header(_FORMATS[image.format or ""], exif)
        whole = _looks_whole(image, data)
        if not whole and image.info.get("progressive"):  # it gives no pixel without its end marker
            raise PhotoError(Cause.TRUNCATED)
    if not whole:
        _decode(data, 1)
    return header


def _buried_exif(data: bytes) -> bytes:
    try:
        return Image.open(io.BytesIO(data), formats=["PNG"]).getexif().tobytes()
    except (*_UNREADABLE, TypeError):
        return b""


def _read(source: bytes | Path) -> bytes:
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                if source.stat().st_size > MAX_BYTES:
                    raise PhotoError(Cause.TOO_LARGE)
                source = file.read()
        except OSError as error:
            raise PhotoError(Cause.UNREADABLE) from error
    if not source:
        raise PhotoError(Cause.EMPTY)
    if len(source) > MAX_BYTES:
        raise PhotoError(Cause.TOO_LARGE)
    return source


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    formats = ["JPEG", "PNG", "BMP"]
    if data[4:12] == b"ftypavif":
        formats = ["AVIF"]
    elif data[4:8] == b"ftyp":
        import pillow_heif  # only ever in the bounded process

        pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        formats = ["HEIF"]
    try:
        if data[8:15] == b"WEBPVP8":
            if _webp_pixels(data) > MAX_WEBP_PIXELS:
                raise PhotoError(Cause.TOO_MANY_PIXELS)
            yield _StillWebP(io.BytesIO(data))
            return
        image = Image.open(io.BytesIO(data), formats=formats)
        if _has_too_many_pixels(image):
            raise PhotoError(Cause.TOO_MANY_PIXELS)
        yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(Cause.TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        starts_well = data.startswith((b"\xff\xd8\xff", b"\x89PNG")) or data[4:11] == b"ftyphei"
        raise PhotoError(Cause.TRUNCATED if starts_well else Cause.NOT_AN_IMAGE) from error
    except _UNREADABLE as error:
        raise PhotoError(Cause.TRUNCATED) from error


def _has_too_many_pixels(image: Image.Image) -> bool:
    pixels = image.width * image.height
    if not isinstance(image, JpegImagePlugin.JpegImageFile):
        return pixels > MAX_OTHER_PIXELS
    shares = [across * down for _, across, down, _ in image.layer]
    samples = pixels * sum(shares) / max(*shares, 1) if image.info.get("progressive") else 0
    return pixels > MAX_JPEG_PIXELS or samples > MAX_PROGRESSIVE_SAMPLES


def _webp_pixels(data: bytes) -> int:
    """From the header, because libwebp takes its memory on opening and calls a lack of it damage."""
    kind, bits = data[15:16], int.from_bytes(data[20:30], "little")
    start, step, length = {b"X": (32, 24, 24), b"L": (8, 14, 14)}.get(kind, (48, 16, 14))
    return (bits >> start) % 2**length * ((bits >> start + step) % 2**length)


def _looks_whole(image: Image.Image, data: bytes) -> bool:
    if image.format in ("JPEG", "MPO"):
        # Pillow has read up to the first scan, so the end marker of an EXIF thumbnail is not mistaken for it.
        return data.rfind(b"\xff\xd9", image.fp.tell()) >= 0  # type: ignore[attr-defined]
    if image.format == "HEIF":
        return _boxes_fill(data)
    try:
        image.verify()  # PNG's checksums; libwebp has already refused a short file
    except _UNREADABLE:
        return False
    return True


def _boxes_fill(data: bytes) -> bool:
    """Whether the lengths of a HEIF file's boxes add up to the file's."""
    offset = 0
    while offset + 8 <= len(data):
        length = int.from_bytes(data[offset : offset + 4])
        if length == 1:
            length = int.from_bytes(data[offset + 8 : offset + 16])
        if length < 8:
            return False
        offset += length
    return offset == len(data)


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (*_UNREADABLE, TypeError):  # damaged metadata is no reason to lose good pixels
        return 1


def _reduced_rgb(image: Image.Image, factor: int) -> Image.Image:
    if factor < 2:
        return _rgb(image)
    if image.mode == "RGB" and not image.has_transparency_data:
        return image.reduce(factor)
    return _by_strips(image.size, factor, lambda top, bottom: image.crop((0, top, image.width, bottom)))


def _reduced_heif(data: bytes, factor: int) -> Image.Image:
    import pillow_heif

    pixels = np.asarray(pillow_heif.open_heif(io.BytesIO(data)))  # Pillow would hold a second copy
    size = (pixels.shape[1], pixels.shape[0])
    return _by_strips(size, max(factor, 1), lambda top, bottom: Image.fromarray(pixels[top:bottom]))


def _by_strips(size: tuple[int, int], factor: int, strip: Callable[[int, int], Image.Image]) -> Image.Image:
    """Each full-size copy of a 50-megapixel image would take 200 MB."""
    width, height = size
    reduced = Image.new("RGB", (-(-width // factor), -(-height // factor)))
    rows = factor * max(1, _STRIP_ROWS // factor)
    for top in range(0, height, rows):
        reduced.paste(_rgb(strip(top, min(top + rows, height))).reduce(factor), (0, top // factor))
    return reduced


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGB")
    if image.has_transparency_data:  # on white, as a viewer shows it
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image if image.mode == "RGB" else image.convert("RGB")
