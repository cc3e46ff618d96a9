"""The `nicol` and `arms` nodes as processes of their own, on a stand-in, with a table to see."""

import contextlib
import os
import subprocess
import sys
import time

import numpy as np
from geometry_msgs.msg import PolygonStamped
from nicol_interfaces.action import Step
from nicol_interfaces.msg import BodyState, TableObjects
from rclpy.action import ActionClient
from stack import everywhere, ros_node, until
from std_msgs.msg import Empty
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from nicol_core.body import GROUPS
from nicol_core.profiles import load_profile, write_profile
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, STREAM
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.start import prepare
from nicol_drivers.nicol.wrists import record


def off_path(points, path):
    """From each point (m, k) to the nearest place on the line through those of a path (n, k)."""
    starts, steps = path[:-1], np.diff(path, axis=0)
    lengths, offsets = (steps**2).sum(axis=1) + 1e-18, []
    for point in points:
        shares = np.clip(((point - starts) * steps).sum(axis=1) / lengths, 0, 1)
        away = point - starts - shares[:, None] * steps
        offsets.append(away[(away**2).sum(axis=1).argmin()])
    return np.array(offsets)


class Rig:
    def __init__(self, bridge, folder, objects, checked=True, **settings):
        self.bridge, self._folder, self._objects = bridge, folder, objects
        self.state, self.watching = None, True
        self.trajectories = []  # when heard, group, trajectory
        self.processes = {}
        profile = load_profile()
        profile["nicol"] |= {"port": bridge.port, **settings}
        prepare(profile, folder)
        record(NicolSettings(**profile["nicol"]), passed=checked)
        write_profile(profile, folder / "parameters.yaml")

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            stack.callback(lambda: [self.kill(name) for name in self.processes])
            self.start("nicol")
            self.start("arms")
            self.node = node = stack.enter_context(ros_node())
            node.create_subscription(BodyState, "body/state", self._hear_state, LATCHED)
            for group in GROUPS:
                node.create_subscription(
                    JointTrajectory, group.topic, self._recorder(group), STREAM
                )
            self._table = node.create_publisher(TableObjects, "objects", LATCHED)
            self._watched = node.create_publisher(PolygonStamped, "user/watched", STREAM)
            node.create_timer(0.5, self._show_table)
            self._stop = node.create_publisher(Empty, "stop", STREAM)
            self._enable = node.create_client(SetBool, "body/enable")
            self._steps = ActionClient(node, Step, "arms/step")
            beats = []
            node.create_subscription(Empty, "arms/heartbeat", beats.append, 1)
            # The beats begin once the arms feel every joint; a few more leave time for discovery.
            until(lambda: len(beats) > 6 and self.state and self._steps.server_is_ready(), 180)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._exit.close()

    def start(self, name):
        module = {"nicol": "nicol_drivers.nicol.node", "arms": "nicol_actions.arms.node"}[name]
        arguments = ["--params-file", str(self._folder / "parameters.yaml")]
        self.processes[name] = subprocess.Popen(
            [sys.executable, "-m", module, "--ros-args", *arguments, "--disable-external-lib-logs"],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def enable(self):
        def enabled():
            reply = self._enable.call_async(SetBool.Request(data=True))
            deadline = time.monotonic() + 3  # A reply to a client not yet discovered is lost.
            until(lambda: reply.done() or time.monotonic() > deadline)
            return reply.done() and reply.result().success

        until(enabled)
        until(lambda: not self.state.refusal)
        time.sleep(0.3)  # for the arms to hear of it too

    def stop(self):
        self._stop.publish(Empty())

    def begin(self, skill, thing):
        """Returns a function that gives the result, or None until there is one."""
        objects = [messages.write_object(thing)]
        goal = Step.Goal(kind=Step.Goal.ACTION, name=skill, args=[thing.name], objects=objects)

        async def perform():  # in the executor, or rclpy may drop a reply that comes too soon
            handle = await self._steps.send_goal_async(goal)
            return (await handle.get_result_async()).result

        return self.node.executor.create_task(perform).result

    def _hear_state(self, state):
        self.state = state

    def _show_table(self):
        now = self.node.get_clock().now().to_msg()
        self._table.publish(messages.write_objects(self._objects, now))
        if self.watching:
            self._watched.publish(everywhere())

    def _recorder(self, group):
        def note(message):
            if message.points:
                trajectory = messages.read_trajectory(message)
                self.trajectories.append((time.monotonic(), group, trajectory))

        return note
