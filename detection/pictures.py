"""A stored photo as something to look at: an upright JPEG with no metadata, made only when asked for."""

import io
import threading
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import translation
from PIL import Image

from detection.intake import disk
from detection.marking import marked
from detection.models import Photo
from paddyvision.decoding import Cause, PhotoError, decode

THUMBNAIL_SIDE = 400
# A page asks for many thumbnails at once, and one decode can take 200 MB.
_decoders = threading.BoundedSemaphore(2)


def original(photo: Photo) -> bytes:
    if not photo.has_pixels:
        raise PhotoError(Cause.UNREADABLE)
    try:
        with default_storage.open(photo.image.name) as file:
            return file.read()
    except FileNotFoundError as error:
        raise PhotoError(Cause.UNREADABLE) from error


def fitted(photo: Photo, longest: int) -> Image.Image:
    with _decoders:
        image = decode(original(photo), longest).image
    image.thumbnail((longest, longest))
    return image


def as_jpeg(image: Image.Image, quality: int = 85) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, comment=b"")
    return file.getvalue()


def thumbnail_name(photo: Photo) -> str:
    return f"thumbnails/{photo.cooperative_id}/{photo.uuid.hex[:2]}/{photo.uuid}-{photo.sha256[:16]}.jpg"


def thumbnail(photo: Photo) -> bytes:
    name = thumbnail_name(photo)
    with suppress(FileNotFoundError), default_storage.open(name) as file:
        if (kept := file.read()).endswith(b"\xff\xd9"):  # else its writing is under way, or was cut short
            return kept
    data = as_jpeg(fitted(photo, THUMBNAIL_SIDE), quality=80)
    if not disk.nearly_full():
        default_storage.delete(name)
        if (saved := default_storage.save(name, ContentFile(data))) != name:
            default_storage.delete(saved)
    return data


def boxed_jpeg(photo: Photo, longest: int = 960, language: str | None = None) -> bytes | None:
    """With its boxes drawn in, for email and print. None where there are no pixels to show.

    Its words are in `language`, or else the cooperative's.
    """
    try:
        image = fitted(photo, longest)
    except PhotoError:
        return None
    with translation.override(language or photo.cooperative.language):
        return as_jpeg(marked(image, photo))
