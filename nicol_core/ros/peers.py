"""How the other nodes are doing, from what each reports on `nodes`."""

from collections.abc import Iterable

from nicol_interfaces.msg import NodeState

from nicol_core.ros.runtime import STREAM, RosNode

_SILENCE = 5.0  # s
_LOADING = 60.0  # s; a library that loads a model may keep its node from reporting


class Peers:
    def __init__(self, node: RosNode, expected: Iterable[str]) -> None:
        self._clock = node.loop.time
        self._expected = [name for name in expected if name]
        self._reports: dict[str, tuple[float, NodeState]] = {}
        self.subscription = node.subscribe(NodeState, "nodes", self._update, STREAM)

    @property
    def ready(self) -> bool:
        states = self.states()
        return all(states[name][0] == NodeState.READY for name in self._expected)

    def states(self) -> dict[str, tuple[str, int | None]]:
        """Each node's state and process id. One that has fallen silent is `down`."""
        states: dict[str, tuple[str, int | None]]
        states = dict.fromkeys(self._expected, (NodeState.STARTING, None))
        for name, (time, report) in self._reports.items():
            allowed = _SILENCE if report.state == NodeState.READY else _LOADING
            states[name] = (report.state if self._clock() - time < allowed else "down", report.pid)
        return states

    def _update(self, report: NodeState) -> None:
        self._reports[report.name] = (self._clock(), report)
