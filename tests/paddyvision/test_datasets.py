import json

import pytest
from PIL import Image

from paddyvision.commands.dataset import command
from paddyvision.datasets import DatasetError, Example, read_for_training, read_split, repeats, with_scenes
from paddyvision.decoding import decode
from tests.support.imports import checked


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, newline="")
    return root


def labelled(root, text):
    names = "names: [leaf scald, Brown Spot, healthy]"
    return write(root, {"data.yaml": names, "valid/images/a.b.JPG": "", "valid/labels/a.b.txt": text})


@pytest.mark.parametrize(
    "text",
    [
        "1 0.5 0.25 0.5 0.25",
        "\ufeff1\t0.5  0.25 0.5 2.5e-1 \r\n\r\n",
        "1 0.25 0.125 0.75 0.25 0.5 0.375\n",
        "2 0.5 0.5 1 1\n1.0 0.5 0.25 0.5 0.25\n",
    ],
    ids=["box", "windows", "polygon", "beside a healthy leaf"],
)
def test_boxes_and_polygons_are_read_by_class_name(tmp_path, text):
    [example] = read_split(labelled(tmp_path, text), "val")
    assert example.labels == {"brown_spot"}
    assert example.boxes == ((1, 0.25, 0.125, 0.75, 0.375),)


def test_a_box_of_another_disease_makes_the_photo_other_damage(tmp_path):
    [example] = read_split(labelled(tmp_path, "0 0.5 0.5 0.2 0.2"), "val")
    assert (example.labels, example.boxes) == ({"other"}, ())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("7 0.5 0.5 0.1 0.1", "class 7"),
        ("1 120 80 30 30", "from 0 to 1"),
        ("1 nan 0.5 0.1 0.1", "from 0 to 1"),
        ("1 0,5 0,5 0,1 0,1", "only numbers"),
        ("1 0.5 0.5 0.1", "width and height"),
        ("1 0.5 0.5 0 0.1", "no area"),
    ],
)
def test_a_bad_label_names_its_file_and_line(tmp_path, line, cause):
    with pytest.raises(DatasetError, match=rf"a\.b\.txt, line 3: .*{cause}"):
        read_split(labelled(tmp_path, f"1 0.5 0.5 0.1 0.1\n\n{line}\n"), "val")


def test_photos_without_a_labels_folder_are_not_taken_for_healthy(tmp_path):
    with pytest.raises(DatasetError, match="missing"):
        read_split(write(tmp_path, {"data.yaml": "names: [blast]", "images/train/a.jpg": ""}), "train")


def test_class_folders_label_whole_photos_and_can_sit_beside_boxes(tmp_path):
    names = (
        "leaf_blast+brown_spot/a.jpg",
        "Healthy/b.png",
        "leaf_scald/c.jpg",
        "leaf_scald/._c.jpg",
        "leaf_scald/Thumbs.db",
    )
    write(labelled(tmp_path, ""), {f"valid/{name}": "" for name in names})
    assert {e.path.name: (set(e.labels), e.boxes) for e in read_split(tmp_path, "val")} == {
        "a.b.JPG": (set(), ()),
        "a.jpg": ({"leaf_blast", "brown_spot"}, None),
        "b.png": (set(), None),
        "c.jpg": ({"other"}, None),
    }


def test_a_set_without_splits_is_divided_with_copies_on_one_side(tmp_path):
    write(tmp_path, {f"blast/{number}{copy}.jpg": str(number) for number in range(70) for copy in "ab"})
    train, val = read_for_training(tmp_path)
    assert len(train) + len(val) == 140
    assert 6 <= len(val) <= 40
    assert repeats(train, val) == []


def test_a_photo_in_two_splits_is_found_by_its_bytes_or_its_roboflow_name(tmp_path):
    train = {"a.jpg": "same", "leaf_jpg.rf.01.jpg": "turned", "1.jpg": "one"}
    val = {"b.jpg": "same", "leaf_jpg.rf.02.jpg": "flipped", "1.jpg": "another"}
    write(tmp_path / "train" / "blast", train)
    write(tmp_path / "val" / "blast", val)
    pairs = [(one.name, other.name) for one, other in repeats(*read_for_training(tmp_path))]
    assert pairs == [("a.jpg", "b.jpg"), ("leaf_jpg.rf.01.jpg", "leaf_jpg.rf.02.jpg")]


@pytest.mark.parametrize(
    "text",
    [
        "file,scene\nhealthy/a.jpg,p1\n",
        '\ufeffMy scenes\r\n"Scene";"File";By\r\n\r\np1; healthy\\a.jpg;Lê\r\n',
    ],
)
def test_a_table_of_scenes_is_read_as_a_spreadsheet_saves_it(tmp_path, text):
    (tmp_path / "scenes.csv").write_bytes(text.encode())
    photos = [Example(tmp_path / "healthy" / name, frozenset()) for name in ("a.jpg", "b.jpg")]
    assert [example.scene for example in with_scenes(photos, tmp_path / "scenes.csv")] == ["p1", None]


@pytest.mark.parametrize(("text", "cause"), [("", "the columns"), ("file,scene\nother.jpg,p1", "names none")])
def test_a_table_of_scenes_that_would_do_nothing_is_refused(tmp_path, text, cause):
    (tmp_path / "scenes.csv").write_text(text)
    with pytest.raises(DatasetError, match=cause):
        with_scenes([Example(tmp_path / "a.jpg", frozenset())], tmp_path / "scenes.csv")


def check(root, files):
    return checked(command, write(root, files))


@pytest.mark.parametrize(
    ("label", "names"),
    [
        (
            "leaf_blast",
            [
                "Đạo ôn",
                "Bệnh đạo ôn lá",
                "Leaf_blast_Disease",
                "01_RiceBlast",
                "blastimages",
                "Đạo ôn (Blast)",
            ],
        ),
        (
            "healthy",
            ["Lá khỏe", "khoẻ mạnh", "Healthy_Leaves", "Rice___healthy", "Không bệnh", "Không sâu bệnh"],
        ),
        ("stem_borer", ["white_stem_borer", "yellow_stem_borer", "Sâu đục thân"]),
        ("neck_blast", ["Neck_Blast_Disease"]),
        ("other", ["narrow_brown_spot", "leaf_scald", "bacterial_panicle_blight"]),
    ],
)
def test_a_class_is_known_by_its_name_in_either_language_and_with_words_around_it(tmp_path, label, names):
    report = check(tmp_path, {f"{name}/a.jpg": "" for name in names})
    assert (report["photos"], report["problems"]) == ({label: len(names)}, [])


@pytest.mark.parametrize("name", ["Lớp 3", "not_healthy", "blast_free"])
def test_a_name_that_means_nothing_is_reported(tmp_path, caplog, name):
    (problem,) = check(tmp_path, {f"train/{name}/a.jpg": ""})["problems"]
    assert f"“{name}” is not known" in problem
    read_split(tmp_path, "train")
    assert problem in caplog.text


def test_a_problem_that_the_models_do_not_name_is_learnt_as_other_damage_and_said_to_be(tmp_path):
    report = check(tmp_path, {"rats/a.jpg": "", "downy_mildew/b.jpg": ""})
    assert report["notes"] == [
        "These count as other damage, which the models do not name: downy_mildew, rats."
    ]
    assert {example.labels for example in read_split(tmp_path, "")} == {frozenset(["other"])}


def test_splits_are_found_under_any_of_their_names_and_at_any_depth(tmp_path):
    names = (
        "Rice set/Train/Blast/day 1/a.jpg",
        "Blast/training_set/b.jpg",
        "Validation/Blast/c.jpg",
        "TEST2017/blast/d.jpg",
    )
    write(tmp_path, dict.fromkeys(names, ""))
    splits = [read_split(tmp_path, split) for split in ("train", "val", "test")]
    assert [sorted(example.path.stem for example in split) for split in splits] == [["a", "b"], ["c"], ["d"]]
    assert {example.labels for split in splits for example in split} == {frozenset(["leaf_blast"])}


def test_other_kinds_of_picture_are_decoded_or_named(tmp_path):
    (tmp_path / "blast").mkdir()
    for name, kind in {"a.jfif": "JPEG", "b.BMP": "BMP", "c.avif": "AVIF", "d.tif": "TIFF"}.items():
        Image.new("RGB", (32, 16), "green").save(tmp_path / "blast" / name, kind)
    assert [decode(example.path, 32).size for example in read_split(tmp_path, "")] == [(32, 16)] * 3
    assert "d.tif" in check(tmp_path, {})["problems"][0]


BOXED = {"data.yaml": "names: [blast]", "images/train/Leaf 1.jpg": "", "images/train/clean.jpg": ""}


@pytest.mark.parametrize("name", ["Leaf 1.jpg.txt", "leaf_1.TXT", "Leaf 1_jpg.rf.0a1b.txt"])
def test_a_label_file_that_is_nearly_named_as_its_photo_is_used(tmp_path, name):
    report = check(tmp_path, BOXED | {f"labels/train/{name}": "0 0.5 0.5 0.2 0.2"})
    assert (report["photos"], report["problems"]) == ({"healthy": 1, "leaf_blast": 1}, [])


@pytest.mark.parametrize("name", ["first.txt", "Leaf 1.xml"])
def test_labels_that_match_no_photo_never_leave_diseased_photos_healthy(tmp_path, name):
    report = check(tmp_path, BOXED | {f"labels/train/{name}": "0 0.5 0.5 0.2 0.2"})
    assert (report["photos"], "would count as healthy" in report["problems"][0]) == ({}, True)
    with pytest.raises(DatasetError, match="would count as healthy"):
        read_split(tmp_path, "train")


@pytest.mark.parametrize(
    ("file", "folder"),
    [("valid/_annotations.coco.json", "valid"), ("annotations/instances_val.json", "images")],
)
def test_coco_gives_the_same_boxes_as_yolo(tmp_path, file, folder):
    coco = {
        "categories": [{"id": 0, "name": "rice-leaves"}, {"id": 5, "name": "Brown Spot"}],
        "images": [{"id": n, "file_name": f"{n}.jpg", "width": 200, "height": 80} for n in (1, 2, 3)],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 5, "bbox": [50, 10, 100, 20]}],
    }
    report = check(tmp_path, {file: json.dumps(coco), **{f"{folder}/{n}.jpg": "" for n in (1, 2, 4)}})
    assert [example.boxes for example in read_split(tmp_path, "val")] == [
        ((1, 0.25, 0.125, 0.75, 0.375),),
        (),
    ]
    assert report["photos"] == {"brown_spot": 1, "healthy": 1}
    assert [
        name in problem for name, problem in zip(("3.jpg", "4.jpg"), report["problems"], strict=True)
    ] == [True] * 2
