"""A stored photo as something to look at: an upright JPEG with no metadata, made only when asked for."""

import io
import threading
from contextlib import suppress

from django.contrib.staticfiles import finders
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import translation
from django.utils.translation import gettext as _
from PIL import Image, ImageDraw, ImageFont

from detection.intake import disk
from detection.models import Photo
from detection.names import CONDITION_LABELS
from paddyrules.catalogue import condition_colour
from paddyvision.decoding import Cause, PhotoError, decode

# Pillow's own font has no Vietnamese.
_FONT = "fonts/BeVietnamPro-Regular.ttf"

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


def marked(image: Image.Image, photo: Photo) -> Image.Image:
    """`image` is a copy of the photo at any size. The key goes underneath, where it hides no lesion."""
    boxed = {found["condition"] for found in photo.boxes}
    key = [(str(label), condition_colour(name)) for name, label in CONDITION_LABELS.items() if name in boxed]
    if photo.is_drawing:
        key.append((_("Drawing, not a photo"), "black"))
    line = max(2, round(max(image.size) / 320))
    row = 12 * line
    sheet = Image.new("RGB", (image.width, image.height + row * len(key)))
    sheet.paste(image)
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(str(finders.find(_FONT)), 7 * line)
    for found in photo.boxes:
        x0, y0, x1, y1 = (edge * image.width / photo.width for edge in found["box"])
        pen.rectangle((x0 - 1, y0 - 1, x1 + 1, y1 + 1), outline="white", width=line + 2)
        pen.rectangle((x0, y0, x1, y1), outline=condition_colour(found["condition"]), width=line)
    for index, (words, colour) in enumerate(key):
        top = image.height + row * index
        pen.rectangle((0, top, image.width, top + row), fill=colour)
        pen.text((3 * line, top + row / 2), words, fill="white", font=font, anchor="lm")
    return sheet
