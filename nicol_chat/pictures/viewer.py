"""Finds what a question is about, gets a picture of that, and has a model answer from it."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence

from nicol_chat.llm.client import LlmClient, check_url
from nicol_chat.llm.connection import is_loopback
from nicol_chat.llm.port import Llm, LlmError, Message
from nicol_chat.pictures.skills import NO_PICTURE
from nicol_chat.robot import Robot
from nicol_chat.scene.names import mentioned, named
from nicol_chat.understanding.asides import LONGEST_QUOTED, NOTHING, TABLE, USER, Asides
from nicol_chat.understanding.encoder import encoder
from nicol_chat.wording import inert
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import HaltError

MOST_TOKENS = 80  # of an answer

_ABOUT_THE_USER = "unknown"  # the encoder's label for questions on what is not on the table
# Some servers drop a picture without a word.
_BLIND = "NO_IMAGE"
_FOR_A_SERVER = f"Answer in one sentence. If there is no image, write only {_BLIND}."
_FORWARDED = (":cloud", "-cloud")  # Ollama passes a model with such a name on to its own servers.


def picture_server(settings: ChatSettings) -> Llm | None:
    """The conversation's own server, if it may be sent pictures."""
    here = is_loopback(check_url(settings.llm).host or "")
    here &= not settings.model.endswith(_FORWARDED)
    if settings.pictures == "server" or (settings.pictures == "auto" and here):
        return LlmClient(settings.llm, settings.model, 0.0, MOST_TOKENS, settings.timeout)
    return None


class PictureReader:
    def __init__(
        self,
        robot: Robot,
        asides: Asides,
        picture_of: Callable[[str], Awaitable[bytes]],
        server: Llm | None,
        open_local: Callable[[], Llm],
    ) -> None:
        """`picture_of` gives a JPEG of `user`, `table` or an object's id, or no bytes."""
        self._robot, self._asides, self._picture_of = robot, asides, picture_of
        self._server, self._open_local = server, open_local
        self._local: asyncio.Future[Llm] | None = None

    async def answer(self, question: str) -> str:
        if not (question := " ".join(question.split())[:LONGEST_QUOTED]):
            raise HaltError("I do not know what to look for.")
        try:
            subject = await self._subject(question)
            key = subject if isinstance(subject, str) else str(subject.id)
            if subject == NOTHING or not (jpeg := await self._picture_of(key)):
                raise HaltError("I cannot see you just now." if subject == USER else NO_PICTURE)
            answer = await self._ask(inert(question), jpeg)
        except HaltError:
            raise
        except NicolError as error:
            raise HaltError(f"I could not look at that. {error}") from None
        if not answer:
            raise HaltError("I cannot make that out.")
        return answer

    async def _subject(self, question: str) -> TableObject | str:
        things, reading = list(self._robot.objects), encoder().read("request", question)
        meant = {thing for name in reading.names for thing in named(name, things)}
        if meant := meant or set(mentioned(question, things)):
            return meant.pop() if len(meant) == 1 else TABLE
        if reading.label == _ABOUT_THE_USER and not reading.names:
            return USER
        return _called(await self._asides.subject(question, [t.full_name for t in things]), things)

    async def _ask(self, asked: str, jpeg: bytes) -> str:
        if self._server:
            with contextlib.suppress(LlmError):  # Most likely, it takes no pictures.
                message = Message("user", f"{asked} {_FOR_A_SERVER}", jpeg)
                if _BLIND not in (answer := await _whole(self._server, message)):
                    return answer
        if not self._local or (self._local.done() and self._local.exception()):
            self._local = asyncio.ensure_future(asyncio.to_thread(self._open_local))
        # A stop must not throw away a model that is half loaded.
        return await _whole(await asyncio.shield(self._local), Message("user", asked, jpeg))


def _called(answer: str, things: Sequence[TableObject]) -> TableObject | str:
    if answer in (USER, NOTHING):
        return answer
    found = named(answer, things)
    return found[0] if len(found) == 1 else TABLE


async def _whole(model: Llm, message: Message) -> str:
    return " ".join("".join([chunk async for chunk in model.stream([message])]).split())
