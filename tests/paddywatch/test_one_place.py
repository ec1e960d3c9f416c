"""A condition, a way to send and a language each live in one place."""

import json
import random
import re
from datetime import timedelta

import onnx
import pytest
from django.utils import timezone
from PIL import Image, ImageOps

from alerts.channels import CHANNELS
from alerts.models.outbreaks import Outbreak
from paddyrules.catalogue import CATALOGUE
from paddyrules.catalogue.entries import read_entry
from paddyrules.languages import LANGUAGES, SOURCE_LANGUAGE
from tests.alerts.channels.test_registry import Pigeon
from tests.support import colour_models, world
from tests.support.needs import ROOT
from tests.support.outbox import PHONE, send
from tests.support.outbreaks import decide, farmer_of
from tests.support.phones import jpeg
from tests.support.photos import put_photo
from tests.support.surveys import count

ENTRY = """
colour = "#123456"
[words.en]
name = "purple wilt"
sms = "Check for purple stems"
check = "Split a stem and look for purple threads."
[[counts]]
unit = "percent"
what.en = "stems"
how.en = "Split ten stems."
thresholds = { seedling = 4, tillering = 4, booting = 4, flowering = 4, ripening = 4 }
"""


def model_that_sees(condition):
    """Red is this condition. The file lists it, as any model's file lists what it can see."""
    model = onnx.load_from_string(colour_models.paddy_model("leaf_blast"))
    settings = json.loads(model.metadata_props[0].value)
    settings["conditions"] = list(settings["box_thresholds"])
    model.metadata_props[0].value = json.dumps(settings).replace("leaf_blast", condition)
    return model.SerializeToString()


def red_scene(seed):
    """Each seed has its own grain, or they would be one view in the wind."""
    grid = [(8, 6), (48, 1), (1, 48)][seed]
    shades = Image.frombytes("L", grid, random.Random(seed).randbytes(48)).resize((320, 240))
    return jpeg(ImageOps.colorize(shades, (200, 40, 10), (255, 90, 30)))


def test_a_made_up_condition_goes_from_a_photo_to_a_text_by_a_made_up_channel(
    clock, coop, plot, node, manager, client, monkeypatch, tmp_path
):
    (tmp_path / "purple_wilt.toml").write_text(ENTRY)
    monkeypatch.setitem(CATALOGUE, "purple_wilt", read_entry(tmp_path / "purple_wilt.toml"))
    monkeypatch.setitem(CHANNELS, "pigeon", pigeon := Pigeon())
    colour_models.activate(manager, model_that_sees("purple_wilt"))
    farmer_of(plot)

    for day in range(3):
        photo = red_scene(day)
        assert put_photo(client, node, photo, timezone.now() - timedelta(days=day)).status_code < 300
    world.run_jobs()
    decide(manager, Outbreak.objects.get(condition="purple_wilt"), "warn")
    send()

    [text] = [parcel.body for parcel in pigeon.parcels if parcel.to == PHONE]
    assert "purple wilt found on plot A1. Check for purple stems." in text
    assert count(manager, plot, 5, "purple_wilt").level == "medium"
    office = world.logged_in(manager)
    pages = [
        f"plots/{plot.pk}",
        "guide/purple_wilt",
        "photos",
        "review",
        "outbreaks",
        "trends",
        "district",
        "map",
    ]
    assert [page for page in pages if "Purple wilt" not in office.get(f"/c/dong-tam/{page}/").text] == []


@pytest.fixture(scope="module")
def source():
    folders = [
        path.parent for path in ROOT.glob("*/__init__.py") if path.parent.name not in ("tests", "benchmarks")
    ]
    files = {
        path.relative_to(ROOT).as_posix(): path.read_text()
        for folder in (*folders, ROOT / "templates", ROOT / "static")
        for path in folder.rglob("*")
        if path.suffix in (".py", ".html", ".js", ".css") and not {"migrations", "vendor"} & set(path.parts)
    }
    assert len(files) > 300
    return files


def naming(source, pattern, home):
    return [name for name, text in source.items() if not name.startswith(home) and re.search(pattern, text)]


def test_outside_the_catalogue_at_most_four_source_files_name_a_condition(source):
    found = {
        key: naming(source, rf"(?i)(?<![a-z]){key}(?![a-z])", "paddyrules/catalogue/") for key in CATALOGUE
    }
    assert {key: files for key, files in found.items() if len(files) > 4} == {}
    assert any(found.values())


def test_outside_its_pack_at_most_four_source_files_name_a_language(source):
    for code in LANGUAGES:
        assert len(files := naming(source, rf"""["']{code}["']""", "paddyrules/languages/")) <= 4, files
    assert naming(source, f'"{SOURCE_LANGUAGE}"', "nowhere")
