import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from nicol_bench import coco, people
from nicol_bench.coco import CocoPhoto, Label, ap50, category_names, read_coco
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_perception.people.pose import KEYPOINTS, Pose


def content(file_name="a.png", **label):
    return {
        "images": [{"id": 7, "file_name": file_name, "source": "coco_val2017"}],
        "categories": [{"id": 1, "name": "person"}, {"id": 2, "name": "crème brûlée"}],
        "annotations": [{"image_id": 7, "category_id": 2, "bbox": [1, 2, 30, 40]} | label],
    }


def save(folder, annotations, encoding="utf-8", picture="a.png"):
    (folder / picture).parent.mkdir(exist_ok=True)
    Image.new("RGB", (8, 8)).save(folder / picture)
    text = json.dumps(annotations, ensure_ascii=False)
    (folder / "annotations.json").write_text(text, encoding=encoding)
    return folder


@pytest.mark.parametrize(
    ("encoding", "name", "picture"),
    [
        ("utf-8", "a.png", "a.png"),
        ("utf-8-sig", "a.png", "images/a.png"),
        ("utf-16", "day\\a.png", "day/a.png"),
    ],
)
def test_a_folder_is_read_as_people_save_it(tmp_path, encoding, name, picture):
    photos = read_coco(save(tmp_path, content(name), encoding, picture))
    label = Label("crème brûlée", (1, 2, 31, 42), False, 1200)
    assert photos == [CocoPhoto(tmp_path / picture, (label,), "coco_val2017")]
    assert category_names(photos) == ["crème brûlée"]


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        ([], "`images` is missing"),
        (content() | {"images": [], "annotations": []}, "lists no image"),
        (content() | {"images": content()["images"] * 2}, "same id"),
        (content("../a.png"), "outside the folder"),
        (content("/a.png"), "outside the folder"),
        (content("C:\\a.png"), "outside the folder"),
        (content("b.png"), "neither beside it"),
        (content(image_id=8), "not listed"),
        (content(category_id=[2]), "`category_id`"),
        (content(bbox=[1, 2, 3]), "`bbox` must be"),
        (content(bbox=[1, 2, -3, 4]), "`bbox` must be"),
        (content(bbox=[1, 2, float("nan"), 4]), "must hold numbers"),
        (content(keypoints=[1, 2]), "`keypoints` must be"),
    ],
)
def test_bad_annotations_are_refused(tmp_path, annotations, message):
    with pytest.raises(NicolError, match=message):
        read_coco(save(tmp_path, annotations))


def test_a_missing_broken_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(NicolError, match="not a folder"):
        read_coco(tmp_path / "none")
    with pytest.raises(NicolError, match="holds no annotations"):
        read_coco(tmp_path)
    (tmp_path / "Annotations.JSON").write_text('{"images": [')
    with pytest.raises(NicolError, match="not valid JSON"):
        read_coco(tmp_path)
    monkeypatch.setattr(coco, "MAX_BYTES", 5)
    with pytest.raises(NicolError, match="larger than"):
        read_coco(tmp_path)


def thing(name, left, width=10, crowd=False):
    return Label(name, (left, 0, left + width, 10), crowd, 10 * width)


def seen(name, left, score):
    return SimpleNamespace(name=name, score=score, box=(left, 0, left + 10, 10))


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([], 0),
        ([seen("cup", 0, 0.9), seen("cup", 23, 0.8)], 1),
        ([seen("cup", 0, 0.9), seen("cup", 24, 0.8)], 51 / 101),  # an IoU of 0.43
        ([seen("cup", 0, 0.9), seen("pen", 20, 0.8)], 51 / 101),
        ([seen("cup", 0, 0.9), seen("cup", 1, 0.8), seen("cup", 20, 0.7)], (51 + 50 * 2 / 3) / 101),
        ([seen("cup", 0, 0.5), seen("cup", 20, 0.5), seen("cup", 150, 0.9)], 1),  # in the crowd
    ],
)
def test_average_precision_has_its_known_values(tmp_path, found, expected):
    labels = (thing("cup", 0), thing("cup", 20), thing("cup", 100, 200, crowd=True))
    assert ap50([CocoPhoto(tmp_path, labels)], [found]) == pytest.approx(expected)


def test_categories_weigh_alike_and_photos_share_one_ranking(tmp_path):
    photos = [CocoPhoto(tmp_path, (thing("cup", 0), thing("pen", 20))), CocoPhoto(tmp_path, ())]
    found = [[seen("cup", 0, 0.5), seen("pen", 20, 0.5)], [seen("cup", 0, 0.9)]]
    assert ap50(photos, found) == pytest.approx((0.5 + 1) / 2)


def figure(left):
    return np.c_[np.full(len(KEYPOINTS), left + 20.0), 5.0 * np.arange(len(KEYPOINTS))]


def person(left, height, labelled=True):
    keypoints = np.c_[figure(left), np.full(len(KEYPOINTS), 2)][:17] * labelled
    box = [left, 0, 40, height]
    return {"image_id": 7, "category_id": 1, "bbox": box, "keypoints": keypoints.ravel().tolist()}


def pose(left, points=None):
    points = figure(left) if points is None else points
    return Pose((left, 0, left + 40, 100), 0.9, points, np.ones(len(KEYPOINTS)))


def bench(folder, monkeypatch, annotations, poses):
    model = SimpleNamespace(find=lambda rgb: poses, follow=lambda rgb, last: last)
    monkeypatch.setattr(people, "open_pose_model", lambda settings: model)
    save(folder, content() | {"annotations": annotations})
    return people.bench_people(load_profile(), folder)


def test_the_people_bench_counts_found_missed_and_false_people(tmp_path, monkeypatch):
    labels = [person(0, 90), person(200, 100), person(400, 100, labelled=False)]
    poses = [pose(200), pose(201), pose(400), pose(600)]  # right, twice, unlabelled, nobody
    result = bench(tmp_path, monkeypatch, labels, poses)
    everyone = {"people": 2, "found": 1, "oks": 0.5, "pck": 0.5, "oks_found": 1, "pck_found": 1}
    assert result.figures["all"] == result.figures["all_val2017"] == everyone
    assert result.figures["most_prominent"]["oks"] == 1
    assert result.figures["false_people"] == 2
    assert json.dumps([result.figures, result.trials]) and not result.targets


def test_the_people_bench_scores_each_keypoint_as_coco_does(tmp_path, monkeypatch):
    points = figure(0)
    points[KEYPOINTS.index("left_hip"), 0] += 2 * 0.107 * np.sqrt(40 * 100)  # one deviation
    figures = bench(tmp_path, monkeypatch, [person(0, 100)], [pose(0, points)]).figures
    assert figures["all"]["oks"] == round((16 + np.exp(-0.5)) / 17, 3)
    assert figures["all"]["pck"] == round(16 / 17, 3)
    assert figures["all_upper_body"]["oks"] == 1


def test_the_people_bench_needs_cocos_keypoints_but_no_find(tmp_path, monkeypatch):
    figures = bench(tmp_path, monkeypatch, [person(0, 100)], []).figures
    assert figures["all"] == {"people": 1, "found": 0, "oks": 0, "pck": 0}
    with pytest.raises(NicolError, match="Nobody"):
        bench(tmp_path, monkeypatch, [person(0, 100, labelled=False)], [])
    with pytest.raises(NicolError, match="17 keypoints"):
        bench(tmp_path, monkeypatch, [person(0, 100) | {"keypoints": [1, 1, 2]}], [])
