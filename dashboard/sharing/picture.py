"""A post as one picture. It holds all the words, since some apps drop the text that comes with a picture."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from django.contrib.staticfiles import finders
from PIL import Image, ImageDraw, ImageFont, ImageOps

from dashboard.sharing.posts import Post
from detection.pictures import as_jpeg, fitted
from paddyvision.decoding import PhotoError

WIDTH, MARGIN = 1080, 56
ROOM = WIDTH - 2 * MARGIN
PHOTO_HEIGHT = 640
BAR = 64
GREEN, RED, INK = "#17653f", "#b0231a", "#18211c"


def jpeg(post: Post) -> bytes:
    top = [(post.title, _font(64, bold=True)), (post.byline, _font(34))]
    parts = [_words(top, "white", RED if post.is_warning else GREEN)]
    if post.photo:
        with suppress(PhotoError):
            photo = ImageOps.contain(fitted(post.photo, WIDTH), (WIDTH, PHOTO_HEIGHT))
            parts.append(ImageOps.pad(photo, (WIDTH, photo.height), color=INK))
    if post.bars:
        parts.append(_bars(post.bars))
    parts.append(_words([(line, _font(40)) for line in post.lines], INK, "white"))
    picture, y = Image.new("RGB", (WIDTH, sum(part.height for part in parts))), 0
    for part in parts:
        picture.paste(part, (0, y))
        y += part.height
    return as_jpeg(picture)


@cache
def _font(size: int, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(
        str(finders.find(f"fonts/BeVietnamPro-{'SemiBold' if bold else 'Regular'}.ttf")), size
    )


def _words(paragraphs: list[tuple[str, ImageFont.FreeTypeFont]], ink: str, paper: str) -> Image.Image:
    placed, y = [], MARGIN * 0.75
    for text, font in paragraphs:
        for line in _wrapped(text, font):
            placed.append((y, line, font))
            y += font.size * 1.4
        y += font.size * 0.4
    image = Image.new("RGB", (WIDTH, round(y + MARGIN / 2)), paper)
    for y, line, font in placed:
        ImageDraw.Draw(image).text((MARGIN, y), line, ink, font)
    return image


def _wrapped(text: str, font: ImageFont.FreeTypeFont) -> Iterator[str]:
    line = ""
    for word in text.split():
        if line and font.getlength(f"{line} {word}") > ROOM:
            yield line
            line = ""
        line = f"{line} {word}".strip()
    yield line


def _bars(bars: list[tuple[str, int, str]]) -> Image.Image:
    image = Image.new("RGB", (WIDTH, MARGIN + BAR * len(bars)), "white")
    pen, font = ImageDraw.Draw(image), _font(34, bold=True)
    start = MARGIN + min(max(font.getlength(name) for name, _, _ in bars), ROOM * 0.7) + 24
    per_plot = (WIDTH - MARGIN - 100 - start) / max(plots for _, plots, _ in bars)
    for index, (name, plots, colour) in enumerate(bars):
        y, end = MARGIN + BAR * (index + 0.5), start + max(plots * per_plot, 6)
        pen.text((MARGIN, y), name, INK, font, anchor="lm")
        pen.rounded_rectangle((start, y - 22, end, y + 22), 6, colour)
        pen.text((end + 14, y), str(plots), INK, font, anchor="lm")
    return image
