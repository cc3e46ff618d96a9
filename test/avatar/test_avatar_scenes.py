"""Scene files as users write them."""

import re

import pytest

from nicol_avatar import scenes
from nicol_avatar.scenes import load_scene, parse_scene
from nicol_avatar.start import check
from nicol_avatar.world import AvatarWorld
from nicol_core.errors import NicolError
from nicol_core.paths import config_dir

ROOM = """\
version: 1
objects:
  - {name: desk, at: [2, 0], size: [1, 2, 0.7], colour: brown}
  - {name: mug, at: [2, 0], size: 0.1, colour: "#ff0000", group: dishes, takeable: true}
  - {name: mug, at: [2, 0], size: 0.1, attributes: [chipped, material: tin]}
  - {id: mug-1, name: balloon, at: [2, 0.5, 1.5], shape: sphere, size: 0.4}
"""


def load(tmp_path, content):
    path = tmp_path / "room.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_scene(str(path))


@pytest.mark.parametrize("name", ["cubes", "Corridor", "aircraft"])
def test_the_shipped_scenes_have_something_to_see_and_to_say(name):
    assert len(check(name)) >= 3
    assert AvatarWorld(load_scene(name)).view().objects


def test_the_manuals_example_is_a_scene(tmp_path):
    manual = (config_dir().parent / "docs/avatar.md").read_text()
    scene = load(tmp_path, re.search("```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert {thing.id: thing.on for thing in scene.things}["mug-1"] == "desk"


def test_things_drop_onto_earlier_ones_and_get_free_ids(tmp_path):
    objects = AvatarWorld(load(tmp_path, ROOM)).view().objects
    assert [(each.id, round(each.position[2], 6), each.attributes) for each in objects] == [
        ("desk-1", 0.35, ("colour: brown", "fixed: yes")),
        ("mug-2", 0.75, ("group: dishes", "on: desk-1")),
        ("mug-3", 0.85, ("chipped", "material: tin", "on: mug-2", "fixed: yes")),
        ("mug-1", 1.7, ("fixed: yes",)),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        ROOM.replace("\n", "\r\n").encode("utf-8-sig"),
        ROOM.encode("utf-16"),
        ROOM.replace("colour: brown", "Color: BROWN").replace("version: 1", 'Version: "1"'),
        ROOM.replace("size: 0.1", "size: 1e-1") + "walls:\n",
    ],
)
def test_other_ways_to_save_it_give_the_same_scene(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, ROOM)


@pytest.mark.parametrize(
    "right, wrong, message",
    [
        ("version: 1", "version: 2\nlights: []", "a scene needs `version: 1`"),
        ("version: 1", "", "a scene needs `version: 1`"),
        ("objects", "object", "no key 'object'; did you mean `objects`?"),
        ("takeable", "takable", "objects, entry 2 ('mug'): there is no key 'takable'"),
        ("brown", "mauve", "objects, entry 1 ('desk'): `colour` must be a code in quotes"),
        ("objects:", "floor: #808080\nobjects:", "`floor` must be a code in quotes"),
        ("at: [2, 0], size: [1", "size: [1", "entry 1 ('desk'): `at` is missing"),
        ("[2, 0.5, 1.5]", "[2, .nan]", "entry 4 ('mug-1'): `at` must be a list of 2 or 3"),
        ("[2, 0.5, 1.5]", "[2, 500]", "numbers from -50 to 50, not [2, 500]"),
        ("[2, 0.5, 1.5]", "[2, 0, -1]", "under the floor"),
        ("size: 0.4", "size: 0", "`size` must be"),
        ("sphere, size: 0.4", "cylinder, size: [1, 2, 3]", "[diameter, diameter, height]"),
        ("shape: sphere, size: 0.4", "parts: [{size: 1}, {}]", "parts, entry 2: `size` is missing"),
        ("shape: sphere, size: 0.4", "parts: []", "needs at least one part"),
        ("name: desk", "id: MUG-1, name: desk", "entry 4 ('mug-1'): another entry has the id"),
        ("name: desk", "name: <say(hi)>", "without angle brackets"),
        ("chipped", "on: desk", "attributes, entry 1: 'on: desk' is of a kind that is worked out"),
        ("objects:", "start: {at: [2, 0]}\nobjects:", "start: the avatar would stand in desk-1"),
        ("objects:", "start: [1, 2]\nobjects:", "start: expected `key: value` pairs"),
        ("objects:", "walls: [{points: [[1, 1]]}]\nobjects:", "walls, entry 1: `points` needs"),
        ("objects:", "walls: [{points: [[1, 1], 2]}]\nobjects:", "entry 1: points, entry 2: it"),
        ("objects:", "places: [{name: a}]\nobjects:", "places, entry 1 ('a'): `at` is missing"),
    ],
)
def test_a_mistake_names_the_file_and_the_entry(tmp_path, right, wrong, message):
    with pytest.raises(NicolError) as caught:
        load(tmp_path, ROOM.replace(right, wrong, 1))
    said = str(caught.value)
    assert said.startswith(f"{tmp_path / 'room.yaml'}: ") and message in said and "\n" not in said


def test_limits():
    cube = {"name": "cube", "at": [2, 0], "size": 0.1}
    with pytest.raises(NicolError, match="at most 5,000 objects, not 5,001"):
        parse_scene({"version": 1, "objects": [cube] * (scenes.MAX_OBJECTS + 1)})
    heap = {"name": "heap", "at": [2, 0], "parts": [{"size": 0.1}] * 200}
    with pytest.raises(NicolError, match=r"entry 101 .* at most 20,000 parts"):
        parse_scene({"version": 1, "objects": [heap] * 1000})


def test_an_unknown_scene_lists_the_known():
    with pytest.raises(NicolError, match="aircraft, corridor, cubes"):
        check("castle")
