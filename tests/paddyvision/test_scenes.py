from itertools import combinations
from statistics import fmean

from PIL import Image, ImageEnhance

from benchmarks.season.scenes import swayed
from paddyrules.sightings import SAME_SCENE_BITS, same_texture
from paddyvision.scenes import fingerprint, texture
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


def test_the_texture_outlasts_a_wind_that_the_fingerprint_does_not_and_still_tells_views_apart():
    paths = sorted(needs.shared_data("canopy/val").glob("*/*.jpg"))[::9]
    gusts = [(swayed(path, 0), swayed(path, 1)) for path in paths]
    assert fmean(distance(*map(fingerprint, pair)) <= SAME_SCENE_BITS for pair in gusts) < 0.5
    textures = [tuple(map(texture, pair)) for pair in gusts]
    assert fmean(same_texture(*pair) for pair in textures) > 0.9
    assert fmean(same_texture(*pair) for pair in combinations((first for first, _ in textures), 2)) < 0.1
