"""The chat manager's settings, and the conversation that they describe."""

from collections.abc import Callable
from dataclasses import dataclass

from nicol_chat.conversation import Conversation, Event
from nicol_chat.llm.client import LlmClient
from nicol_chat.prompt import load_persona
from nicol_chat.turn import Robot


@dataclass(frozen=True)
class ChatSettings:
    """Described in `config/profiles/default.yaml`."""

    llm: str
    model: str
    persona: str
    temperature: float
    max_tokens: int
    timeout: float
    history: int
    warm_up: bool
    wait_for: list[str]

    def conversation(self, robot: Robot, on_event: Callable[[Event], None]) -> Conversation:
        llm = LlmClient(self.llm, self.model, self.temperature, self.max_tokens, self.timeout)
        return Conversation(llm, robot, load_persona(self.persona), self.history, on_event)
