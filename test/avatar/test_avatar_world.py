"""The avatar's world without ROS: what is seen, where it walks, and what it does to things."""

import asyncio
import itertools
import math
import random
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from nicol_avatar.avatar import Avatar
from nicol_avatar.layout import AvatarPose
from nicol_avatar.render import AvatarRenderer, AvatarSnapshot
from nicol_avatar.room import KINDS
from nicol_avatar.scenes import load_scene, parse_scene
from nicol_avatar.skills import SKILLS
from nicol_avatar.solids import CYLINDER
from nicol_avatar.world import AvatarWorld
from nicol_bench.virtual_time import run_virtually
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError
from nicol_core.view import PLACE

BY_NAME = {skill.name: skill for skill in SKILLS}


def shipped(name):
    return AvatarWorld(load_scene(name))


def made(*objects, walls=(), **more):
    walls = [{"points": points} for points in walls]
    return AvatarWorld(
        parse_scene({"version": 1, "objects": list(objects), "walls": walls, **more})
    )


def box(name, at, size=0.2, **more):
    return {"id": name, "name": name, "at": at, "size": size, **more}


def step(avatar, text):
    name, *words = text.split()
    skill = BY_NAME[name]
    arguments = [
        TableObject(word, word, (0, 0, 0)) if each.objects and word not in each.choices else word
        for each, word in zip(skill.parameters, words, strict=True)
    ]
    return skill.function(avatar, *skill.values(arguments))


def do(world, *steps):
    """The last step's observation."""
    return [asyncio.run(step(Avatar(world, instant=True), text)) for text in steps][-1]


def watch(world, text):
    """Where the avatar stands in each frame of a step."""
    trail = [(world.pose.x, world.pose.y)]
    world.on_change = lambda: trail.append((world.pose.x, world.pose.y))
    run_virtually(step(Avatar(world), text))
    return trail


def seen(world):
    return {thing.id for thing in world.view().objects}


def feet(world):
    return pytest.approx((world.pose.x, world.pose.y), abs=0.02)


def stack(world):
    return {name: state.on for name, state in world.states.items() if state.on not in ("", "table")}


def jumble(rng, count):
    def thing(number):
        shape, (a, b, c) = rng.choice(["box", "sphere", "cylinder"]), rng.uniform(0.1, 1.2, 3)
        size, turn = [a, a if shape == "cylinder" else b, c], rng.uniform(-180, 180, 3)
        part = {"shape": str(shape), "size": list(map(float, size)), "turn": turn.tolist()}
        bearing, far = rng.uniform(0, math.tau), rng.uniform(2, 7)
        at = [far * math.cos(bearing), far * math.sin(bearing), rng.uniform(0, 2)]
        return {"id": f"t{number}", "name": "thing", "at": at, "parts": [part]}

    return made(*map(thing, range(count)))


def test_only_what_is_ahead_and_not_wholly_hidden_is_seen():
    world = made(
        box("screen", [2, 0], [0.1, 2, 2.5]),
        box("hidden", [4, 0]),
        box("peeping", [4, 1.8], [0.2, 1, 0.5]),  # Its centre is hidden.
        box("behind", [-2, 0]),
        box("walled", [1, -4]),
        walls=[[[-1, -3], [5, -3]]],
    )
    assert seen(world) == {"screen", "peeping"}
    do(world, "RotateBy 180")
    assert seen(world) == {"behind"}


def test_a_place_is_seen_past_furniture_but_not_through_walls_or_from_itself():
    places = [{"id": name, "name": name, "at": at} for name, at in
              (("open", [4, 0]), ("shut", [1, -4]), ("here", [0.2, 0]))]  # fmt: skip
    world = made(box("screen", [2, 0], [0.1, 2, 2.5]), walls=[[[-1, -3], [5, -3]]], places=places)
    assert [each.id for each in world.view().objects if PLACE in each.attributes] == ["open"]


def test_rays_agree_with_mujoco():
    rng = np.random.default_rng(1)
    world, spec = jumble(rng, 80), mujoco.MjSpec()
    solids = world.solids
    for shape, half, centre, axes in zip(
        solids.shape, solids.half, solids.centre, solids.axes, strict=True
    ):
        size = half[[0, 2, 1]] if shape == CYLINDER else half
        quat = np.roll(Rotation.from_matrix(axes).as_quat(), 1)
        spec.worldbody.add_geom(type=KINDS[shape], size=size, pos=centre, quat=quat)
    model = spec.compile()
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    geom, rows, struck = np.zeros(1, np.int32), np.arange(80), []
    for ray in rng.normal(size=(1500, 3)) * [1, 1, 0.2]:
        distance = mujoco.mj_ray(model, data, world.eye, ray, None, True, -1, geom)
        ours = solids.hits(rows, world.eye, ray[None]).min()
        assert ours == pytest.approx(distance if distance >= 0 else math.inf)
        struck.append(geom[0])
    assert len(set(struck)) > 40


@pytest.mark.parametrize("seed", range(4))
def test_sight_lies_between_visible_centres_and_any_visible_point(seed):
    rng = np.random.default_rng(seed)
    world = jumble(rng, 150)
    world.stand(AvatarPose(0, 0, rng.uniform(-3, 3)))
    solids, rows = world.solids, np.arange(150)
    forward = [math.cos(world.pose.heading), math.sin(world.pose.heading), 0]

    def shows(row, aim):
        ray = solids.centre[row] + solids.axes[row] @ (solids.half[row] * aim) - world.eye
        return ray @ forward > 0 and solids.hits(rows, world.eye, ray[None]).argmin() == row

    found = {world.index[each] for each in seen(world)}
    centred = {row for row in rows if shows(row, 0)}
    assert centred < found and len(found) < 70
    aims = np.array(list(itertools.product((-0.95, -0.56, 0, 0.56, 0.95), repeat=3)))
    assert all(any(shows(row, aim) for aim in aims) for row in found - centred)


def test_a_thousand_things_in_the_open_are_all_seen():
    rows = ([3 + row * 0.5, (column - 20) * 0.5] for row in range(25) for column in range(40))
    world = made(*({"name": "stud", "size": 0.02, "at": at} for at in rows))
    assert len(seen(world)) == 1000


def test_one_long_move_reaches_the_end_of_each_corridor():
    world = shipped("corridor")
    assert do(world, "MoveBy 0 100") == "I moved 12 m and stopped before a wall."
    assert world.places["end-1"].at == feet(world)
    assert do(world, "MoveBy 0 100") == "I did not move: I am already before a wall."
    do(world, "RotateBy 90", "MoveBy 0 100")
    assert world.places["end-2"].at == feet(world)
    do(world, "RotateBy -90", "MoveBy 0 100")
    assert world.places["end-3"].at == feet(world)


@pytest.mark.parametrize("y, degrees", [(0, 20), (0, -30), (0.8, 0), (-0.8, 0), (0.6, 8)])
def test_neither_furniture_nor_a_slant_cuts_a_long_move_short(y, degrees):
    world = shipped("corridor")
    world.stand(AvatarPose(0, y, math.radians(degrees)))
    do(world, "MoveBy 0 100")
    assert math.dist(world.eye[:2], world.places["end-1"].at) < 1
    assert abs(world.pose.heading) < 1e-6


def test_a_short_move_is_exact_and_relative_to_the_heading():
    world = shipped("corridor")
    assert do(world, "RotateBy 90", "MoveBy -2 0.5") == "I moved 2.1 m."
    assert feet(world) == (2, -0.5)
    assert world.pose.heading == pytest.approx(-math.pi / 2)


def test_furniture_at_the_end_of_a_move_and_the_edge_of_the_floor_are_named():
    assert do(shipped("cubes"), "MoveBy 0 1") == "I moved 0.4 m and stopped before the table."
    assert do(made(), "MoveBy 0 50").endswith("stopped before the edge of the floor.")


def test_it_walks_around_corners_to_what_it_cannot_see():
    world = shipped("corridor")
    assert "end-3" not in seen(world)
    trail = watch(world, "MoveTo end-3")
    assert world.places["end-3"].at == feet(world)
    assert all(abs(y) < 1 or abs(x - 12) < 1 or abs(y + 10) < 1 for x, y in trail)
    assert max(map(math.dist, trail, trail[1:])) < 0.2


def test_it_arrives_square_with_the_corridor():
    world = shipped("corridor")
    do(world, "MoveTo plant")
    assert "plant" in seen(world) and world.pose.heading == pytest.approx(0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_no_walk_passes_through_anything(seed):
    rng = random.Random(seed)

    def spot():
        return [rng.choice((-1, 1)) * rng.uniform(1.2, 6), rng.uniform(-6, 6)]

    crates = [box(f"c{n}", [*spot(), 0], [1, 0.5, 0.8], heading=n * 29) for n in range(12)]
    ends = [spot() for _ in range(6)]
    walls = [[[x, y], [x + math.copysign(rng.uniform(0, 3), x), y + 3]] for x, y in ends]
    world = made(*crates, walls=walls)
    solids, rows, walked = world.solids, np.arange(18), 0.0
    for _ in range(5):
        for text in (
            f"MoveBy {rng.randint(-9, 9)} {rng.randint(1, 9)}",
            f"MoveTo c{rng.randrange(12)}",
        ):
            trail = np.array(watch(world, text))
            for a, b in itertools.pairwise(trail):
                knees = np.array([*a, 0.4])
                assert solids.hits(rows, knees, np.array([[*(b - a), 0]])).min() > 1
                local = np.einsum("nji,nj->ni", solids.axes, knees - solids.centre)
                assert (np.abs(local) - solids.half)[:, :2].max(1).min() > 0.24
                walked += math.dist(a, b)
    assert walked > 20


def test_what_is_walled_in_is_neither_reached_nor_taken():
    cell = [[0.5, -1], [2, -1], [2, 1], [0.5, 1], [0.5, -1]]
    world = made(box("gem", [0.6, 0], 0.05, takeable=True), walls=[cell])
    with pytest.raises(SkillError, match="I find no way to the gem"):
        do(world, "MoveTo gem")
    with pytest.raises(SkillError, match="cannot get within reach of the gem"):
        do(world, "TakeObject gem")
    assert world.pose == world.scene.start


def test_cubes_are_stacked_from_where_it_stands():
    world = shipped("cubes")
    do(world, "TakeObject red-cube")
    assert world.view().held == "red-cube" and "red-cube" in seen(world)
    assert do(world, "PlaceObject blue-cube") == "The red cube is on the blue cube."
    assert "on: blue-cube" in world.object("red-cube").attributes
    said = do(world, "TakeObject green-cube", "PlaceObject blue-cube")
    assert said == "The blue cube was covered, so the green cube is on the red cube."
    rise = world.states["green-cube"].position - world.states["blue-cube"].position
    assert rise == pytest.approx([0, 0, 0.28])
    assert world.pose == world.scene.start


def test_a_stack_drops_when_its_base_is_taken_and_rises_when_that_grows():
    world = shipped("cubes")
    do(world, "TakeObject red-cube", "PlaceObject blue-cube")
    do(world, "TakeObject green-cube", "PlaceObject red-cube", "ScaleObject blue-cube 2")
    assert world.bounds(world.things["green-cube"])[0][2] == pytest.approx(0.9 + 0.28 + 0.14)
    said = do(world, "TakeObject blue-cube")
    assert said == "I hold the blue cube. The red cube is now on the table."
    assert stack(world) == {"green-cube": "red-cube"}
    assert world.bounds(world.things["green-cube"])[0][2] == pytest.approx(0.9 + 0.14)


def test_a_wide_thing_that_drops_catches_on_a_neighbour():
    base, plank = box("base", [1, 0], 0.4, takeable=True), box("plank", [1, 0], [0.2, 1.4, 0.02])
    world = made(base, box("block", [1, 0.6]), plank)
    assert do(world, "TakeObject base").endswith("The plank is now on the block.")


def test_things_put_on_one_surface_do_not_overlap():
    world = shipped("cubes")
    cubes = [name for name in world.things if name.endswith("cube")]
    for target, height in (("table", 0.97), ("floor", 0.07)):
        for cube in cubes:
            do(world, f"TakeObject {cube}", "RotateBy 20", f"PlaceObject {target}")
        centres = [world.states[cube].position for cube in cubes]
        assert [z for _, _, z in centres] == pytest.approx([height] * 4)
        assert all(np.abs(a - b).max() >= 0.14 for a, b in itertools.combinations(centres, 2))


def test_it_fetches_from_afar_and_carries_to_a_place():
    places = [{"id": "home", "name": "home", "at": [0, -3]}]
    world = made(box("ball", [6, 0], takeable=True), walls=[[[3, -2], [3, 2]]], places=places)
    do(world, "TakeObject ball")
    assert world.pose.x > 4.5
    assert do(world, "PlaceObject home") == "The ball is on the floor."
    assert world.states["ball"].position == pytest.approx([0, -3, 0.1])


@pytest.mark.parametrize(
    "steps, failure",
    [
        (["TakeObject table"], "I cannot take the table."),
        (["TakeObject ghost"], "There is no ghost in this scene."),
        (["PlaceObject table"], "I hold nothing"),
        (["TakeObject red-cube", "TakeObject blue-cube"], "holding the red cube, and must place"),
        (["TakeObject red-cube", "PlaceObject red-cube"], "on itself"),
        (["TakeObject red-cube", "MoveTo red-cube"], "I am holding the red cube."),
        (["TakeObject red-cube", "ScaleObject red-cube 15"], "too big to hold"),
        (["RotateObject table 0 90 0"], "I cannot rotate the table."),
        (["RotateObject red-cube 0 0 0"], "One angle must be more than 0"),
        (["ScaleObject red-cube -2"], "must be above 0"),
        (["ScaleObject red-cube 100"], "between 0.05 and 20 times"),
        (["ScaleObject red-cube 6"], "the red cube would hit the green cube"),
        (["RotateBy 9000"], "at most 720 degrees"),
        (["MoveBy 0 0"], "no distance"),
    ],
)
def test_a_failure_says_why_and_changes_nothing(steps, failure):
    world = shipped("cubes")
    do(world, "GetEnvironment", *steps[:-1])
    before = world.view()
    with pytest.raises(SkillError, match=failure):
        do(world, steps[-1])
    assert world.view() == before


def test_without_an_id_a_name_must_be_unique():
    avatar = Avatar(shipped("cubes"))
    assert avatar.find(TableObject("", "Table", (0, 0, 0))).id == "table"
    with pytest.raises(SkillError, match="more than one cube"):
        avatar.find(TableObject("", "cube", (0, 0, 0)))


@pytest.mark.parametrize(
    "angles, front, top, words",
    [
        ("90 0 0", (0, 0, 1), (-1, 0, 0), "points straight up"),
        ("0 90 0", (0, -1, 0), (0, 0, 1), "points to the right"),
        ("0 0 90", (1, 0, 0), (0, -1, 0), "points away from me and rolled 90 degrees to its right"),
        ("0 0 180", (1, 0, 0), (0, 0, -1), "points away from me and upside down"),
        ("-30 180 0", (-0.866, 0, -0.5), (-0.5, 0, 0.866), "points towards me and 30 degrees down"),
    ],
)
def test_the_signs_of_a_rotation(angles, front, top, words):
    world = shipped("aircraft")
    assert do(world, f"RotateObject aircraft {angles}").endswith(f"its nose {words}.")
    assert f"facing: nose {words}" in world.view().objects[0].attributes
    rotation = world.states["aircraft"].rotation
    assert [*rotation[:, 0], *rotation[:, 2]] == pytest.approx([*front, *top], abs=1e-3)


def test_rotation_and_facing_are_the_viewers():
    world = shipped("aircraft")
    world.stand(AvatarPose(2.3, -3, math.pi / 2))
    assert "facing: nose points to the right" in world.object("aircraft").attributes
    assert do(world, "RotateObject aircraft 0 0 -40").endswith("to the right and 40 degrees up.")


def test_it_steps_back_from_what_grows_and_nothing_sinks_into_the_floor():
    world = shipped("aircraft")
    do(world, "ScaleObject aircraft 2", "ScaleObject aircraft 2.5", "RotateObject aircraft 60 0 0")
    low, _ = world.bounds(world.things["aircraft"])
    assert "scale: 5" in world.object("aircraft").attributes
    assert world.pose.x < low[0] and low[2] == pytest.approx(0)


def test_a_ray_names_what_it_hits():
    world = shipped("corridor")
    assert do(world, "Raycast forward") == "The ray hits the painting (painting) after 13.1 m."
    assert do(world, "MoveBy 0.55 0", "Raycast right") == "The ray hits a wall after 0.6 m."
    assert do(world, "Raycast up") == "The ray hits the ceiling after 1.2 m."
    assert do(world, "Raycast down") == "The ray hits the floor after 1.6 m."
    assert do(made(), "Raycast left") == "The ray hits nothing."


def stopped(world, text):
    """Cancels a step in its tenth frame, and lets time pass."""

    async def scenario():
        frames, task = itertools.count(1), asyncio.create_task(step(Avatar(world), text))
        world.on_change = lambda: next(frames) == 10 and task.cancel()
        await asyncio.wait([task])
        view = world.view()
        await asyncio.sleep(10)
        assert task.cancelled() and world.view() == view

    run_virtually(scenario())


def test_a_stop_leaves_the_avatar_where_it_is_and_nothing_in_the_air():
    stopped(world := shipped("corridor"), "MoveBy 0 10")
    assert 0 < world.pose.x < 1
    world = shipped("cubes")
    for text in ("TakeObject red-cube", "PlaceObject blue-cube"):
        before = world.view()
        stopped(world, text)
        assert world.view() == before
        do(world, text)
    assert stack(world) == {"red-cube": "blue-cube"}


def test_the_picture_shows_left_on_the_left_and_what_is_held():
    world = shipped("cubes")
    renderer = AvatarRenderer(world)

    def red(smooth):
        picture = renderer.picture(AvatarSnapshot.of(world), smooth).astype(int)
        rows, columns = np.nonzero(picture[..., 0] > 2.5 * picture[..., 1])
        return len(rows), columns.mean() / picture.shape[1]

    try:
        area, across = red(False)
        do(world, "TakeObject red-cube", "RotateBy 180")
        held_area, held_across = red(True)
    finally:
        renderer.close()
    assert across < 0.4 and held_across > 0.6 and held_area > 2 * area


@pytest.mark.slow
def test_skills_import_without_mujoco_or_ros():
    code = "import sys, nicol_avatar.skills; sys.exit(bool({'mujoco', 'rclpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
