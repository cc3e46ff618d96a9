"""What keeps a moving arm from fingers' surprises, from people, and from a table that changes."""

import asyncio
import itertools
import math

import numpy as np
import pytest
from fakes import Robot, run_virtually, table, talk
from rig import Rig
from tabletop import Blobs, Table

from nicol_actions.arms.passage import Obstacle
from nicol_actions.arms.plan import POINTING
from nicol_actions.arms.workspace import Workspace
from nicol_core.body import ARMS, HANDS, HEAD, REST
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject
from nicol_core.skills import HaltError
from nicol_drivers.sim.stage import EYE_LENS
from nicol_perception.people.presence import Person
from nicol_perception.people.watcher import PeopleWatcher

pytestmark = pytest.mark.slow

OUT = ARMS["left"].named((-1.0, -0.5, 0.4, 0, 0.4, 0, 0.3, 0))


@pytest.mark.parametrize(
    ("motor", "measured"),
    [
        (0.52, (0.99, 0.01, 0.01)),
        (1.05, (1.35, 0.53, 0.01)),
        (1.57, (1.36, 1.10, 0.08)),
        (0.85, (0.02, 1.34, 0.79)),
        *((0.5, order) for order in sorted(set(itertools.permutations((1.5, 0, 0))))),
        (POINTING[3], (0, 0, 0)),
    ],
)
def test_a_finger_is_checked_in_every_order_of_curling(motor, measured):
    real = Kinematics()
    real.set(REST | {f"l_jointM{n}": angle for n, angle in enumerate(measured, 1)})
    pea = Obstacle("the pea", tuple(real.position("l_Mbumper")), (0.002,) * 3)
    assert pea in Workspace([pea]).touched("left", np.r_[ARMS["left"].rest, 0, 0, 0, motor, 0])


def test_a_flat_hand_takes_no_more_room_than_it_has():
    real = Kinematics()
    real.set(REST | HANDS["left"].named((0, 0, 0, 1.0, 0)))
    pea = Obstacle("the pea", tuple(real.position("l_Mbumper")), (0.002,) * 3)
    assert not Workspace([pea]).touched("left", np.r_[ARMS["left"].rest, 0, 0, 0, 0, 0])


def give_under_watch(rig, head, until=math.inf):
    eye = Kinematics()
    eye.set(REST | HEAD.named(head))

    async def watch():
        while asyncio.get_running_loop().time() < until:
            rig.user.watch(eye.eye(EYE_LENS).field(4.0))
            await asyncio.sleep(0.5)

    async def give():
        watching = asyncio.create_task(watch())
        try:
            await rig.arms.push(rig.objects()[0])
        finally:
            watching.cancel()

    rig.simulated = False
    rig.run(give())


@pytest.mark.parametrize("place", [(0.5, 0.0), (0.55, 0.45), (0.6, -0.3)])
def test_the_eye_at_rest_is_watch_enough_for_a_real_arm(place):
    give_under_watch(rig := Rig(("lemon", *place)), HEAD.rest)
    assert rig.objects()[0].position[0] > place[0] + 0.08


@pytest.mark.parametrize(("head", "until"), [(HEAD.rest, 0), ((0, 1.2), 99), ((0, -0.3), 99)])
def test_no_real_arm_starts_unless_both_user_and_way_are_watched(head, until):
    rig = Rig(("lemon", 0.55, 0.0))
    with pytest.raises(HaltError, match="No camera"):
        give_under_watch(rig, head, until)
    assert not rig.sent


def test_a_real_arm_holds_when_the_watch_ends():
    rig = Rig(("lemon", 0.55, 0.0))
    with pytest.raises(HaltError, match="No camera"):
        give_under_watch(rig, HEAD.rest, until=0.1)
    assert rig.sent and not rig.at_rest()


@pytest.mark.parametrize("other_camera", [False, True])
def test_a_real_head_glances_down_only_if_another_camera_sees_the_user(other_camera):
    rig = Rig()
    rig.simulated, head = False, rig.head()
    head.other_camera = other_camera

    async def glance():
        head.glance_at((0.4, 0.3, 0.8))
        await asyncio.sleep(2)

    rig.run(glance())
    assert (HEAD.from_rest(rig.joints()) > 0.2) == other_camera


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (TableObject("prop0", "lemon", (0.5, 0, 0.83)), "lemon has been moved"),
        (TableObject("", "", (0.62, 0, 0.83), (0.06,) * 3), "into my way"),
        (TableObject("", "", (0.7, -0.6, 0.83), (0.06,) * 3), ""),
    ],
)
def test_a_change_in_the_way_halts_the_arm_and_one_elsewhere_does_not(change, words):
    rig = Rig(("lemon", 0.5, 0.0))
    rig.changes = lambda: [change] if asyncio.get_running_loop().time() > 0.8 else []
    if words:
        with pytest.raises(HaltError, match=words):
            rig.run(rig.arms.push(rig.objects()[0]))
        assert not rig.touched()
    else:
        rig.run(rig.arms.push(rig.objects()[0]))
        assert rig.touched() == {"prop0"}


@pytest.mark.parametrize("moment", [0.0, 0.8])
def test_a_thing_that_sight_reports_after_the_planning_halts_the_arm(moment):
    rig = Rig(("lemon", 0.5, 0.0))
    plan = rig.arms._planner.push

    def push(*arguments):
        loop.call_soon_threadsafe(loop.call_later, moment, rig.world.add_object, "apple", 0.63, 0)
        return plan(*arguments)

    async def give():
        nonlocal loop
        loop, rig.arms._planner.push = asyncio.get_running_loop(), push
        await rig.arms.push(rig.objects()[0])

    loop = None
    with pytest.raises(HaltError, match="into my way"):
        rig.run(give())
    assert not rig.touched()


def test_a_thing_that_is_put_ahead_of_a_pushed_one_halts_the_push():
    rig = Rig(("lemon", 0.5, 0.0))
    cup = TableObject("", "", (0.7, 0, 0.83), (0.06,) * 3)
    rig.changes = lambda: [cup] if rig.touched() else []
    with pytest.raises(HaltError, match="into my way"):
        rig.run(rig.arms.push(rig.objects()[0]))
    assert rig.objects()[0].position[0] < 0.58


def test_the_watch_does_not_resume_while_a_lost_user_may_be_leaning_in():
    class Nobody:
        def find(self, rgb):
            return []

    watcher, eye = PeopleWatcher(Nobody()), Kinematics()
    eye.set(REST)
    random, stamps = np.random.default_rng(0), itertools.count(0, 0.5)

    def watched(rgb):
        return watcher.keeps_watch(rgb, watcher.look(next(stamps), rgb, eye.eye(EYE_LENS), True))

    def room():
        return random.integers(0, 256, (60, 80, 3), np.uint8)

    assert watched(room()) and not watched(np.zeros((60, 80, 3), np.uint8))
    watcher._presence.person = Person(seat := np.array([1.3, 0, 1.1]), 1.0, (seat, 0.0), True)
    assert not any(watched(room()) for _ in range(30)) and not watcher._presence.person
    still = room()
    assert [watched(still) for _ in range(12)][::11] == [False, True]


def test_sight_tells_of_changes_beside_a_moving_arm_but_not_of_shadows(tmp_path):
    scene = Table(Blobs(), tmp_path)
    scene.lay(("lemon", 0.6, -0.1), ("pear", 0.6, -0.35))
    scene.look()
    scene.pose(**OUT)

    def changes(shadow=1.0):
        picture = scene.renderer.picture(scene.world.snapshot()).copy()
        picture[200:260, 280:330] = picture[200:260, 280:330] * shadow
        return scene.watcher.changes(picture, EYE_LENS, scene.world.joints())

    assert changes() == changes(shadow=0.6) == []
    scene.world.move_object("prop0", 0.75, -0.2)
    left, new = changes()
    assert left.name == "lemon" and not new.id
    assert math.dist(new.position[:2], (0.75, -0.2)) < 0.06


@pytest.mark.parametrize(("plan", "moves_arm"), [("give(lemon)", True), ("count(lemon)", False)])
def test_it_looks_again_before_it_calls_a_thing_absent(plan, moves_arm):
    class Surprised(Robot):
        async def look_again(self, clear_view):
            self.cleared, self.objects = clear_view, table("pear", "lemon")

    conversation, _ = talk(robot := Surprised("pear"), "Here.", plans=[plan], hints=False)
    run_virtually(conversation.turn("The lemon."))
    assert robot.cleared == moves_arm and "no lemon" not in str(robot.spoken)
    assert robot.calls == (["<give(lemon)>"] if moves_arm else [])
