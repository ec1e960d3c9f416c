import io
import struct
import zlib
from datetime import UTC, datetime

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from detection.intake.exif import read_capture


def exif(written):
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = written
    return tags.tobytes()


def picture(kind, **options):
    file = io.BytesIO()
    Image.new("RGB", (16, 16), "green").save(file, kind, **options)
    return file.getvalue()


def after_the_pixels(tags):
    chunk = b"eXIf" + tags.removeprefix(b"Exif\0\0")
    data = picture("PNG")
    return (
        data[:-12]
        + struct.pack(">I", len(chunk) - 4)
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + data[-12:]
    )


def as_text(tags):
    info = PngImagePlugin.PngInfo()
    info.add_text("Raw profile type exif", f"\nexif\n{len(tags)}\n{tags.hex()}\n", zip=True)
    return picture("PNG", pnginfo=info)


@pytest.mark.parametrize("write", [lambda tags: picture("PNG", exif=tags), after_the_pixels, as_text])
def test_a_png_gives_its_time_wherever_it_keeps_its_exif(write):
    taken_at = read_capture(write(exif("2026:03:14 08:15:00")), UTC).taken_at
    assert taken_at == datetime(2026, 3, 14, 8, 15, tzinfo=UTC)


def test_hour_24_is_the_first_hour_of_the_day_that_is_written():
    taken_at = read_capture(picture("JPEG", exif=exif("2026:03:14 24:15:00")), UTC).taken_at
    assert taken_at == datetime(2026, 3, 14, 0, 15, tzinfo=UTC)
