"""Boxes and their key, drawn into a picture that will be seen away from the site's pages."""

from django.contrib.staticfiles import finders
from django.utils.translation import gettext as _
from PIL import Image, ImageDraw, ImageFont

from detection.models import Photo
from detection.names import CONDITION_LABELS
from paddyrules.catalogue import condition_colour

# Pillow's own font has no Vietnamese.
_FONT = "fonts/BeVietnamPro-Regular.ttf"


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
