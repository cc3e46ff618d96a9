"""Measures the figures of docs/benchmarks.md: the real `arms` and `nicol` nodes on the stand-in.

python test/hardware_figures.py [ARM_SPEED ...]
"""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from hardware_rig import Rig, off_path
from hardware_standin import Rosbridge
from stack import until

from nicol_core.body import ARMS, HANDS
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject

LEMON = TableObject("1", "lemon", (0.5, 0.25, 0.83), (0.06, 0.06, 0.06))
PEAR = TableObject("2", "pear", (0.75, -0.45, 0.83), (0.07, 0.07, 0.07))
SIDE = {arm: side for side, arm in ARMS.items()}
KINEMATICS = Kinematics()


def fingertips(side, postures):
    """In mm."""
    tips = []
    for posture in postures:
        KINEMATICS.set(posture)
        tips.append(1000 * KINEMATICS.position(f"{side[0]}_Ibumper"))
    return np.array(tips)


def arm_legs(rig):
    return [each for each in rig.trajectories if each[1] in SIDE]


def follow(rig):
    """The largest distance from the path in rad and in mm, and the highest speed of a joint."""
    for skill, thing in (("point", PEAR), ("point", LEMON), ("give", LEMON)):
        began, result = time.monotonic(), until(rig.begin(skill, thing), 900)
        # Nothing pushes the lemon here, so the give ends with a complaint.
        assert result.ok or "hardly moved" in result.message, result.message
        print(f"  {skill}({thing.name}) took {time.monotonic() - began:.0f} s", flush=True)
    time.sleep(1)
    legs, worst = arm_legs(rig), []
    ends = [*(leg[0] for leg in legs[1:]), time.monotonic()]
    paths = {arm: [] for arm in SIDE}
    for (began, arm, trajectory), ended in zip(legs, ends, strict=True):
        side, times = SIDE[arm], np.arange(began, ended, 0.01)
        hands = [each for each in rig.trajectories if each[1] == HANDS[side]]
        hand = min(hands, key=lambda each: abs(each[0] - began))[2]
        real = [rig.bridge.joints(when) for when in times]
        paths[arm].append([trajectory.at(t) | hand.at(t) for t in trajectory.times])
        # A leg may begin while the arm is still finishing the one before.
        planned = [posture for leg in paths[arm][-2:] for posture in leg]
        angles = off_path(*(np.array([*map(arm.pick, each)]) for each in (real, planned)))
        tips = off_path(fingertips(side, real), fingertips(side, planned))
        speeds = [getattr(rig.bridge, side).at(when, 1)[:8] for when in times]
        worst.append(
            [np.abs(angles).max(), np.linalg.norm(tips, axis=1).max(), np.abs(speeds).max()]
        )
    return len(legs), *np.max(worst, axis=0)


def halt(rig, how, by_tip, later):
    """Halts a give where a joint or the tip is fastest. The speed, and travel in rad, mm, s."""
    before, result = len(arm_legs(rig)), rig.begin("give", LEMON)
    began, arm, trajectory = until(lambda: arm_legs(rig)[before:])[0]
    path = trajectory.positions
    steps = np.diff(fingertips(SIDE[arm], map(arm.named, path)) if by_tip else path, axis=0)
    fastest = np.linalg.norm(steps, 2 if by_tip else np.inf, axis=1).argmax()
    time.sleep(max(0, began + trajectory.times[fastest] + later - time.monotonic()))
    assert not rig.state.refusal, f"The machine is too busy: {rig.state.refusal}"
    halted = time.monotonic()
    how()
    until(result)
    time.sleep(2)
    last = getattr(rig.bridge, SIDE[arm]).curves[-1]
    real = [rig.bridge.joints(when) for when in np.arange(halted, time.monotonic(), 0.01)]
    angles, tips = np.array([arm.pick(each) for each in real]), fingertips(SIDE[arm], real)
    travel = np.abs(angles - angles[0]).max(), np.linalg.norm(tips - tips[0], axis=1).max()
    speed = np.abs(np.diff(angles[:2], axis=0)).max() / 0.01
    return speed, *travel, last.began + last.seconds - halted


def measure(speed):
    print(f"arm_speed {speed} rad/s", flush=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Rosbridge() as bridge,
        Rig(bridge, Path(folder), [LEMON, PEAR], arm_speed=speed, timeout=3.0) as rig,
    ):
        rig.enable()
        report = "  over {} legs: {:.4f} rad and {:.1f} mm off the path, {:.3f} rad/s at most"
        print(report.format(*follow(rig)), flush=True)

        def restart():
            rig.state = None
            rig.start("nicol")
            until(lambda: rig.state)

        for name, how, mend in (
            ("stop", rig.stop, lambda: None),
            ("lost connection", bridge.go_down, bridge.listen),
            ("dead driver", lambda: rig.kill("nicol"), restart),
        ):
            travels = []
            # Goals are 0.1 s apart, and the travel depends on how old the last one is.
            for by_tip, later in itertools.product((False, True), (0.0, 0.05)):
                travels.append(halt(rig, how, by_tip, later))
                for arm in (bridge.left, bridge.right):  # quicker than the way back to rest
                    arm.put(arm.curves[0].at(0), time.monotonic())
                mend()
                rig.enable()
                time.sleep(2)
            report = "  after a {} at {:.3f} rad/s: {:.3f} rad and {:.0f} mm in {:.2f} s"
            print(report.format(name, *np.max(travels, axis=0)), flush=True)


if __name__ == "__main__":
    data = tempfile.TemporaryDirectory()  # for the record of the wrists' check
    os.environ["NICOL_DATA"] = data.name
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)  # away from a robot that is running
    for each in map(float, sys.argv[1:] or (0.105, 0.5)):
        measure(each)
