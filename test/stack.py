"""A real `nicol sim` or its like, and a ROS node of the test's own beside it."""

import contextlib
import http.client
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import rclpy
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions


def until(condition, timeout=60):
    """The condition's first true value. The timeout only keeps a failing test from hanging."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def ask(node, send, *arguments):
    """The future of a request. rclpy drops an answer that overtakes another thread's send."""
    return until(node.executor.create_task(send, *arguments).result)


def alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Stack:
    def __init__(self, folder, *arguments, command="sim"):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._output = folder / "output"
        start = [sys.executable, "-m", "nicol_app", command, "--no-browser"]
        with self._output.open("wb") as output:
            self.process = subprocess.Popen(
                [*start, "--port", str(self.port), *arguments], stdout=output, stderr=output
            )

    def __enter__(self):
        try:
            until(lambda: "is ready" in self.output or self.process.poll() is not None, 3600)
            assert self.process.poll() is None, self.output
        except BaseException:
            self.__exit__()
            raise
        self.pids = {name: node["pid"] for name, node in self.state()["nodes"].items()}
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    @property
    def output(self):
        return self._output.read_text(errors="replace")

    def logs(self):
        folder = Path(self.output.partition("(logs in ")[2].partition(")\n")[0])
        return "".join((folder / f"{name}.log").read_text() for name in self.pids)

    def request(self, method, route, body=None, kind="application/json"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 180)) as link:
            data = body if isinstance(body, bytes) else json.dumps(body)
            link.request(method, f"/api/{route}", data, {"Content-Type": kind})
            response = link.getresponse()
            return response.status, json.load(response)

    def state(self):
        return self.request("GET", "state")[1]

    def say(self, text):
        return self.request("POST", "say", {"text": text})[1]

    def kill(self, name):
        self.pids[name] = self.state()["nodes"][name]["pid"]
        os.kill(self.pids[name], signal.SIGKILL)

    def wait_for_restart(self, name):
        def successor():
            with contextlib.suppress(OSError):
                state = self.state()
                pid = state["nodes"][name]["pid"]
                return state["ready"] and pid != self.pids[name] and pid

        self.pids[name] = until(successor, 180)


@contextlib.contextmanager
def ros_node():
    rclpy.init(
        args=["--ros-args", "--disable-external-lib-logs"],
        signal_handler_options=SignalHandlerOptions.NO,
    )
    node, executor = rclpy.create_node("test"), SingleThreadedExecutor()
    executor.add_node(node)
    thread = threading.Thread(target=executor.spin)
    thread.start()
    try:
        yield node
    finally:
        executor.shutdown()
        thread.join()
        node.destroy_node()
        rclpy.shutdown()


def everywhere():
    """For `user/watched`, in place of a camera."""
    corners = itertools.product((-5.0, 5.0), repeat=3)
    return PolygonStamped(polygon=Polygon(points=[Point32(x=x, y=y, z=z) for x, y, z in corners]))
