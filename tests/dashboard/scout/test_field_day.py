"""The shipped model, real photos, and for the first test the real server and worker."""

import hashlib

import numpy as np
import onnx
import pytest
from playwright.sync_api import expect

from detection.models import Photo
from paddyvision.detector import Detector
from tests.support import colour_models, needs, world
from tests.support.phones import READY, enlarged, jpeg
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

WORDS = {
    "suspected": "Suspected",
    "other": "Damage, not named",
    "clear": "Nothing seen",
    "unusable": "Unusable",
}


def spread(folder, count, pattern="*.jpg"):
    paths = sorted(needs.shared_data(folder).rglob(pattern))
    return [paths[index * len(paths) // count] for index in range(count)]


def test_a_photo_diagnosed_offline_arrives_once_on_the_right_plot(start_site, phone, scout, plot, neighbour):
    results = ((path, Detector().detect(path)) for path in spread("lesions/images/test", 8))
    path, expected = max(results, key=lambda pair: max(pair[1].scores.values()))
    phone.stand_in(neighbour)
    phone.open(start_site(), scout)

    phone.context.set_offline(True)
    assert phone.page.reload().from_service_worker
    phone.shows("#readiness", READY)
    phone.shows("#plot-name", "Đồng 2")
    phone.take(path.read_bytes())
    phone.shows("#shown-verdict", WORDS[expected.verdict])
    assert bool(phone.page.locator("#shown-boxes rect").count()) == bool(expected.boxes)
    phone.page.reload()
    phone.shows("#unsent-count", "1")
    assert not Photo.objects.exists()

    phone.stand_in(plot)
    phone.context.set_offline(False)
    phone.tab("queue")
    phone.shows("#queue-title", "Nothing is waiting")
    photo = wait_for(lambda: Photo.objects.exclude(verdict="").first())
    assert Photo.objects.count() == 1
    assert (photo.plot, photo.user, photo.source) == (neighbour, scout.user, "scout")
    assert photo.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert photo.verdict in (expected.verdict, Detector().with_second_opinion().detect(path).verdict)


def read_on_phone(phone, files):
    """The phone's own result for each file, by name."""
    phone.page.click("#change-plot")
    phone.page.click("#plot-choices button")
    phone.shows("#plot-source", "Chosen by you")
    phone.choose(
        "#use-gallery", [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files]
    )
    phone.say_taken_today()
    expect(phone.page.locator("#strip button")).to_have_count(len(files))
    wait_for(lambda: all(photo["result"] and photo["state"] == "sent" for photo in phone.stored()))
    results = {photo["name"]: photo["result"] for photo in phone.stored()}
    assert not Photo.objects.exclude(verdict="").exists()  # so none of those answers was the server's
    return results


def test_browser_and_server_agree_on_48_of_50_photos(phone, mast, scout, plot):
    close_ups = spread("lesions/images/test", 20, "closeup_*.jpg")  # its other photos are in canopy/ too
    paths = [*close_ups, *spread("canopy/test", 18), *spread("leaves/test", 12)]
    # The data sets' photos are small. At a camera's size, each side shrinks them in its own way.
    files = [
        (f"{index}.jpg", path.read_bytes() if index % 5 else jpeg(enlarged(path, (1920, 1440))))
        for index, path in enumerate(paths)
    ]
    phone.stand_in(plot)
    phone.open(mast, scout)
    results, small_model = read_on_phone(phone, files), Detector()  # the server adds a second opinion
    pairs = [(results[name], small_model.detect(data)) for name, data in files]

    same = sum(
        (ours["verdict"], set(ours["conditions"])) == (r.verdict, set(r.conditions)) for ours, r in pairs
    )
    gaps = sorted(max(abs(ours["scores"][k] - r.scores[k]) for k in r.scores) for ours, r in pairs)
    print(f"{same} of {len(pairs)} agree; scores differ by {gaps[25]:.4f} (median), {gaps[-1]:.4f} (most)")
    assert len(pairs) == 50
    assert len({result.verdict for _, result in pairs}) > 1
    assert same >= 48


def segmenting_model():
    """Each cell gains 32 mask weights, large enough to pass for scores, and the masks are a second output."""
    model = onnx.load_from_string(colour_models.yolo_model())
    graph = model.graph
    graph.node[-1].input.append("weights")
    graph.output[0].type.tensor_type.shape.dim[1].dim_value += 32
    graph.node.append(onnx.helper.make_node("Identity", ["masks"], ["output1"]))
    graph.output.append(onnx.helper.make_tensor_value_info("output1", onnx.TensorProto.FLOAT, [1, 32, 8, 8]))
    for name, shape in {"weights": (1, 32, 25), "masks": (1, 32, 8, 8)}.items():
        graph.initializer.append(onnx.numpy_helper.from_array(np.ones(shape, np.float32), name))
    onnx.helper.set_model_props(model, {p.key: p.value for p in model.metadata_props} | {"task": "segment"})
    return model.SerializeToString()


@pytest.mark.parametrize("export", [colour_models.yolo_model, segmenting_model])
def test_an_ultralytics_export_draws_the_servers_boxes(phone, mast, scout, plot, export):
    colour_models.activate(scout, export(), {"red": None, "green": "brown_spot", "blue": None})
    sizes = [(480, 270), (300, 400), (256, 256)]
    paths = spread("canopy/test", len(sizes))
    phone.stand_in(plot)
    phone.open(mast, scout)
    files = [(path.name, jpeg(enlarged(path, size))) for path, size in zip(paths, sizes, strict=True)]
    results = read_on_phone(phone, files)
    wait_for(lambda: world.run_jobs("photos.analyse") or not Photo.objects.filter(verdict="").exists())
    pairs = [(results[photo.name], photo) for photo in Photo.objects.for_display()]

    def corners(boxes):
        return sorted(corner for box in boxes for corner in box["box"])

    assert any(photo.boxes for _, photo in pairs)
    for ours, photo in pairs:
        assert (ours["verdict"], ours["conditions"]) == (photo.verdict, photo.conditions)
        assert corners(ours["boxes"]) == pytest.approx(corners(photo.boxes), abs=1.5)
