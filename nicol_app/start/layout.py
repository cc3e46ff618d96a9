"""Which nodes start on this machine, and in which ROS namespace."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nicol_core.errors import NicolError


@dataclass(frozen=True)
class NodeLayout:
    namespace: str = ""  # absolute; empty for the root
    only: tuple[str, ...] = ()  # if any, no other node starts
    without: tuple[str, ...] = ()
    remote: tuple[str, ...] = ()  # started elsewhere, and waited for

    def starts(self, node: str) -> bool:
        return node in (self.only or [node]) and node not in (*self.without, *self.remote)

    def check(self, nodes: Sequence[str]) -> None:
        """`nodes` are all that this robot can have."""
        named = [*self.only, *self.without, *self.remote]
        for name in named:
            if name not in nodes:
                raise NicolError(f"This robot has no node {name!r}; it has {', '.join(nodes)}.")
            if named.count(name) > 1:
                raise NicolError(f"Name {name} in just one of only, without and remote.")


WHOLE = NodeLayout()


def read_names(text: str) -> tuple[str, ...]:
    if not (names := text.replace(",", " ").split()):
        raise NicolError("Name one or more nodes, as in objects,people.")
    return tuple(dict.fromkeys(names))


def read_namespace(text: str) -> str:
    name = text.strip("/")
    if name and not re.fullmatch(r"(?=.{,200}\Z)[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise NicolError(f"{text!r} is not a ROS namespace such as lab/robot_1.")
    return name and f"/{name}"
