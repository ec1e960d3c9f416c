"""Draw a result's boxes on its photo."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from paddyrules.catalogue import condition_colour, condition_name
from paddyvision.results import Box


def draw_boxes(image: Image.Image, boxes: Iterable[Box], size: tuple[int, int] | None = None) -> Image.Image:
    """A copy of `image` with the boxes on it. `size` is the original's, if `image` is a reduced copy."""
    drawn = image.convert("RGB")
    across, down = (shown / real for shown, real in zip(drawn.size, size or drawn.size, strict=True))
    line = max(2, round(max(drawn.size) / 320))
    pen, font = ImageDraw.Draw(drawn), ImageFont.load_default(6 * line)
    named = set()
    for found in sorted(boxes, key=lambda found: -found.confidence):
        x0, y0, x1, y1 = (
            found.box[0] * across,
            found.box[1] * down,
            found.box[2] * across,
            found.box[3] * down,
        )
        pen.rectangle((x0 - 1, y0 - 1, x1 + 1, y1 + 1), outline="white", width=line + 2)
        pen.rectangle((x0, y0, x1, y1), outline=condition_colour(found.condition), width=line)
        if found.condition not in named:  # a name on each of forty spots would hide the leaf
            named.add(found.condition)
            name = condition_name(found.condition)
            width, height = pen.textlength(name, font) + 2 * line, 8 * line
            x, y = max(0, min(x0, drawn.width - width)), max(0, y0 - height)
            pen.rectangle((x, y, x + width, y + height), fill=condition_colour(found.condition))
            pen.text((x + line, y), name, fill="white", font=font)
    return drawn
