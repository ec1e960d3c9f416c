import io
import json

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageOps

from paddyrules.verdicts import Verdict
from paddyvision.boxes import overlaps
from paddyvision.decoding import Picture
from paddyvision.detector import Detector
from paddyvision.results import Result
from paddyvision.sketches import DRAWN, sketch, sketch_jpeg, sketch_with_lesions


@pytest.fixture(scope="module")
def detector():
    return Detector()


def picture(image):
    return Picture(image, image.size)


def best_overlap(result, lesions):
    return overlaps(np.array(result.boxes[0].box), np.array(lesions)).max()


def test_boxes_lie_on_the_lesions_in_pixels_of_the_upright_original(detector):
    image, lesions = sketch_with_lesions("leaf_blast", 3)
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    image.resize((1920, 1440)).transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif)
    result = detector.detect(file.getvalue())
    assert result.size == (1920, 1440)
    assert best_overlap(result, np.array(lesions) * 4) > 0.5


@pytest.mark.parametrize("condition", [*DRAWN, None])
def test_enlarging_a_photo_keeps_its_verdict(detector, condition):
    small = sketch(condition, 5).resize((256, 192))
    first, second = (detector.detect(picture(image)) for image in (small, small.resize((1920, 1440))))
    assert first.conditions == second.conditions == ((condition,) if condition else ())


def test_min_confidence_changes_the_boxes_and_not_the_verdict(detector):
    photo = sketch_jpeg("brown_spot", 1)
    results = [detector.detect(photo, floor) for floor in (1, None, 0.001)]
    assert {result.conditions for result in results} == {("brown_spot",)}
    assert 0 == len(results[0].boxes) < len(results[1].boxes) < len(results[2].boxes)


def page_of_text():
    page = Image.new("RGB", (480, 360), "white")
    ImageDraw.Draw(page).text((20, 20), "Minutes of the cooperative's meeting\n" * 12, "black", font_size=24)
    return page


@pytest.mark.parametrize(
    ("reason", "spoil"),
    [
        ("dark", lambda image: image.point(lambda level: level // 8)),
        ("blurred", lambda image: image.filter(ImageFilter.GaussianBlur(9))),
        ("blank", lambda image: Image.new("RGB", image.size, (70, 150, 50))),
        ("blank", lambda image: image.resize((1, 1))),
        ("not_crop", lambda image: page_of_text()),
    ],
)
def test_a_photo_that_shows_nothing_is_unusable_and_says_why(detector, reason, spoil):
    result = detector.detect(picture(spoil(sketch("bacterial_blight", 0))))
    assert (result.verdict, result.reason) == (Verdict.UNUSABLE, reason)
    assert result.conditions == result.boxes == ()


@pytest.mark.parametrize("size", [(4000, 3), (3, 4000), (641, 1921)])
def test_any_shape_of_photo_gets_a_verdict_in_tiles(detector, size):
    assert detector.detect(picture(sketch(None, 0).resize(size)), tiled=True).size == size


def test_tiles_place_a_spot_that_is_too_small_for_the_whole_view(detector):
    wide = sketch(None, 2).resize((1920, 1080))
    leaf, lesions = sketch_with_lesions("brown_spot", 2)
    wide.paste(leaf.resize((320, 240)), (1400, 700))
    spots = np.array(lesions) * 2 / 3 + (1400, 700, 1400, 700)

    def found(tiled):
        boxes = detector.detect(picture(wide), 0.1, tiled).boxes
        return sum(overlaps(np.array(box.box), spots).max() > 0.4 for box in boxes)

    assert found(tiled=True) > found(tiled=False)


def test_a_result_survives_json(detector):
    result = detector.detect(sketch_jpeg("leaf_blast", 0))
    assert Result.from_json(json.loads(json.dumps(result.as_json()))) == result


@pytest.mark.parametrize(
    "change",
    [
        {"verdict": "fine"},
        {"verdict": "clear"},
        {"conditions": ["rust"]},
        {"boxes": [{"condition": "leaf_blast", "confidence": float("nan"), "box": [0, 0, 1, 1]}]},
        {"boxes": [{"condition": "leaf_blast", "confidence": 0.5, "box": [9, 0, 1, 1]}]},
        {"scores": {}},
        {"size": None},
        {"scene": "x"},
    ],
)
def test_a_malformed_result_is_refused(detector, change):
    with pytest.raises(ValueError, match="Not a detector result"):
        Result.from_json(detector.detect(sketch_jpeg("leaf_blast", 0)).as_json() | change)


def test_the_final_boxes_of_a_mirrored_photo_are_the_same_boxes_mirrored():
    photo, both = sketch("leaf_blast", 3), Detector().with_second_opinion()
    one, other = (
        both.detect(Picture(image, image.size), 0.2).boxes[0] for image in (photo, ImageOps.mirror(photo))
    )
    x0, y0, x1, y1 = other.box
    assert one.box == pytest.approx((photo.width - x1, y0, photo.width - x0, y1), abs=1)
    assert one.confidence == pytest.approx(other.confidence, abs=0.01)
