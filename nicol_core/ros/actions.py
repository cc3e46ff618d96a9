"""ROS actions and services as coroutines. Cancelling a goal cancels a task, and the reverse."""

import asyncio
import math
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.task import Future

from nicol_core.errors import NicolError
from nicol_core.ros.runtime import STREAM, RosNode

_DISCOVERY = 3.0  # s to wait for a server that has not been seen yet
# s for an answer. DDS goes on showing a killed server for a while, and requests to it are lost.
_ACCEPTANCE, _RESPONSE = 10.0, 30.0
_RESULT_TIMEOUT = 30  # s; results that pile up slow every later goal
_RESEND = 1.0  # s
# ROS's default queues hold ten requests, and drop the oldest in silence.
_QUEUES = {f"{part}_service_qos_profile": STREAM for part in ("goal", "result", "cancel")}


class UnavailableError(NicolError):
    """The node that should answer does not."""


def serve_action(
    node: RosNode,
    kind: Any,
    name: str,
    handler: Callable[[Any, Callable[[Any], None]], Awaitable[Any]],
    succeeded: Callable[[Any], bool] = lambda _: True,
) -> None:
    """Run `handler(goal, send_feedback)` as a task for each goal. It returns the result."""
    tasks: dict[bytes, asyncio.Task[Any]] = {}

    async def run(handle: Any) -> Any:
        try:
            return await handler(handle.request, handle.publish_feedback)
        except Exception:
            traceback.print_exc()  # One bad goal is aborted; the node goes on.
            return None

    def start(key: bytes, handle: Any, outcome: Future) -> None:
        def finish(task: asyncio.Task[Any]) -> None:
            del tasks[key]
            outcome.set_result(None if task.cancelled() else task.result())
            node.ros.executor.wake()

        tasks[key] = node.spawn(run(handle))
        tasks[key].add_done_callback(finish)

    # ROS calls these two in its own thread.
    async def execute(handle: Any) -> Any:
        result = None
        if not handle.is_cancel_requested:
            key, outcome = bytes(handle.goal_id.uuid), Future()
            node.loop.call_soon_threadsafe(start, key, handle, outcome)
            result = await outcome
        if handle.is_cancel_requested:
            handle.canceled()
        elif result is not None and succeeded(result):
            handle.succeed()
        else:
            handle.abort()
        return kind.Result() if result is None else result

    def cancel(handle: Any) -> CancelResponse:
        key = bytes(handle.goal_id.uuid)
        node.loop.call_soon_threadsafe(lambda: key in tasks and tasks[key].cancel())
        return CancelResponse.ACCEPT

    ActionServer(
        node.ros,
        kind,
        name,
        execute,
        cancel_callback=cancel,
        result_timeout=_RESULT_TIMEOUT,
        **_QUEUES,
    )


class ActionCaller:
    def __init__(self, node: RosNode, kind: type, name: str) -> None:
        self._client = ActionClient(node.ros, kind, name, **_QUEUES)
        self._peer = _Peer(node, name, self._client.server_is_ready)
        self._ros, self._status = node.ros, node.ros.resolve_topic_name(f"{name}/_action/status")

    async def __call__(self, goal: Any, on_feedback: Callable[[Any], None] = lambda _: None) -> Any:
        """The goal's result, however it ended."""
        peer, loop = self._peer, asyncio.get_running_loop()

        def deliver(message: Any) -> None:
            loop.call_soon_threadsafe(on_feedback, message.feedback)

        await peer.discover()
        accepted = peer.ask(lambda: self._client.send_goal_async(goal, deliver))
        try:
            handle = await peer.answer(accepted, _ACCEPTANCE)
            if not handle.accepted:
                raise UnavailableError(f"{peer.name} refused the goal.")
            servers, result = self._servers(), peer.ask(handle.get_result_async)
            return (await peer.answer(result, replaced=lambda: self._servers() - servers)).result
        except (asyncio.CancelledError, UnavailableError):
            accepted.add_done_callback(self._cancel)
            raise

    def _servers(self) -> set[bytes]:
        """A restarted one has another id, and knows nothing of earlier goals."""
        publishers = self._ros.get_publishers_info_by_topic(self._status)
        return {bytes(each.endpoint_gid) for each in publishers}

    def _cancel(self, accepted: asyncio.Future[Any]) -> None:
        if not accepted.exception():
            self._peer.ask(accepted.result().cancel_goal_async)


class ServiceCaller:
    def __init__(self, node: RosNode, kind: type, name: str, repeatable: bool = False) -> None:
        """A `repeatable` request does no harm twice, and is sent until it is answered.

        One that is sent just after a restart may reach only the server that was killed.
        """
        self._repeatable = repeatable
        self._client = node.ros.create_client(kind, name, qos_profile=STREAM)
        self._peer = _Peer(node, name, self._client.service_is_ready)

    @property
    def available(self) -> bool:
        return bool(self._client.service_is_ready())

    async def __call__(self, request: Any) -> Any:
        await self._peer.discover()
        response = self._send(request)
        if not self._repeatable:
            return await self._peer.answer(response, _RESPONSE)
        responses = [response]
        while len(responses) * _RESEND < _RESPONSE:
            done, _ = await asyncio.wait(responses, timeout=_RESEND, return_when="FIRST_COMPLETED")
            if done:
                return done.pop().result()
            await self._peer.discover()
            responses.append(self._send(request))
        raise UnavailableError(f"The node that serves {self._peer.name} does not answer.")

    def _send(self, request: Any) -> asyncio.Future[Any]:
        return self._peer.ask(lambda: self._client.call_async(request))


class _Peer:
    """A server, which may be absent or may die before it answers."""

    def __init__(self, node: RosNode, name: str, alive: Callable[[], bool]) -> None:
        self._node, self.name, self._alive = node, name, alive

    async def discover(self) -> None:
        deadline = self._node.loop.time() + _DISCOVERY
        while not self._alive():
            if self._node.loop.time() > deadline:
                raise UnavailableError(f"No node serves {self.name}.")
            await asyncio.sleep(0.05)

    def ask(self, send: Callable[[], Future]) -> asyncio.Future[Any]:
        """Send from the ROS thread: rclpy drops an answer that overtakes another thread's send."""
        loop = self._node.loop
        answer = loop.create_future()

        def deliver(done: Future) -> None:
            loop.call_soon_threadsafe(answer.set_result, done.result())

        def attempt() -> None:
            try:
                send().add_done_callback(deliver)
            except Exception as error:  # Here it would end the whole node.
                loop.call_soon_threadsafe(answer.set_exception, error)

        self._node.ros.executor.create_task(attempt)
        return answer

    async def answer(
        self,
        future: asyncio.Future[Any],
        patience: float = math.inf,
        replaced: Callable[[], object] = lambda: False,
    ) -> Any:
        while not future.done():
            await asyncio.wait([future], timeout=1.0)
            patience -= 1.0
            if not future.done() and (patience <= 0 or not self._alive() or replaced()):
                raise UnavailableError(f"The node that serves {self.name} has gone.")
        return future.result()
