"""Turn a photo file into upright RGB pixels, or say why it cannot be used."""

import io
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, UnidentifiedImageError, WebPImagePlugin

MAX_BYTES = 30 * 1024 * 1024
MAX_JPEG_PIXELS = 120_000_000  # higher, because only JPEG can be decoded at a reduced size
MAX_OTHER_PIXELS = 50_000_000
SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif"})

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns from 89 megapixels; the limits above are checked before any pixel is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

# glibc may keep freed blocks of up to 32 MB for itself. Larger ones always go back to the system.
Image.core.set_block_size(64 * 2**20)
# A web server has many threads, and a photo that is decoded whole can take hundreds of megabytes.
_HEAVY_PIXELS = 16_000_000
_one_heavy_photo = threading.Lock()

# Phones write MPO, a JPEG with a second picture appended.
_FORMATS = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "WEBP": "webp", "HEIF": "heic"}
_UNREADABLE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, struct.error)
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
    Cause.TOO_MANY_PIXELS: "The image has too many pixels: the limit is 120 megapixels for JPEG, "
    "50 for other formats.",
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
    with _opened(_read(source)) as image:
        width, height = image.size
        image.draft("RGB", (longest, 1) if width >= height else (1, longest))
        held = width * height if image.info.get("progressive") else image.width * image.height
        with _one_heavy_photo if held > _HEAVY_PIXELS else nullcontext():
            image.load()
            orientation = _orientation(image)
            pixels = _reduced_rgb(image, max(image.size) // longest)
    if orientation in _TURNS:
        pixels = pixels.transpose(_TURNS[orientation])
    return Picture(pixels, (height, width) if orientation in (5, 6, 7, 8) else (width, height))


def inspect(source: bytes | Path) -> Header:
    """Check a file cheaply: one whose structure is whole is not decoded."""
    data = _read(source)
    with _opened(data) as image:
        header = Header(_FORMATS[image.format or ""], image.info.get("exif") or b"")
        whole = _looks_whole(image, data)
        if not whole and image.info.get("progressive"):  # it gives no pixel without its end marker
            raise PhotoError(Cause.TRUNCATED)
    if not whole:
        decode(data, 1)
    return header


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
    try:
        image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "HEIF"))
        limit = MAX_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MAX_OTHER_PIXELS
        if image.width * image.height > limit:
            raise PhotoError(Cause.TOO_MANY_PIXELS)
        yield _StillWebP(io.BytesIO(data)) if image.format == "WEBP" else image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(Cause.TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        starts_well = data.startswith((b"\xff\xd8\xff", b"\x89PNG")) or data[4:11] == b"ftyphei"
        raise PhotoError(Cause.TRUNCATED if starts_well else Cause.NOT_AN_IMAGE) from error
    except _UNREADABLE as error:
        raise PhotoError(Cause.TRUNCATED) from error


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
    # Strip by strip, since each full-size copy of a 50-megapixel image takes 200 MB.
    reduced = Image.new("RGB", (-(-image.width // factor), -(-image.height // factor)))
    rows = factor * max(1, _STRIP_ROWS // factor)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        reduced.paste(_rgb(strip).reduce(factor), (0, top // factor))
    return reduced


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGB")
    if image.has_transparency_data:  # on white, as a viewer shows it
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image if image.mode == "RGB" else image.convert("RGB")
