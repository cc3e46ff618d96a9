"""Runs a node as an asyncio program. ROS spins in a thread, and only hands messages over."""

import asyncio
import contextlib
import dataclasses
import functools
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from nicol_interfaces.msg import NodeState
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import (
    DurabilityPolicy,
    QoSProfile,
    qos_policy_name_from_kind,
    qos_profile_sensor_data,
)
from rclpy.signals import SignalHandlerOptions

from nicol_core.errors import NicolError
from nicol_core.network import dds_environment
from nicol_core.restart_state import RestartState
from nicol_core.ros import diagnostics
from nicol_core.ros.parameters import declare_settings
from nicol_core.watchdog import Watchdog

T = TypeVar("T")

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# For a topic that several nodes latch: a depth of one would keep only one of their messages.
LATCHED_BY_MANY = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATEST = QoSProfile(depth=1)
STREAM = QoSProfile(depth=200)
SENSOR = qos_profile_sensor_data

# The kernel and the namespace in which a process id has its meaning.
_BOOT = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
MACHINE = f"{_BOOT}/{Path('/proc/self/ns/pid').stat().st_ino}"

_REPEAT = 60.0  # s before a warning is given again


class RosNode:
    """Every callback given to it runs on the asyncio loop."""

    def __init__(self, name: str, watchdog: Watchdog | None = None) -> None:
        self.name, self._watchdog = name, watchdog
        self.ros = rclpy.create_node(name)
        self.loop = asyncio.get_running_loop()
        self.ended: asyncio.Future[BaseException | None] = self.loop.create_future()
        self.cleanup = contextlib.AsyncExitStack()
        self.tasks: set[asyncio.Task[Any]] = set()
        self._warned: dict[str, float] = {}
        self._state = NodeState(
            name=name, state=NodeState.STARTING, pid=os.getpid(), machine=MACHINE
        )
        self._states = self.publisher(NodeState, "nodes", STREAM)
        self._diagnostics = self.publisher(DiagnosticArray, "/diagnostics", STREAM)

    @functools.cached_property
    def parameters(self) -> dict[str, Any]:
        """Declares the node's settings. Raises NicolError for a mistake in what it was given."""
        return declare_settings(self.ros, self.name)

    def settings(self, kind: type[T]) -> T:
        """The parameters in a dataclass."""
        names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
        return kind(**{name: self.parameters[name] for name in names})

    def publisher(self, kind: type, topic: str, qos: QoSProfile) -> Any:
        # Each handler of an event slows every wake of the executor.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return self.ros.create_publisher(kind, topic, qos, event_callbacks=events)

    def subscribe(
        self, kind: type, topic: str, callback: Callable[[Any], object], qos: QoSProfile
    ) -> Any:
        def deliver(message: Any) -> None:
            try:
                callback(message)
            except NicolError as error:
                self.warn(f"Ignored a message on {topic}: {error}")

        def mismatched(event: Any) -> None:
            policy = qos_policy_name_from_kind(event.last_policy_kind)
            self.warn(f"A publisher on {topic} cannot be heard: its {policy} does not fit.")

        return self.ros.create_subscription(
            kind,
            topic,
            lambda message: self.loop.call_soon_threadsafe(deliver, message),
            qos,
            event_callbacks=SubscriptionEventCallbacks(
                incompatible_qos=mismatched, use_default_callbacks=False
            ),
        )

    def unsubscribe(self, subscription: Any) -> None:
        self.ros.executor.create_task(self.ros.destroy_subscription, subscription)

    def serve(self, kind: type, name: str, handler: Callable[[Any], Any]) -> None:
        """Offer a service. `handler` turns a request into a response."""

        async def answer(request: Any) -> Any:
            return handler(request)

        self.ros.create_service(
            kind,
            name,
            lambda request, _: asyncio.run_coroutine_threadsafe(
                answer(request), self.loop
            ).result(),
            qos_profile=STREAM,
        )

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run in the background. An exception ends the node."""

        def finished(task: asyncio.Task[T]) -> None:
            self.tasks.discard(task)
            if not task.cancelled() and task.exception():
                self.end(task.exception())

        task = self.loop.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(finished)
        return task

    def now(self) -> Any:
        return self.ros.get_clock().now().to_msg()

    def warn(self, text: str) -> None:
        """A fault that comes with every message is told once a minute."""
        if text not in (recent := self._recent_warnings()):
            self._warned = recent | {text: self.loop.time()}
            self.ros.get_logger().warning(text)

    def diagnose(self, report: diagnostics.Report) -> None:
        """Say how a node is doing, if anyone listens."""
        if self._diagnostics.get_subscription_count():
            self._diagnostics.publish(report.message(self.ros.get_namespace(), self.now()))

    @property
    def is_ready(self) -> bool:
        return bool(self._state.state == NodeState.READY)

    def ready(self) -> None:
        if not self.is_ready:
            self._state.state = NodeState.READY
            self._feed_watchdog()
            self._states.publish(self._state)

    def end(self, error: BaseException | None = None) -> None:
        if not self.ended.done():
            self.ended.set_result(error)

    async def report_state(self) -> None:
        while True:
            self._feed_watchdog()
            self._states.publish(self._state)
            warnings = tuple(self._recent_warnings())
            self.diagnose(diagnostics.Report(self.name, self._state.state, os.getpid(), warnings))
            await asyncio.sleep(1.0)

    def _feed_watchdog(self) -> None:
        if self._watchdog and (self.is_ready or any(self.ros.subscriptions)):
            self._watchdog.feed(self.is_ready)

    def _recent_warnings(self) -> dict[str, float]:
        now = self.loop.time()
        return {told: at for told, at in self._warned.items() if now - at < _REPEAT}


def _choose_transports(name: str) -> None:
    started = RestartState(f"{name}-started")
    os.environ.update(dds_environment(os.environ, restarted=bool(started.recall())))
    started.save(True)


def run_node(name: str, main: Callable[[RosNode], Coroutine[Any, Any, None]]) -> NoReturn:
    """Call `main`, which may return once all is set up, and run until SIGINT or SIGTERM."""

    async def run() -> NoReturn:
        try:
            _choose_transports(name)
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        except (RuntimeError, NicolError) as refusal:  # such as a broken parameter file
            sys.exit(" ".join(re.sub(r", at \S+:\d+", "", str(refusal)).split()))
        node = RosNode(name, Watchdog())
        for number in (signal.SIGINT, signal.SIGTERM):
            node.loop.add_signal_handler(number, node.end)
        executor = SingleThreadedExecutor()
        executor.add_node(node.ros)

        def spin() -> None:
            try:
                executor.spin()
            except Exception as error:
                node.loop.call_soon_threadsafe(node.end, error)

        threading.Thread(target=spin, daemon=True).start()
        node.spawn(node.report_state())
        node.spawn(main(node))
        error = await node.ended
        if isinstance(error, NicolError):
            print(error, file=sys.stderr)
        elif error:
            traceback.print_exception(error)
        for task in node.tasks:
            task.cancel()
        cause = (str(error) or repr(error),) if error else ()
        node.diagnose(diagnostics.Report(name, diagnostics.DOWN, os.getpid(), cause))
        await asyncio.gather(*node.tasks, return_exceptions=True)
        await asyncio.sleep(0.2)  # for the cancellations and holds that this has sent
        await node.cleanup.aclose()
        executor.shutdown(timeout_sec=1.0)
        node.ros.destroy_node()
        rclpy.shutdown()
        sys.stderr.flush()
        os._exit(1 if error else 0)  # A normal exit would wait for models that are still running.

    asyncio.run(run())
