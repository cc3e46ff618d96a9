"""What outlasts the history."""

from collections.abc import Sequence
from typing import Any

from nicol_chat.history import History
from nicol_chat.llm.port import Llm
from nicol_chat.settings import ChatSettings
from nicol_core.scene import TableObject


class Memory:
    def __init__(self, llm: Llm, settings: ChatSettings) -> None:
        pass

    def follow(self, event: dict[str, Any]) -> None:
        pass

    def see(self, objects: Sequence[TableObject], whole: bool) -> None:
        pass

    async def recall(self, text: str, history: History) -> list[str]:
        return []

    async def use_idle_time(self, history: History) -> None:
        pass

    def reset(self) -> None:
        pass

    def entries(self) -> list[dict[str, Any]]:
        return []

    def erase(self) -> None:
        pass

    def close(self) -> None:
        pass
