"""A scene's own objects."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from nicol_bench.objects.meshes import read_meshes
from nicol_console.stage_model import prop_model, stage_model
from nicol_core.errors import NicolError
from nicol_drivers.sim import meshes
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.scenes import read_scene
from nicol_drivers.sim.world import World

pytestmark = pytest.mark.slow

RED, BLUE = (220, 20, 20), (20, 20, 220)


def box(size=(0.12, 0.08, 0.04), colour=None):
    """Its texture is of that colour in the upper half, which is all that the box uses."""
    mesh = trimesh.creation.box(size)
    if colour:
        picture = Image.new("RGB", (8, 8), "green")
        picture.paste(colour, (0, 0, 8, 4))
        places = np.random.default_rng(0).uniform((0.2, 0.7), (0.8, 0.85), (8, 2))
        material = trimesh.visual.material.SimpleMaterial(picture, diffuse=(255,) * 4)
        mesh.visual = trimesh.visual.TextureVisuals(places, material)
    return mesh


def scene(folder, *entries):
    lines = (f"- {{x: 0.6, y: {0.2 * i}, {entry}}}\n" for i, entry in enumerate(entries))
    (file := folder / "scene.yaml").write_text("objects:\n" + "".join(lines))
    return file


def shown(world):
    """How many pixels are red, and how many blue."""
    renderer = Renderer()
    red, green, blue = renderer.picture(world.snapshot()).astype(int).T
    renderer.close()
    return (red > 2.5 * green + 20).sum(), (blue > 2.5 * green + 20).sum()


@pytest.mark.parametrize(
    ("file", "size", "red"),
    [
        ("a b.obj", (0.12, 0.08, 0.04), True),
        ("a.GLB", (0.12, 0.04, 0.08), True),
        ("ä.stl", (0.12, 0.08, 0.04), False),
    ],
)
def test_a_mesh_lies_on_the_table_with_z_up_and_its_texture(file, size, red, tmp_path):
    box(colour=RED).export(tmp_path / file)
    world = World(read_scene(scene(tmp_path, f"name: brick, mesh: {file}")))
    world.advance(1)
    (brick,) = world.boxes()
    assert brick.name == "brick" and brick.size == pytest.approx(size, abs=2e-3)
    assert brick.position[2] == pytest.approx(0.8 + size[2] / 2, abs=2e-3)
    assert (shown(world)[0] > 500) == red


def test_parts_keep_their_textures_and_colours(tmp_path):
    painted = box().apply_translation((0.12, 0, 0))
    painted.visual.face_colors = BLUE
    trimesh.Scene([box(colour=RED), painted]).export(tmp_path / "two.glb")
    assert min(shown(World(read_scene(scene(tmp_path, "name: toy, mesh: two.glb"))))) > 500


def test_scale_and_mass_also_change_one_of_our_own_objects(tmp_path):
    box((120, 80, 40)).export(tmp_path / "mm.stl")
    entries = (
        "name: brick, mesh: mm.stl, scale: 1e-3, mass: 2",
        "name: lemon, scale: 2",
        "name: lemon",
    )
    world = World(read_scene(file := scene(tmp_path, *entries)))
    brick, big, small = world.boxes()
    assert brick.size[0] == pytest.approx(0.12) and big.size[2] == pytest.approx(2 * small.size[2])
    assert world.snapshot().model.body_mass[-3:] == pytest.approx([2, 0.8, 0.1])
    assert [thing.attributes[1:] for thing in world.poses()] == [(), ("shape: lemon 2",), ()]
    world.add_object("brick", 0.6, -0.3)
    assert world.boxes()[-1].size == pytest.approx(brick.size)
    assert {"brick", "lemon 2", "pear"} <= stage_model(str(file))["props"].keys()


def test_the_page_gets_a_mesh_with_its_texture(tmp_path):
    box(colour=RED).export(tmp_path / "a.obj")
    model = prop_model("brick", str(scene(tmp_path, "name: brick, mesh: a.obj")))
    assert len(model["corners"]) == 2 * len(model["faces"]) and model["texture"]
    assert model["colour"] == pytest.approx(np.divide(RED, 255), abs=0.01)


def test_the_page_knows_where_the_resting_eye_sees_nothing():
    seen = stage_model()["table"]["seen"]
    assert (seen[55][100], seen[20][100], seen[45][190]) == ("1", "0", "0")


@pytest.mark.parametrize(
    ("entry", "content", "words"),
    [
        ("mesh: a.obj", None, "no mesh file"),
        ("mesh: a.blend", b"", "OBJ, STL or GLB"),
        ("mesh: a.obj", b"", "faces"),
        ("mesh: a.glb", b"glTF\2\0\0\0junk", "Cannot read"),
        ("mesh: a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "Cannot read|faces"),
        ("mesh: a.obj", b"v 0 0 0\nv .1 0 0\nv 0 .1 0\nf 1 2 3\n", "flat"),
        ("mesh: a.obj", b"v 0 0 nan\nv .1 0 0\nv 0 .1 0\nf 1 2 3\n", "not numbers"),
        ("mesh: a.obj", b"v 0 0 0\nv 90 0 0\nv 0 1 0\nf 1 2 3\n", "0.001 for"),
        ("mesh: a.obj", b"#" * 2000, "MB"),
        ("mesh: 7", None, "name of a file"),
        ("mass: -1", None, "`mass` of the lemon"),
        ("scale: big", None, "`scale` of the lemon"),
    ],
)
def test_a_bad_mesh_is_refused_in_words(entry, content, words, tmp_path, monkeypatch):
    monkeypatch.setattr(meshes, "MAX_BYTES", 1000)
    if content is not None:
        (tmp_path / entry.split()[1]).write_bytes(content)
    with pytest.raises(NicolError, match=words):
        read_scene(scene(tmp_path, f"name: lemon, {entry}"))


def test_the_benchmark_takes_a_meshs_name_from_its_file_or_folder(tmp_path):
    (tmp_path / "b_cups").mkdir()
    for name in ("b_cups/textured.obj", "b_cups/hull.stl", "rubiks_cube.stl", "big_clamp.stl"):
        box().export(tmp_path / name)
    props = read_meshes(tmp_path, ["cup", "rubik's cube", "cube"])
    assert {prop.name: prop.source.name for prop in props} == {
        "cup": "textured.obj",
        "rubik's cube": "rubiks_cube.stl",
        "big clamp": "big_clamp.stl",
    }
