"""The settings of the conversation, its language model, its log and its console."""

from typing import Annotated, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from nicol_core.errors import NicolError
from nicol_core.settings.fields import SECTION, ComputeDevice, File, Names, Wiring, between

_MEDIA = ("audio", "video")


@dataclass(frozen=True, config=SECTION)
class ServerSettings:
    context: Annotated[int, between(256, 1_048_576, "tokens")] = 4096
    """The context length of each of its 3 prompts. 1,024 tokens take 220 MB in all."""
    threads: Annotated[int, between(0, 1024)] = 0
    """CPU threads. 0 is one for each core, up to eight."""
    model: File = "SmolLM3-3B"
    """SmolLM3-3B, granite-3.3-2b, a GGUF repository, or a .gguf file."""
    port: Annotated[int, between(0, 65535)] = 0
    """The server's port on loopback. 0 is any free one."""
    device: ComputeDevice = "auto"
    """auto uses the GPU if xllamacpp is a GPU build."""


@dataclass(frozen=True, config=SECTION)
class ChatSettings:
    llm: str = ""
    """An OpenAI-compatible base URL. If it is empty, the local server starts."""
    model: str = ""
    """The model's name on that server."""
    persona: File = "default"
    """A name in config/personas, or a file."""
    language: str = "en"
    """The conversation's language, from config/languages.yaml. Hearing and voice follow it."""
    temperature: Annotated[float, between(0, 2)] = 0.0
    """The sampling temperature. At 0 the model always takes its likeliest token."""
    max_tokens: Annotated[int, between(1, 1_000_000, "tokens")] = 200
    """The longest reply."""
    timeout: Annotated[float, between(0.1, 86_400, "s")] = 120.0
    """How long the server may stay silent."""
    history: Annotated[int, between(1, 10_000_000, "characters")] = 6000
    """Past this length, the older half of the history leaves the prompt."""
    memory: Literal["conversation", "keep", "off"] = "conversation"
    """Whether the memory lasts until a new conversation, or is kept across restarts."""
    memory_file: File = ""
    """Where the memory is kept. If it is empty, in the data folder."""
    pictures: Literal["auto", "server", "local", "off"] = "auto"
    """Who sees the pictures for `describe`: the --llm server or a local model.
    auto uses the server only if it is on this machine."""
    plan: Literal["auto", "first", "inline"] = "auto"
    """first: the model plans, and speaks afterwards. inline: it writes speech and tags in one
    reply. auto is first on the local server, unless hints or grammar is off."""
    deliberate: Literal["auto", "always", "never"] = "auto"
    """Think, act and observe in steps. auto does so where a task needs it."""
    steps: Annotated[int, between(1, 100)] = 12
    """The most steps in one deliberation."""
    votes: Annotated[int, between(1, 15)] = 1
    """Samples of each step. The commonest action among them is taken."""
    visitors: bool = False
    """Greet whoever arrives, and start a new conversation when they leave."""
    stream: bool = True
    """If false, nothing starts until the whole reply is there."""
    overlap: bool = True
    """Speak a clause before its sentence is whole, and act while speaking."""
    grammar: bool = True
    """Constrain plans and tags, where the server takes a grammar."""
    hints: bool = True
    """Tell the model of places and colours, and check its claims."""
    retries: Annotated[int, between(0, 100)] = 2
    """How often in one turn a failure goes back to the model."""
    priming_query: bool = False
    """First ask the model when it would use each skill."""
    facts_query: bool = False
    """Ask the model for facts about new objects."""
    status_query: bool = False
    """Tell the model what has changed in a request of its own."""
    queries_in_idle: bool = True
    """If false, the three queries run before the reply, and no wave is answered."""
    warm_up: bool = False
    """Keep the server's prompt cache warm, if nobody else uses it. A local server always is."""
    avatar: Wiring[bool] = False
    """Whether this is the XR assistant."""
    wait_for: Wiring[Names] = Field(default=[""])
    """The nodes that must be ready before the first turn."""

    @property
    def plans_first(self) -> bool:
        """The launchers have already turned `auto` into `first` for the local server."""
        return self.plan == "first"

    @property
    def describes(self) -> bool:
        """Whether the robot offers the skill `describe`."""
        return self.pictures != "off" and not self.avatar


@dataclass(frozen=True, config=SECTION)
class LogSettings:
    folder: str = ""
    """The folder for a log of each conversation. If it is empty, none is kept."""
    record: str = ""
    """What to store beside each log: audio, video or audio,video."""
    profile: Wiring[str] = ""
    """The profile's name."""
    about: Wiring[str] = ""
    """A description of the run, as JSON for the first line of each log."""

    @property
    def media(self) -> list[str]:
        wanted = self.record.lower().replace(",", " ").split()
        if unknown := [word for word in wanted if word not in _MEDIA]:
            raise NicolError(f"--record takes audio, video or audio,video, not {unknown[0]!r}.")
        return [kind for kind in _MEDIA if kind in wanted]


@dataclass(frozen=True, config=SECTION)
class ConsoleSettings:
    port: Annotated[int, between(0, 65535)] = 8750
    """The port of the page and the HTTP routes. 0 is any free one."""
    address: str = "127.0.0.1"
    """Any address but loopback is served over HTTPS, and needs a token."""
    certificate: File = ""
    """A PEM file with a certificate and its key. If it is empty, a self-signed one is made."""
    suggestions: Names = Field(
        default=[
            "Who are you?",
            "What is on the table?",
            "Give me the {object}",
            "Point at the {object}",
            "Wave at me",
        ]
    )
    """What a first visitor might say. {object} becomes one that the robot sees."""
    nodes: Wiring[Names] = Field(default=[""])
    """The nodes that must be ready for the robot to be."""
    logs: Wiring[str] = ""
    """The folder of the nodes' output."""
    scene: Wiring[str] = ""
    """The simulator's scene, for its meshes."""
    study: Wiring[str] = ""
    """The folder of the conversations' logs."""
    camera: Wiring[bool] = True
    """Whether the page offers its camera."""
    engaged_only: Wiring[bool] = False
    """Whether the page shows who is being heard."""
    microphone: Wiring[bool] = True
    """Whether the page offers its microphone."""
    speaker: Wiring[bool] = True
    """Whether the page plays the voice."""
    push_to_talk: Wiring[bool] = False
    """Whether the page has a button to hold while speaking."""
