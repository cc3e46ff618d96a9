"""How a node is doing, in the form that ROS's monitors read on `/diagnostics`."""

from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from nicol_interfaces.msg import NodeState
from std_msgs.msg import Header

DOWN = "down"


@dataclass(frozen=True)
class Report:
    node: str
    state: str
    pid: int | None  # None if it has never been heard from
    warnings: tuple[str, ...] = ()  # the newest last

    def message(self, namespace: str, stamp: Any) -> DiagnosticArray:
        values = {"state": self.state, "pid": str(self.pid or "")}
        values |= {f"warning {number}": text for number, text in enumerate(self.warnings, 1)}
        status = DiagnosticStatus(
            level=self._level,
            name=f"{namespace}/{self.node}".lstrip("/"),
            message=": ".join([self.state, *self.warnings[-1:]]),
            hardware_id="nicol",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        return DiagnosticArray(header=Header(stamp=stamp), status=[status])

    @property
    def _level(self) -> Any:
        if self.pid is None:
            return DiagnosticStatus.STALE
        if self.state == DOWN:
            return DiagnosticStatus.ERROR
        well = self.state == NodeState.READY and not self.warnings
        return DiagnosticStatus.OK if well else DiagnosticStatus.WARN
