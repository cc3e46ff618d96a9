"""MoveIt as a `Router`.

It runs in a process of its own, which is this module's main. moveit_py keeps Python's lock while
it plans, which in the arm node would hold up the stop and the heartbeat, and takes over signals.
"""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from nicol_actions.arms.moveit.srdf import group_name
from nicol_actions.arms.passage import Obstacle, Passage
from nicol_core.body import ARMS, Array, Joints
from nicol_core.errors import NicolError
from nicol_core.files import read_yaml
from nicol_core.kinematics import Kinematics
from nicol_core.paths import config_dir, urdf_file
from nicol_core.profiles import write_profile
from nicol_core.skills import SkillError

_MODULE = "nicol_actions.arms.moveit.router"
_NAMESPACE = "/nicol_moveit"  # away from the scene topics of a robot's own move_group
_TO_START, _TO_PLAN = 60.0, 20.0  # s before the process counts as hung
_STRAIGHT = 1e-6  # by which two directions may differ


class MoveItRouter:
    def __init__(self) -> None:
        self._limits = Kinematics().limits
        self._turn = threading.Lock()  # The thread of a cancelled skill may still be waiting.
        self._closed = False
        try:
            self._start()
        except (EOFError, OSError):
            raise NicolError("MoveIt did not start; the arm node's log has its words.") from None

    def route(self, passage: Passage) -> Array:
        arm = ARMS[passage.side]
        lower, upper = self._limits(arm.joints)
        start = arm.pick(passage.start)
        # MoveIt refuses a start that is measured a hair beyond a joint's range.
        within = passage.start | arm.named(np.clip(start, lower, upper))
        with self._turn:
            try:
                if self._process.poll() is not None and not self._closed:
                    self._start()
                self._link.send(replace(passage, start=within))
                path = self._answer(_TO_PLAN)
            except (EOFError, OSError):
                self._end()
                raise SkillError("My motion planner does not answer.") from None
        if path is None:
            raise SkillError("I cannot find a free way for my arm.")
        return _corners(np.vstack([start, path[1:-1], passage.goal]))

    def close(self) -> None:
        self._closed = True
        self._end()

    def _start(self) -> None:
        self._link, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-Pm", _MODULE, str(theirs.fileno())], pass_fds=[theirs.fileno()]
            )
        self._answer(_TO_START)

    def _answer(self, seconds: float) -> Any:
        if not self._link.poll(seconds):
            self._end()
            raise TimeoutError
        return self._link.recv()

    def _end(self) -> None:
        self._process.terminate()  # MoveIt then leaves the ROS graph, and has nothing to save.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1.0)
        self._process.kill()
        self._process.wait()


def _corners(path: Array) -> Array:
    """The path without the many postures that OMPL puts along each straight line."""
    steps = np.diff(path, axis=0)
    ways = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(min=1e-12)
    turns = np.linalg.norm(np.diff(ways, axis=0), axis=1) > _STRAIGHT
    return np.asarray(path[np.r_[True, turns, True]])


def _open_moveit() -> Any:
    from moveit.planning import MoveItPy

    folder = config_dir() / "moveit"
    parameters = read_yaml(folder / "planning.yaml") | {
        "robot_description": urdf_file().read_text(),
        "robot_description_semantic": (folder / "nicol.srdf").read_text(),
    }
    # `config_dict` would address them to a node without a namespace.
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
        write_profile({"moveit": parameters}, Path(file.name))
        return MoveItPy(
            node_name="moveit",
            name_space=_NAMESPACE,
            launch_params_filepaths=[file.name],
            provide_planning_service=False,
        )


def _plan(moveit: Any, passage: Passage) -> Array | None:
    from moveit.core.robot_state import RobotState

    def state(joints: Joints) -> Any:
        made = RobotState(moveit.get_robot_model())
        made.set_to_default_values()
        made.joint_positions = joints
        made.update()
        return made

    with moveit.get_planning_scene_monitor().read_write() as scene:
        scene.remove_all_collision_objects()
        for index, box in enumerate(passage.obstacles):  # Two may have one name.
            scene.apply_collision_object(_collision_object(f"obstacle{index}", box))
    arm, planner = ARMS[passage.side], moveit.get_planning_component(group_name(passage.side))
    planner.set_start_state(robot_state=state(passage.start))
    planner.set_goal_state(robot_state=state(passage.start | arm.named(passage.goal)))
    if not (response := planner.plan()):
        return None
    way = response.trajectory.get_robot_trajectory_msg().joint_trajectory
    columns = [way.joint_names.index(name) for name in arm.joints]
    return np.array([point.positions for point in way.points])[:, columns]


def _collision_object(name: str, box: Obstacle) -> Any:
    from geometry_msgs.msg import Point, Pose, Quaternion
    from moveit_msgs.msg import CollisionObject
    from shape_msgs.msg import SolidPrimitive
    from std_msgs.msg import Header

    x, y, z = map(float, box.centre)
    length, width, height = map(float, box.size)
    solid = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[length, width, height])
    if box.round:
        solid = SolidPrimitive(type=SolidPrimitive.CYLINDER, dimensions=[height, length / 2])
    turn = Quaternion(z=float(np.sin(box.heading / 2)), w=float(np.cos(box.heading / 2)))
    return CollisionObject(
        header=Header(frame_id="world"),
        id=name,
        primitives=[solid],
        primitive_poses=[Pose(position=Point(x=x, y=y, z=z), orientation=turn)],
        operation=CollisionObject.ADD,
    )


def _serve(link: Connection) -> NoReturn:
    """Answer requests until it is told to end, or the arm node has."""
    for number in (signal.SIGINT, signal.SIGTERM):  # rclcpp passes these on to us.
        signal.signal(number, signal.default_int_handler)
    moveit = _open_moveit()
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):
        link.send(None)
        while True:
            link.send(_plan(moveit, link.recv()))
    moveit.shutdown()
    os._exit(0)  # Its threads would outlive the interpreter.


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
