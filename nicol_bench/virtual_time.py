"""An event loop whose clock jumps over every sleep."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run_virtually(
    coroutine: Coroutine[Any, Any, T], on_tick: Callable[[float], object] = lambda _: None
) -> T:
    """`on_tick` is told the seconds of each jump."""

    class Selector(selectors.DefaultSelector):
        now = 0.0

        def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
            if timeout:
                self.now += timeout
                on_tick(timeout)
            return super().select(None if timeout is None else 0)

    selector = Selector()

    class Loop(asyncio.SelectorEventLoop):
        def time(self) -> float:
            return selector.now

    with asyncio.Runner(loop_factory=lambda: Loop(selector)) as runner:
        return runner.run(coroutine)
