from itertools import combinations

from PIL import Image, ImageEnhance

from paddyrules.sightings import SAME_SCENE_BITS
from paddyvision.scenes import fingerprint
from tests.support import needs


def distance(first, second):
    return (int(first, 16) ^ int(second, 16)).bit_count()


def fields():
    paths = sorted(needs.shared_data("canopy/val").glob("*/*.jpg"))[::9]
    return [Image.open(path).convert("RGB") for path in paths]


def next_day(image):
    """In duller light, at another size, from a pole that has leant by 1% of the view."""
    shifted = image.crop((image.width // 100, image.height // 100, *image.size))
    return ImageEnhance.Brightness(shifted).enhance(0.6).resize((image.width * 3, image.height * 3))


def test_one_view_stays_one_scene():
    distances = [distance(fingerprint(image), fingerprint(next_day(image))) for image in fields()]
    assert max(distances) <= SAME_SCENE_BITS


def test_different_views_of_rice_are_different_scenes():
    pairs = list(combinations(map(fingerprint, fields()), 2))
    assert sum(distance(*pair) <= SAME_SCENE_BITS for pair in pairs) < len(pairs) / 100
