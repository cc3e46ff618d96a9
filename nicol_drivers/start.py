"""What a driver's `start.prepare(profile, folder)` needs, and what it tells the starters."""

import asyncio
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Driver:
    nodes: tuple[tuple[str, str, int], ...] = ()  # name, module and niceness
    environment: Mapping[str, str] = field(default_factory=dict)  # for every node
    namespace: str = ""  # for every node


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but also inside the running loop from which `ros2 launch` calls."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
