"""`nicol doctor` for a real robot, on the simulator's pictures through a wide lens."""

import os
from pathlib import Path

import numpy as np
import pytest
from footage import CALIBRATION, eye_profile, video
from PIL import Image
from scipy.ndimage import binary_erosion, distance_transform_edt

from nicol_app.doctor import robot
from nicol_app.doctor.checkup import Checkup
from nicol_app.doctor.run import CHECKS, examine
from nicol_core.body import HEAD, REST, Trajectory
from nicol_core.errors import NicolError
from nicol_drivers.eye.start import prepare
from nicol_drivers.sim.optics import WIDE_LENS, Optics
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.stage import Decor
from nicol_drivers.sim.world import World

OFFSETS = {"table_height": 0.83, "offset": [0.01, -0.02, 0.0], "rotation": [0.03, -0.05, 0.02]}
TURNED = (0.5, 0.9)


def run_doctor(profile, image, output):
    findings = list(examine(Checkup(profile, {"image": image, "output": output}), CHECKS[-1:]))
    print(*(f"{each.mark:4}  {each.name:11}  {each.words}" for each in findings), sep="\n")
    return int(any(each.mark == "MEND" for each in findings))


@pytest.fixture(autouse=True)
def no_robot(monkeypatch, tmp_path):
    def unreachable(_):
        raise NicolError("Cannot reach rosbridge.")

    monkeypatch.setattr(robot, "read_posture", unreachable)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    """Of a green table, by a robot that has the OFFSETS and has turned its head."""
    folder, renderer = tmp_path_factory.mktemp("photo"), Renderer()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "NICOL_URDF", prepare(eye_profile(**OFFSETS), folder).environment["NICOL_URDF"]
        )
        world = World([])
        world.decor = Decor(surface=np.full((2, 2, 3), (0, 255, 0), np.uint8))
        world.set_objects([])
    world.follow(Trajectory(HEAD.joints, np.array([0.5]), np.array([TURNED])))
    world.advance(1.5)
    rgb = Optics(WIDE_LENS).picture(renderer.picture(world.snapshot()), np.random.default_rng(0))
    renderer.close()
    Image.fromarray(rgb).save(path := folder / "photo.png")
    return path


def miss(photo, drawn):
    """The median distance of the outline from the green's edge, in pixels of the photo."""
    outline = (np.asarray(Image.open(drawn)) == (255, 0, 200)).all(axis=2)
    red, green, _ = np.asarray(Image.open(photo).resize(outline.shape[::-1]), int).transpose(
        2, 0, 1
    )
    table = green - red > 80
    edge = table & ~binary_erosion(table, border_value=1)
    assert outline.sum() > 1000
    return np.median(distance_transform_edt(~edge)[outline]) / 2


@pytest.mark.slow
def test_the_outline_meets_the_table_only_with_the_true_settings(photo, monkeypatch, capsys):
    def drawn(**settings):
        assert (
            run_doctor(eye_profile(calibration=CALIBRATION, **settings), photo, Path("a.png")) == 0
        )
        return miss(photo, "a.png")

    assert drawn(**OFFSETS) > 3
    assert "assumes the head's rest posture" in capsys.readouterr().out
    monkeypatch.setattr(robot, "read_posture", lambda _: REST | HEAD.named(TURNED))
    assert drawn(**OFFSETS) < 1
    assert drawn() > 3
    assert "assumes" not in capsys.readouterr().out and not os.environ.get("NICOL_URDF")


def test_without_a_robot_nothing_is_wrong_and_nothing_is_written(capsys):
    assert run_doctor(eye_profile(), None, None) == 0
    said = capsys.readouterr().out
    assert "No real NICOL is named" in said and "MEND" not in said
    assert not list(Path().iterdir())


def test_a_robot_that_is_named_must_answer(capsys):
    (profile := eye_profile())["nicol"]["port"] = 1
    assert run_doctor(profile, None, None) == 1
    assert "MEND  robot        Cannot reach rosbridge." in capsys.readouterr().out


def test_it_overwrites_only_the_file_that_is_named(capsys):
    Path("table-outline.jpg").write_text("mine")
    profile = eye_profile(source=video(Path("eye.mp4")), calibration=CALIBRATION)
    assert run_doctor(profile, None, None) == 0
    assert "table-outline-2.jpg" in capsys.readouterr().out
    assert Path("table-outline.jpg").read_text() == "mine"
    before = (picture := Path("table-outline-2.jpg")).read_bytes()
    assert run_doctor(profile, picture, picture.absolute()) == 1
    assert picture.read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "size", "grey", "output", "words"),
    [
        ({"calibration": ""}, (64, 48), 99, None, "name it with --calibration"),
        ({}, (64, 36), 99, None, "the shape of 64 x 36"),
        ({}, (64, 48), 3, None, "The picture is black"),
        ({}, (64, 48), 99, Path("a.txt"), "--output must be"),
        ({}, (64, 48), 99, Path("nowhere/a.jpg"), "Cannot write"),
    ],
)
def test_each_fault_is_told_once_with_its_remedy(settings, size, grey, output, words, capsys):
    Image.new("L", size, grey).save(image := Path("in.png"))
    assert run_doctor(eye_profile(**{"calibration": CALIBRATION} | settings), image, output) == 1
    (fault,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("MEND")]
    assert words in fault and list(Path().iterdir()) == [image]
