import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from paddyvision.decoding import MAX_BYTES, PhotoError, decode, inspect

pytestmark = pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning", "ignore:Corrupt EXIF")

FORMATS = ["JPEG", "PNG", "WEBP", "HEIF"]


def flag(size=(240, 160)):
    """Green, with a red top left quarter that shows which way up it is."""
    image = Image.new("RGB", size, (40, 160, 40))
    image.paste((220, 30, 30), (0, 0, size[0] // 2, size[1] // 2))
    return image


def saved(image, format="JPEG", **options):
    file = io.BytesIO()
    if format == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def assert_shows_the_flag(picture):
    assert (picture.image.mode, picture.size) == ("RGB", (240, 160))
    expected = np.asarray(flag(picture.image.size), dtype=float)
    assert np.abs(np.asarray(picture.image) - expected).mean() < 6


def cause(read, data):
    with pytest.raises(PhotoError) as raised:
        decode(data, 64) if read == "decode" else inspect(data)
    return raised.value.cause


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_pixels(format):
    data = saved(flag(), format)
    assert_shows_the_flag(decode(data, 640))
    assert inspect(data).extension == {"JPEG": "jpg", "HEIF": "heic"}.get(format, format.lower())


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("orientation", "degrees"), [(3, 180), (6, 90), (8, 270)])
def test_a_photo_from_a_turned_camera_is_upright(format, orientation, degrees):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(flag().rotate(degrees, expand=True), format, exif=exif.tobytes())
    assert_shows_the_flag(decode(data, 120))


@pytest.mark.parametrize("longest", [60, 640])
@pytest.mark.parametrize(
    ("mode", "format"), [("CMYK", "JPEG"), ("P", "PNG"), ("RGBA", "PNG"), ("RGBA", "WEBP")]
)
def test_other_colour_modes_keep_their_colours(mode, format, longest):
    image = flag().quantize(4) if mode == "P" else flag().convert(mode)
    assert_shows_the_flag(decode(saved(image, format), longest))


@pytest.mark.parametrize(
    ("image", "grey"),
    [
        (Image.new("L", (64, 64), 100), 100),
        (Image.new("I;16", (64, 64), 100 * 257), 100),
        (Image.new("RGBA", (64, 64), (0, 0, 0, 0)), 255),
        (Image.new("LA", (64, 64), (0, 0)), 255),
    ],
)
def test_grey_stays_grey_and_transparent_is_white(image, grey):
    assert decode(saved(image, "PNG"), 16).image.getpixel((5, 5)) == (grey, grey, grey)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920), (1279, 40), (2600, 3)])
def test_a_large_photo_is_reduced_but_never_below_what_was_asked(format, size):
    picture = decode(saved(flag(size), format), 640)
    assert picture.size == size
    assert 640 <= max(picture.image.size) < 1280


def test_damaged_metadata_and_trailing_bytes_do_not_spoil_a_photo():
    data = saved(flag(), exif=b"Exif\0\0II*\0\xff\xff\xff\xff") + b"a motion photo's video"
    assert inspect(data).extension == "jpg"
    assert_shows_the_flag(decode(data, 640))


@pytest.mark.parametrize("read", ["decode", "inspect"])
class TestRefusals:
    @pytest.mark.parametrize("format", FORMATS)
    @pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
    def test_a_truncated_file(self, read, format, share):
        data = saved(Image.effect_noise((128, 128), 60).convert("RGB"), format)
        assert cause(read, data[: int(len(data) * share)]) == "truncated"

    def test_a_truncated_jpeg_whose_thumbnail_is_whole(self, read):
        data = saved(Image.effect_noise((256, 256), 60), exif=b"Exif\0\0" + saved(flag((16, 16))))
        assert cause(read, data[: len(data) // 2]) == "truncated"

    def test_a_progressive_jpeg_without_its_end(self, read):
        assert cause(read, saved(flag(), progressive=True)[:-2]) == "truncated"

    def test_what_is_not_a_photo(self, read, tmp_path):
        assert cause(read, b"") == "empty"
        assert cause(read, b"<html>Sign in to the hotspot</html>") == "not_an_image"
        assert cause(read, saved(flag(), "GIF")) == "not_an_image"
        assert cause(read, tmp_path / "gone.jpg") == "unreadable"

    def test_a_file_over_30_megabytes(self, read):
        assert cause(read, saved(flag()).ljust(MAX_BYTES + 1, b"\0")) == "too_large"

    @pytest.mark.parametrize("side", [11_000, 60_000])
    def test_a_jpeg_over_120_megapixels(self, read, side):
        data = saved(flag()).replace(struct.pack(">HH", 160, 240), struct.pack(">HH", side, side), 1)
        assert cause(read, data) == "too_many_pixels"

    def test_a_png_over_50_megapixels(self, read):
        data = saved(flag(), "PNG")
        header = b"IHDR" + struct.pack(">II", 8000, 6500) + data[24:29]
        data = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
        assert cause(read, data) == "too_many_pixels"


@pytest.mark.parametrize("options", [{}, {"lossless": True}, {"exif": b"II*\0"}])
def test_a_webp_is_refused_by_its_header(options):
    data = saved(Image.new("L", (5200, 5000)), "WEBP", method=0, quality=0, **options)
    assert cause("inspect", data) == "too_many_pixels"


def test_a_progressive_jpeg_that_needs_too_much_memory_is_refused_by_its_header():
    data = saved(flag().convert("CMYK"), progressive=True)
    data = data.replace(struct.pack(">HH", 160, 240), struct.pack(">HH", 7000, 7000), 1)
    assert cause("inspect", data) == "too_many_pixels"


def test_a_picture_whose_rows_alone_would_fill_memory_is_refused():
    data = saved(flag(), "PNG")
    header = b"IHDR" + struct.pack(">II", 1, 45_000_000) + data[24:29]
    assert (
        cause("decode", data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
        == "too_many_pixels"
    )


def test_a_108_megapixel_jpeg_is_read():
    picture = decode(saved(Image.new("L", (12_000, 9_000), 90)), 640)
    assert (picture.size, picture.image.size) == ((12_000, 9_000), (750, 563))


SAMPLES = [saved(flag((48, 32)), format) for format in FORMATS]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 10_000), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_pixels_or_a_cause(data, position, noise):
    position %= len(data)
    data = data[:position] + noise + data[position + len(noise) :]
    try:
        inspect(data)
        outcome = decode(data, 32).image.mode
    except PhotoError as error:
        outcome = error.cause
    assert outcome in {"RGB", "truncated", "not_an_image", "too_many_pixels"}


def test_a_cameras_jpeg_gives_its_exif_and_is_refused_wherever_it_is_cut():
    tags, file = Image.Exif(), io.BytesIO()
    tags[0x010E] = b"an end marker, as in a thumbnail: \xff\xd9"
    Image.effect_noise((64, 48), 60).convert("RGB").save(file, "JPEG", exif=tags)
    data = file.getvalue()
    assert inspect(data).exif == Image.open(file).info["exif"]
    for length in (100, data.index(b"\xff\xda") + 5, data.index(b"\xff\xda") + 40, len(data) // 2):
        assert cause("inspect", data[:length]) == "truncated"
