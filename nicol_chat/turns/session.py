"""What tells one conversation from the next in a study."""

import uuid
from dataclasses import dataclass, field, replace

from nicol_chat.persona import Persona, load_persona, offered_personas
from nicol_core.errors import NicolError
from nicol_core.files import find_config
from nicol_core.settings.conversation import ChatSettings


@dataclass(frozen=True)
class Session:
    persona: Persona
    persona_source: str  # a shipped name, or a file
    participant: str = ""
    condition: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def successor(self, same_participant: bool) -> "Session":
        """The labels for a conversation that begins by itself, as when a visitor leaves."""
        participant = self.participant if same_participant else ""
        return replace(self, participant=participant, id=uuid.uuid4().hex)


def new_session(
    settings: ChatSettings, participant: str = "", condition: str = "", persona: str = ""
) -> Session:
    """Without a `persona`, it has that of the settings. The file is read anew each time."""
    chosen = settings.persona
    if persona:
        chosen = offered_personas(settings.persona).get(persona, persona)
        if not find_config("personas", chosen).is_file():  # A pipe would block the node.
            raise NicolError(f"{persona!r} is no persona file.")
    loaded = load_persona(chosen, settings.avatar)
    return Session(loaded, chosen, participant, condition)
