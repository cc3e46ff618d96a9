"""How the other nodes are doing, from what each reports on `nodes`."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable

from nicol_interfaces.msg import NodeState

from nicol_core.ros.diagnostics import DOWN
from nicol_core.ros.runtime import MACHINE, STREAM, RosNode

RESTART = 30.0  # s for which turns wait for a node that is being restarted

_SILENCE = 5.0  # s
_LOADING = 60.0  # s; a library that loads a model may keep its node from reporting


class _Process:
    """Another node's process.

    On this machine Linux tells of its end at once. On another, only its silence does.
    """

    def __init__(self, report: NodeState, on_lost: Callable[[], None]) -> None:
        self.report, self._on_lost = report, on_lost
        self._loop = asyncio.get_running_loop()
        self._silent = self._ended = False
        self._timer: asyncio.TimerHandle | None = None
        self._handle: int | None = None
        if report.machine == MACHINE:
            with contextlib.suppress(OSError, AttributeError):  # Not every kernel or Python has it.
                self._handle = os.pidfd_open(report.pid)
                self._loop.add_reader(self._handle, self.end)

    @property
    def state(self) -> str:
        return DOWN if self._silent or self._ended else str(self.report.state)

    def hear(self, report: NodeState) -> None:
        self.report, self._silent = report, False
        if self._timer:
            self._timer.cancel()
        allowed = _SILENCE if report.state == NodeState.READY else _LOADING
        self._timer = self._loop.call_later(allowed, self._fall_silent)

    def end(self) -> None:
        told = self._ended or (self._silent and self._handle is None)
        self._ended = True
        if self._handle is not None:
            self._loop.remove_reader(self._handle)
            os.close(self._handle)
            self._handle = None
        if not told:
            self._lose()

    def _fall_silent(self) -> None:
        self._silent = True
        if self._handle is None and not self._ended:  # One that is known to live is only slow.
            self._lose()

    def _lose(self) -> None:
        if self.report.state == NodeState.READY:
            self._on_lost()


class Peers:
    def __init__(
        self,
        node: RosNode,
        expected: Iterable[str] = (),
        on_lost: Callable[[str], object] = lambda _: None,
    ) -> None:
        """`on_lost` gets the name of a node that was ready, and has ended."""
        self._expected, self._on_lost = [name for name in expected if name], on_lost
        self._processes: dict[str, _Process] = {}
        node.subscribe(NodeState, "nodes", self._update, STREAM)

    @property
    def ready(self) -> bool:
        states = self.states()
        return all(states[name][0] == NodeState.READY for name in self._expected)

    def states(self) -> dict[str, tuple[str, int | None]]:
        """Each node's state and process id. One that has ended or fallen silent is `down`."""
        states: dict[str, tuple[str, int | None]]
        states = dict.fromkeys(self._expected, (NodeState.STARTING, None))
        return states | {name: (p.state, p.report.pid) for name, p in self._processes.items()}

    async def until_ready(self, patience: float | None, *names: str) -> None:
        """These nodes, or else the expected ones; for `patience` seconds at most."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while any(self.states()[n][0] != NodeState.READY for n in names or self._expected):
                    await asyncio.sleep(0.1)

    def _update(self, report: NodeState) -> None:
        def on_lost() -> None:
            self._on_lost(report.name)

        known = self._processes.get(report.name)
        if not known or (known.report.machine, known.report.pid) != (report.machine, report.pid):
            if known:
                known.end()
            self._processes[report.name] = _Process(report, on_lost)
        self._processes[report.name].hear(report)
