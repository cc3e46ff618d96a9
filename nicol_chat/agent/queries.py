"""The paper's internal queries. Their answers stay in history, and are never spoken or acted on."""

from collections.abc import Sequence

from nicol_chat.agent.history import History
from nicol_chat.llm.port import ContextError, Llm, Message
from nicol_chat.persona import Persona
from nicol_chat.wording import inert
from nicol_core.settings.conversation import ChatSettings

_ACKNOWLEDGEMENT = 8  # tokens
_MOST_REMEMBERED = 32


class Queries:
    """One that is cancelled leaves no trace, and is asked again the next time."""

    def __init__(self, llm: Llm, persona: Persona, settings: ChatSettings) -> None:
        self._llm, self._persona, self._settings = llm, persona, settings
        self._answers: dict[tuple[Message, ...], str] = {}

    async def prime(self, history: History, opening: Sequence[Message]) -> None:
        if self._settings.priming_query and not history.primer:
            asked = Message("user", self._persona.priming)
            answer = await self._ask((*opening, asked), None, private=False)
            history.primer = [asked, Message("assistant", answer)]

    async def catch_up(
        self,
        history: History,
        opening: Sequence[Message],
        names: Sequence[str],
        table: Sequence[str],
    ) -> None:
        """`names` are the kinds of object on the table, and `table` the label of each."""

        async def ask(text: str, max_tokens: int | None = None) -> str:
            def messages() -> tuple[Message, ...]:
                return (*opening, *history.primer, *history.messages, Message("user", text))

            history.make_room(len(text))
            try:
                return await self._ask(messages(), max_tokens, history.private)
            except ContextError:
                history.shrink(len(text))
                return await self._ask(messages(), max_tokens, history.private)

        await self.prime(history, opening)
        new = [name for name in dict.fromkeys(names) if name not in history.explained]
        if self._settings.facts_query and new:
            text = self._persona.facts.replace("{objects}", inert(", ".join(new)))
            history.add(text, await ask(text))
            history.explained.update(new)
        news = history.news(table)
        if self._settings.status_query and news.sentences:
            history.private |= bool(news.statuses)
            text = "\n".join([*map(inert, news.sentences), self._persona.acknowledge])
            history.add(text, await ask(text, _ACKNOWLEDGEMENT), news)

    async def _ask(
        self, messages: tuple[Message, ...], max_tokens: int | None, private: bool
    ) -> str:
        """A new conversation at the same table reuses the answers, which hold nobody's words."""
        if messages in self._answers:
            return self._answers[messages]
        pieces = [piece async for piece in self._llm.stream(messages, max_tokens)]
        answer = "".join(pieces).strip() or "..."
        if not private and len(self._answers) < _MOST_REMEMBERED:
            self._answers[messages] = answer
        return answer
