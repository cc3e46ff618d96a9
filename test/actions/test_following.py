"""The head and the arms, led by sight: after the user, and over the table. Time is virtual."""

import asyncio
import itertools
import math

import mujoco
import numpy as np
import pytest
from fakes import run_virtually
from rig import Rig, miss

from nicol_actions.gaze.head import SWEEP
from nicol_actions.sight import User
from nicol_actions.skills import look, point
from nicol_core.body import EYE_FRAME, HEAD, REST
from nicol_core.camera import Camera
from nicol_core.kinematics import FIXED, Kinematics
from nicol_core.scene import SEATED_FACE, SEATED_HAND, TABLE_Z
from nicol_core.skills import SkillError
from nicol_drivers.sim.stage import EYE_LENS

pytestmark = pytest.mark.slow

ASIDE = (1.3, 0.7, 1.5)


def now():
    return asyncio.get_running_loop().time()


class Room(Rig):
    """With a user who is reported 15 times a second, and a record of every posture."""

    def __init__(self, *objects):
        super().__init__(*objects)
        self.kinematics = Kinematics()
        self.report = None  # a function of the time, giving the arguments of `User.see`
        self.times, self.postures = [0.0], [self.joints()]

    def run(self, coroutine):
        async def reporting():
            while True:
                if self.report:
                    self.user.see(*self.report(now()))
                await asyncio.sleep(1 / 15)

        async def both():
            task = asyncio.create_task(reporting())
            await asyncio.sleep(0)
            try:
                await coroutine
            finally:
                task.cancel()

        def tick(seconds):
            self.world.advance(seconds)
            self.times.append(self.times[-1] + seconds)
            self.postures.append(self.joints())

        run_virtually(both(), tick)

    def off(self, target):
        """How far the line of sight passes from a point."""
        self.kinematics.set(self.joints())
        return miss(*(self.kinematics.position(f"head_tool{i}_link") for i in (0, 1)), target)

    def head_speeds(self, start=0.0, end=math.inf):
        times = np.arange(start, min(end, self.times[-1]), 0.1)
        angles = np.array([HEAD.pick(each) for each in self.postures])
        return np.diff([np.interp(times, self.times, each) for each in angles.T]).T / 0.1

    def nearest_arm(self, points):
        """Over the whole record, from the middle of any shape of an arm."""
        kinematics, least = self.kinematics, math.inf
        arms = np.isin(kinematics.model.geom_contype, (0, FIXED), invert=True)
        for posture in self.postures:
            kinematics.set(posture)
            offsets = kinematics.data.geom_xpos[arms][:, None] - points
            least = min(least, np.linalg.norm(offsets, axis=2).min())
        return least


@pytest.mark.parametrize(
    "report",
    [
        (None,),
        (ASIDE, ASIDE, (), 150),
        ((math.nan, 0.5, 1.2), (1.0, math.inf, 1.0)),
        ((1e308, 1e308, 1.2), (-50.0, 0.0, 1.0)),
    ],
)
def test_a_report_that_is_empty_old_or_absurd_means_the_usual_seat(report):
    user = User(lambda: 100.0)
    user.see(ASIDE, ASIDE)
    user.see(*report)
    assert (user.face(), user.hand()) == (SEATED_FACE, SEATED_HAND)
    assert set(user.parts()) == {SEATED_FACE, SEATED_HAND}


def test_a_hand_that_is_lost_is_first_remembered_and_then_expected_before_the_user():
    clock, hand = [0.0], (1.0, 0.4, 1.1)
    user = User(lambda: clock[0])
    user.see(ASIDE, hand)
    for clock[0], expected in ((1.0, hand), (3.0, (1.05, 0.7, 0.85))):
        user.see(ASIDE)
        assert user.hand() == expected


@pytest.mark.parametrize(("target", "index"), [("user", 0), ("hand", 1)])
def test_the_head_follows_smoothly_while_it_lingers_and_then_returns(target, index):
    room, errors = Room(), []
    room.report = lambda t: ((1.4, 0.3 * t - 0.8, 1.4), (1.0, 0.6 - 0.25 * t, 1.0))

    async def scenario():
        head = room.head(linger=4)
        head.show("acting")
        await look.function(head, target)
        await asyncio.sleep(1)
        head.show("idle")
        for _ in range(14):
            await asyncio.sleep(0.2)
            errors.append(room.off(room.report(now())[index]))
        await asyncio.sleep(2.5)

    room.run(scenario())
    turning = np.abs(room.head_speeds(1.6, 4.4)[:, 0])
    assert max(errors) < 0.2 and room.at_rest()
    assert turning.min() > 0.1 and np.abs(np.diff(turning)).max() < 0.15


def test_noise_does_not_move_the_head():
    room, noise = Room(), np.random.default_rng(0)
    room.report = lambda _: (tuple(ASIDE + noise.uniform(-0.02, 0.02, 3)),)

    async def scenario():
        room.head().show("speaking")
        await asyncio.sleep(8)

    room.run(scenario())
    assert len(room.sent) == 1 and room.off(ASIDE) < 0.05


def test_reports_that_leap_leave_the_head_within_its_speed_and_its_limits():
    room = Room()
    places = [(0.3, 2.0, 0.2), (-1.0, -0.5, 3.0), (0.26, 0.0, 1.5), (0.3, -2.0, 0.0), ASIDE]
    room.report = lambda t: (places[int(t / 1.3) % len(places)],)

    async def scenario():
        room.head().show("thinking")
        await asyncio.sleep(8)

    room.run(scenario())
    sent = np.vstack([each.positions for each in room.sent])
    lower, upper = room.kinematics.limits(HEAD.joints)
    assert 1.0 < np.abs(room.head_speeds()).max() <= 1.5
    assert (sent >= lower).all() and (sent <= upper).all()


def test_the_attentive_head_faces_the_user_through_a_gap_in_the_reports_and_then_the_seat():
    room = Room()
    room.report = lambda _: (ASIDE,)

    async def scenario():
        room.head().show("listening")
        await asyncio.sleep(2)
        room.report = None
        await asyncio.sleep(6)
        assert room.off(ASIDE) < 0.03
        room.user.see(None)
        await asyncio.sleep(2.5)
        assert room.off(SEATED_FACE) < 0.03

    room.run(scenario())


def test_a_head_that_the_driver_has_held_goes_on_from_where_it_is():
    room = Room()
    room.report = lambda t: ((0.6, 1.5 if t < 3 else 1.0, 1.3),)

    async def scenario():
        room.head().show("listening")
        await asyncio.sleep(0.3)
        room.world.hold()
        await asyncio.sleep(5)

    room.run(scenario())
    assert np.abs(room.head_speeds()).max() <= 1.5 and room.off((0.6, 1.0, 1.3)) < 0.03


@pytest.mark.parametrize("target", ["user", "table", None])
def test_after_a_stop_the_head_neither_follows_nor_returns(target):
    room = Room()
    room.report = lambda t: ((1.4, math.sin(t), 1.4),)

    async def scenario():
        head = room.head()
        head.show("acting" if target else "speaking")
        task = asyncio.create_task(look.function(head, target) if target else asyncio.sleep(9))
        await asyncio.sleep(2)
        task.cancel()
        head.stop()
        head.show("idle")
        await asyncio.sleep(6)

    room.run(scenario())
    assert np.abs(room.head_speeds(2.3)).max() < 0.01 and not room.at_rest()


def test_after_a_stop_a_push_waits_for_a_new_look():
    room = Room(("lemon", 0.5, 0))
    stale = room.objects()
    room.objects = lambda: stale

    async def next_look():
        room.objects = list
        return []

    room.next_look = next_look
    room.arms.doubt_table()
    with pytest.raises(SkillError, match="cannot see the lemon"):
        room.run(room.arms.push(stale[0]))
    assert room.sent == []


@pytest.mark.parametrize(
    ("face", "others"),
    [
        (ASIDE, []),
        ((0.75, 0.0, 1.25), []),
        (SEATED_FACE, [(0.8, 0.25, 1.2), (0.8, -0.25, 1.2), (math.nan, 0.0, 0.0)]),
    ],
)
def test_the_finger_points_at_the_user_from_a_distance(face, others):
    room, misses = Room(), []
    room.report = lambda _: (face, None, others)
    room.run(point.function(room.arms, "user"))
    for posture, side in itertools.product(room.postures, "lr"):
        room.kinematics.set(posture)
        finger = (room.kinematics.position(f"{side}_I{part}") for part in ("proximal", "tip"))
        misses.append(miss(*finger, face))
    assert min(misses) < 0.03 and room.at_rest()
    assert room.nearest_arm([face, *others[:2]]) > 0.3


@pytest.mark.parametrize("face", [(0.3, 0.0, 1.2), (0.2, -0.35, 1.2)])
def test_a_user_among_the_arms_is_not_pointed_at(face):
    room = Room()
    room.report = lambda _: (face, (0.45, 0.4, 1.1))
    with pytest.raises(SkillError):
        room.run(room.arms.point_at_user())
    assert room.sent == []


def test_the_arm_holds_when_the_user_reaches_into_its_way():
    room, hand = Room(), (0.7, -0.2, 1.22)
    room.report = lambda _: (SEATED_FACE, hand if room.sent else None)

    async def scenario():
        with pytest.raises(SkillError, match="came close"):
            await room.arms.point_at_user()
        await asyncio.sleep(3)

    room.run(scenario())
    assert room.sent and room.nearest_arm([hand]) > 0.3


def test_the_sweep_shows_the_whole_table_but_for_the_rims_behind_the_arms():
    kinematics, seen = Kinematics(), set()
    model, data, hit = kinematics.model, kinematics.data, np.zeros(1, np.int32)
    solid, face = np.array([0, 0, 0, 1, 0, 0], np.uint8), model.body("face_link").id
    places = set(itertools.product(np.linspace(0.05, 0.95, 19), np.linspace(-0.95, 0.95, 39)))
    for pose in SWEEP:
        kinematics.set(REST | HEAD.named(pose))
        eye = Camera(EYE_LENS, kinematics.position(EYE_FRAME), kinematics.rotation(EYE_FRAME))
        for place in places - seen:
            ray = np.array([*place, TABLE_Z + 0.03]) - eye.position
            blocked = 0 <= mujoco.mj_ray(model, data, eye.position, ray, solid, 1, face, hit) < 1
            if eye.sees(eye.position + ray, margin=20) and not blocked:
                seen.add(place)
    assert len(seen) > 0.96 * len(places)
    assert all(abs(y) > 0.82 or x < 0.08 for x, y in places - seen)


def test_the_sweep_waits_at_each_pose_for_a_look_and_ends_at_rest():
    room, looks = Room(), []

    async def next_look():
        asked = HEAD.pick(room.joints())
        await asyncio.sleep(1.5)
        looks.append((asked, HEAD.pick(room.joints())))

    room.next_look = next_look
    room.run(look.function(room.head(), "table"))
    assert np.array(looks) == pytest.approx(np.array([(each, each) for each in SWEEP]), abs=0.004)
    assert room.at_rest()


def test_a_sweep_without_sight_fails_and_the_head_comes_back():
    room = Room()
    room.next_look = lambda: asyncio.Event().wait()

    async def scenario():
        with pytest.raises(SkillError, match="sight does not answer"):
            await room.head().sweep()
        await asyncio.sleep(2)

    room.run(scenario())
    assert room.at_rest()
