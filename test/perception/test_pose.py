import dataclasses
import os
import zipfile

import numpy as np
import pytest
from fakes import CASES
from PIL import Image

from nicol_core.body import ARMS, HEAD, Trajectory
from nicol_core.errors import NicolError
from nicol_core.models import DownloadError
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.settings.perception import PeopleSettings
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.world import World
from nicol_perception.people.backends import fetch_pose_model, open_pose_model
from nicol_perception.people.blazepose_networks import Square
from nicol_perception.people.blazepose_weights import FACES, LANDMARKS, PEOPLE
from nicol_perception.people.pose import KEYPOINTS, Pose

DEFAULT = PeopleSettings()
PHOTO = Image.open(CASES / "astronaut.jpg").convert("RGB")
FACE = {"nose": (167, 96), "left_eye": (184, 77), "right_eye": (152, 76)}  # model-labelled


@pytest.fixture(scope="module")
def model():
    return open_pose_model(DEFAULT)


def room(*places, size=(640, 480)):
    """The photo at each left, top and scale."""
    picture = Image.new("RGB", size, (150, 145, 140))
    for left, top, scale in places:
        picture.paste(PHOTO.resize([round(scale * side) for side in PHOTO.size]), (left, top))
    return np.asarray(picture)


def at(pose, name):
    return pose.points[KEYPOINTS.index(name)]


def assert_face(pose, left, top, scale):
    for name, point in FACE.items():
        assert np.linalg.norm((at(pose, name) - (left, top)) / scale - point) < 15, name


@pytest.mark.parametrize("use", [fetch_pose_model, open_pose_model])
def test_a_bad_model_is_refused(use):
    with pytest.raises(NicolError, match="empty or a folder"):
        use(dataclasses.replace(DEFAULT, model="heavy"))


def test_a_damaged_network_is_named(tmp_path):
    for name in (PEOPLE, FACES, LANDMARKS):
        (tmp_path / name).write_text("no network")
    with pytest.raises(NicolError, match=f"Cannot load .*{PEOPLE}"):
        open_pose_model(dataclasses.replace(DEFAULT, model=str(tmp_path)))


@pytest.mark.slow
def test_a_missing_or_altered_wheel_is_refused_and_not_kept(tmp_path, monkeypatch):
    for name, value in {
        "NICOL_CACHE": tmp_path / "cache",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": tmp_path,
    }.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(DownloadError, match="No matching distribution"):
        fetch_pose_model(DEFAULT)
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.14-py3-none-any.whl", "w") as wheel:
        about = "mediapipe-0.10.14.dist-info"
        wheel.writestr(
            f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.14"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0")
        wheel.writestr(f"mediapipe/modules/pose_detection/{PEOPLE}", "something else")
    with pytest.raises(DownloadError, match="damaged"):
        fetch_pose_model(DEFAULT)
    assert not [p for p in (tmp_path / "cache").rglob("*") if p.suffix in (".whl", ".tflite")]


@pytest.mark.parametrize("side", [60, 90 + 50j, 300 - 200j])
def test_a_point_of_a_cut_maps_back_to_its_place(side):
    rgb = np.zeros((301, 403, 3), np.uint8)
    rgb[140:160, 210:230] = 255
    square = Square(210 + 160j, side)
    light = square.cut(Image.fromarray(rgb), 64)[..., 0]
    middles = (np.arange(64) + 0.5) / 64
    shares = np.array([light.sum(0) @ middles, light.sum(1) @ middles]) / light.sum()
    assert square.place(shares) == pytest.approx(220 + 150j, abs=0.5)


@pytest.mark.models
@pytest.mark.parametrize(
    ("place", "size"),
    [
        ((130, 96, 1), (640, 480)),
        ((-50, 0, 2.2), (640, 480)),
        ((420, 10, 0.35), (640, 480)),
        ((0, 250, 1), (360, 640)),
        ((2200, 700, 3), (3840, 2160)),
    ],
    ids=["seated", "close-up", "as the eye sees", "upright", "4K"],
)
def test_an_upper_body_is_found_at_any_size(model, place, size):
    (pose,) = model.find(room(place, size=size))
    assert_face(pose, *place)
    assert at(pose, "right_shoulder")[0] < at(pose, "neck")[0] < at(pose, "left_shoulder")[0]
    confidence = dict(zip(KEYPOINTS, pose.confidences, strict=True))
    assert confidence["nose"] > 0.5 and confidence["head_top"] == 0
    assert not pose.confidences[pose.points[:, 1] > size[1]].any()
    assert -0.6 < pose.depths[0] < pose.depths[KEYPOINTS.index("left_ear")]
    left, top, right, bottom = pose.box
    assert 0 <= left < at(pose, "nose")[0] < right <= size[0]
    assert 0 <= top < at(pose, "nose")[1] < bottom <= size[1]


@pytest.mark.models
def test_several_people_are_found_and_each_is_followed(model):
    places = [(0, 150, 0.8), (340, 200, 0.6), (620, 120, 0.8)]
    poses = sorted(model.find(room(*places, size=(960, 540))), key=lambda pose: pose.box)
    for step in range(1, 9):
        moved = [(left + 8 * step, top - 5 * step, scale) for left, top, scale in places]
        poses = [model.follow(room(*moved, size=(960, 540)), pose) for pose in poses]
        for pose, place in zip(poses, moved, strict=True):
            assert_face(pose, *place)
    assert model.follow(room(size=(960, 540)), poses[0]) is None


@pytest.mark.models
def test_following_can_start_from_bare_keypoints(model):
    (pose,) = model.find(room((130, 96, 1)))
    bare = Pose(pose.box, pose.score, pose.points, pose.confidences)
    assert_face(model.follow(room((140, 96, 1)), bare), 140, 96, 1)


@pytest.mark.models
@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (480, 640)])
def test_noise_of_any_shape_shows_nobody(model, shape):
    assert model.find(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == []


@pytest.mark.models
def test_the_robots_own_arms_are_nobody(model):
    random, renderer = np.random.default_rng(0), Renderer()
    spots = {"banana": (0.6, -0.2), "lemon": (0.8, 0.0), "orange": (0.6, 0.2)}
    world = World([TableObject(name, name, (*xy, TABLE_Z)) for name, xy in spots.items()])
    try:
        for _ in range(8):
            targets = {HEAD: random.uniform([-0.7, 0.2], [0.7, 1.0])}
            for arm in ARMS.values():  # swung in front of the eye
                targets[arm] = arm.rest + random.uniform(-0.3, 0.3, len(arm.rest))
                targets[arm][0] *= random.uniform(0, 0.5)
            for group, target in targets.items():
                world.follow(Trajectory(group.joints, np.array([0.4]), target[None]))
            world.advance(0.6)
            assert model.find(renderer.picture(world.snapshot())) == []
    finally:
        renderer.close()
