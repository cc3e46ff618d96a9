"""A stand-in for NICOL behind rosbridge. It knows nothing of the driver.

As in ROBOTIS' controller, a goal starts a minimum-jerk curve from the present position, velocity
and acceleration, which runs to its end unless another goal replaces it. The servos are ideal.

    python test/hardware_standin.py [PORT]
"""

import asyncio
import bisect
import json
import math
import sys
import threading
import time
from dataclasses import dataclass

import numpy as np
from aiohttp import web

PI = math.pi
ARM = [f"joint{number}" for number in range(1, 9)]
AFTER_ARM = ["jointI1", "jointL1R1", "jointM1", "jointT0", "jointT1"]
HAND_ONLY = ["jointT0", "jointT1", "jointI1", "jointM1", "jointL1R1"]
NECK = ["joint_head_y", "joint_head_z"]
FACE = "/NICOL/face_expression_service"
TRAINED = {"neutral": True, "happiness": True, "sadness": True, "anger": False, "surprise": False}

_ELBOW_TO_TIPS = [(-1.5, 1.8), (-2.25, 1.5), (-2.9, 2.9), (-1.5708, 1.5708), (-PI, PI)]
_ELBOW_TO_TIPS += [(-PI, PI)] * 7
_OURS = {"joint_head_y": "joint_head_y", "joint_head_z": "joint_head_z", "jointL1R1": "jointR1"}


def _angle(motor, value):
    """A wrist turns a quarter of its goal, as measured on the robot."""
    if motor in HAND_ONLY:
        return (value + PI) / 4
    return value / 4 if motor in ARM[6:] else value


@dataclass(frozen=True)
class Curve:
    began: float
    seconds: float
    coefficients: np.ndarray  # (6, joints), lowest power first

    def at(self, when, derivative=0):
        polynomial = np.polynomial.polynomial
        tick = min(max(when - self.began, 0), self.seconds)
        return polynomial.polyval(tick, polynomial.polyder(self.coefficients, derivative))


class Controller:
    """In the robot's names and units. It keeps every curve, so the past can be measured."""

    def __init__(self, prefix, names, limits, posture):
        self.prefix, self.names, self.limits = prefix, names, dict(zip(names, limits, strict=True))
        self.curves = []
        self.put(posture, -math.inf)
        self.blocked = None  # the posture at which the servos are stuck

    def put(self, posture, when):
        self.curves.append(Curve(when, 0, np.vstack([posture, np.zeros((5, len(posture)))])))

    def at(self, when, derivative=0):
        index = bisect.bisect_right(self.curves, when, key=lambda curve: curve.began)
        return self.curves[index - 1].at(when, derivative)

    def joints(self, when):
        """In the names and units of our model, where a closed finger's joints are at 90°."""
        return {
            self.prefix + _OURS.get(name, name): _angle(name, value)
            for name, value in zip(self.names, self.at(when).tolist(), strict=True)
        }

    def moving(self, when):
        return when < self.curves[-1].began + self.curves[-1].seconds

    def take(self, order, request, when):
        """Positions count by their place, as on the robot. A mistake is a ValueError."""
        if not set(request) <= {"planning_group", "joint_position", "path_time"}:
            raise ValueError(f"no such fields: {sorted(request)}")
        wanted, seconds = request["joint_position"], request["path_time"]
        scalings = {"max_accelerations_scaling_factor", "max_velocity_scaling_factor"}
        if not set(wanted) <= {"joint_name", "position", *scalings}:
            raise ValueError(f"no such fields: {sorted(wanted)}")
        if self.prefix and request["planning_group"] != f"{self.prefix}arm":
            raise ValueError(f"wrong planning group {request['planning_group']}")
        if wanted["joint_name"] != order or len(wanted["position"]) != len(order):
            raise ValueError(f"wrong joints or order: {wanted['joint_name']}")
        if not 0.05 <= seconds <= 60:
            raise ValueError(f"path_time {seconds} is not in seconds")
        if order == HAND_ONLY and np.abs(self.at(when, 1)[:8]).max() > 0.01:
            raise ValueError("a goal for the hand alone while the arm moves")
        here, velocity, acceleration = (self.at(when, each) for each in range(3))
        goal = self.curves[-1].at(math.inf)
        for name, value in zip(order, wanted["position"], strict=True):
            if not self.limits[name][0] <= value <= self.limits[name][1]:
                raise ValueError(f"{name} at {value} is beyond its limits")
            goal[self.names.index(name)] = value
        t = seconds
        ends = [[t**3, t**4, t**5], [3 * t**2, 4 * t**3, 5 * t**4], [6 * t, 12 * t**2, 20 * t**3]]
        left = goal - here - velocity * t - acceleration * t**2 / 2
        higher = np.linalg.solve(ends, [left, -velocity - acceleration * t, -acceleration])
        self.curves.append(Curve(when, t, np.vstack([here, velocity, acceleration / 2, higher])))


class Nicol:
    """The controllers, at rest, with their topics and services."""

    def __init__(self):
        self.head = Controller("", NECK, [(-0.583, 1.282), (-1.5708, 1.5708)], [0.7, 0.0])
        self.left, self.right = (
            Controller(
                prefix,
                ARM + AFTER_ARM,
                [shoulder, *_ELBOW_TO_TIPS],
                [-1.35 * sign, -0.8, 0.4, 0, 0.4, 0, 1.2 * sign, 0, *[-3.1415] * 5],
            )
            for prefix, shoulder, sign in (("l_", (-2.5, 0), 1), ("r_", (0, 2.5), -1))
        )
        self.topics = {"/NICOL/joint_states": self.head}
        self.services = {"/NICOL/head/goal_joint_space_path": (self.head, NECK)}
        for side, arm in (("left", self.left), ("right", self.right)):
            space = f"/{side}/open_manipulator_p"
            self.topics[f"{space}/actuator_states"] = arm
            self.services[f"{space}/goal_joint_space_path"] = (arm, arm.names)
            self.services[f"{space}/goal_joint_space_path_hand_only"] = (arm, HAND_ONLY)
        self.calls = []  # service and request
        self.face = None

    def joints(self, when=None):
        when = time.monotonic() if when is None else when
        return self.head.joints(when) | self.left.joints(when) | self.right.joints(when)

    def call(self, service, request, when):
        self.calls.append((service, request))
        if service == FACE:
            if request != {
                "face_expression": (face := request["face_expression"]),
                "trained": TRAINED[face],
            }:
                raise ValueError(f"wrong request for the face: {request}")
            self.face = face
            return {"success": True}
        if service not in self.services:
            raise ValueError(f"Service {service} does not exist")
        controller, order = self.services[service]
        controller.take(order, request, when)
        return {"is_planned": True}


class Rosbridge(Nicol):
    """Serves it on loopback, from a thread. Leaving fails if a client has made a mistake."""

    def __init__(self, port=0, delay=0.01):
        super().__init__()
        self.port = port
        self.delay = delay  # s before a call reaches its controller
        self.mistakes = []
        self.operations = set()
        self.connections = 0
        self.silent = set()  # topics
        self.answer = None  # in place of carrying out a call: the fields of a reply, or "never"
        self._sockets = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self.listen()
        return self

    def __exit__(self, *_):
        self.go_down()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        assert not self.mistakes

    def listen(self):
        async def listen():
            application = web.Application()
            application.router.add_get("/", self._serve)
            self._runner = web.AppRunner(application, shutdown_timeout=0.1)
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
            self.port = self._runner.addresses[0][1]

        asyncio.run_coroutine_threadsafe(listen(), self._loop).result()

    def go_down(self):
        """Without a closing handshake. The controllers finish their curves."""

        async def go_down():
            for transport in self._sockets:
                transport.abort()
            await self._runner.cleanup()

        asyncio.run_coroutine_threadsafe(go_down(), self._loop).result()

    async def _serve(self, request):
        socket, transport, tasks = web.WebSocketResponse(compress=False), request.transport, []
        await socket.prepare(request)
        self._sockets.add(transport)
        self.connections += 1
        try:
            async for frame in socket:
                if frame.type != web.WSMsgType.TEXT:
                    break
                message = json.loads(frame.data)
                self.operations.add(message["op"])
                handle = {"subscribe": self._publish, "call_service": self._call}[message["op"]]
                tasks.append(asyncio.create_task(handle(socket, message)))
        finally:
            self._sockets.discard(transport)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        return socket

    async def _publish(self, socket, message):
        """As with rosbridge, a topic that nobody publishes is no error."""
        topic = message["topic"]
        if message["type"] != "sensor_msgs/JointState":
            self.mistakes.append(f"{topic} is no {message['type']}")
        while controller := self.topics.get(topic):
            if topic not in self.silent:
                now, stuck = time.monotonic(), controller.blocked
                state = {
                    "header": {"seq": 0, "stamp": {"secs": 1, "nsecs": 0}, "frame_id": ""},
                    "name": controller.names,
                    "position": (controller.at(now) if stuck is None else stuck).tolist(),
                    "velocity": [],
                    "effort": [],
                }
                await socket.send_json({"op": "publish", "topic": topic, "msg": state})
            await asyncio.sleep(max(0.01, message.get("throttle_rate", 0) / 1000))

    async def _call(self, socket, message):
        await asyncio.sleep(self.delay)
        service, reply = message["service"], self.answer
        if reply:
            self.calls.append((service, message["args"]))
        else:
            try:
                values = self.call(service, message["args"], time.monotonic())
                reply = {"values": values, "result": True}
            except (KeyError, TypeError, ValueError) as error:
                self.mistakes.append(f"{service}: {error!r}")
                print(self.mistakes[-1], file=sys.stderr)
                reply = {"values": str(error), "result": False}
        if reply != "never":
            head = {"op": "service_response", "service": service, "id": message["id"]}
            await socket.send_json(head | reply)


if __name__ == "__main__":
    with Rosbridge(int(sys.argv[1]) if sys.argv[1:] else 9090) as bridge:
        print(f"A stand-in for NICOL listens on 127.0.0.1:{bridge.port}.", flush=True)
        try:
            threading.Event().wait()
        except KeyboardInterrupt:
            print(f"It took {len(bridge.calls)} calls, {len(bridge.mistakes)} of them wrong.")
