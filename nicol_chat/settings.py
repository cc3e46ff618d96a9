"""The chat manager's settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChatSettings:
    """Described in `config/profiles/default.yaml`."""

    llm: str
    model: str
    persona: str
    language: str
    temperature: float
    max_tokens: int
    timeout: float
    history: int
    memory: str
    memory_file: str
    pictures: str
    plan: str
    deliberate: str
    steps: int
    votes: int
    visitors: bool
    avatar: bool
    stream: bool
    overlap: bool
    grammar: bool
    hints: bool
    retries: int
    priming_query: bool
    facts_query: bool
    status_query: bool
    queries_in_idle: bool
    warm_up: bool
    wait_for: list[str]

    @property
    def plans_first(self) -> bool:
        """The starters have decided `auto` for the local server."""
        return self.plan == "first"

    @property
    def describes(self) -> bool:
        """Whether it offers the skill `describe`."""
        return self.pictures != "off" and not self.avatar
