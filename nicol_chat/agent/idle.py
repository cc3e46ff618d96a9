"""Prepares for the next turn while nobody speaks."""

from nicol_chat.agent.agent import Agent
from nicol_chat.agent.history import History
from nicol_chat.agent.planned import context_of
from nicol_chat.llm.port import Message, Slot
from nicol_chat.understanding.encoder import encoder
from nicol_chat.understanding.quick import begins_talk

_REREADING = 30.0  # s that a server may spend on a history that it has lost
_HELLO = Message("user", "Hello.")


class Preparation:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._llm, self._settings = agent, agent.llm, agent.settings
        self._cached: dict[Slot, list[Message]] = {}  # what the server was last asked to read
        self._openings: dict[Slot, list[Message]] = {}

    async def warm_up(self) -> None:
        """Have a server that has none of the prompts read them now, so that no turn waits."""
        self._openings = {}
        await self._read_openings()
        await self._read_ahead()

    async def use_idle_time(self, words: str = "") -> None:
        """May be cancelled at any point. `words` are how the next utterance begins, if it has."""
        agent = self._agent
        if not self._settings.queries_in_idle:
            return
        if self._settings.hints:
            encoder()
        if self._settings.warm_up:
            if self._openings:  # A skill may have been announced.
                await self._read_openings()
            await self._read_ahead(words)
        if not words:
            await agent.ask_queries(agent.situation)
            agent.memory.compact(agent.situation.history)
            if self._settings.warm_up:  # The next turn needs this, and no summary.
                await self._read_ahead()
            await agent.memory.use_idle_time()

    async def _read_openings(self) -> None:
        agent, history = self._agent, self._agent.situation.history
        openings = {Slot.TALK: agent.writer.opening()}
        if self._settings.plans_first:
            openings |= {Slot.PLAN: agent.planner().opening, Slot.ASIDE: agent.asides.opening}
        for slot, opening in openings.items():
            if self._openings.get(slot) == opening:
                continue
            if slot in self._openings:  # The server still has the part that has not changed.
                await self._llm.read_ahead([*opening, _HELLO], slot)
            else:
                await self._llm.read_opening([*opening, _HELLO], not history.private, slot)
            self._cached.pop(slot, None)
            if slot is Slot.TALK:
                if not self._settings.queries_in_idle:
                    await agent.queries.prime(history, opening)
                await self._fit_to_reading(history)
            self._openings[slot] = opening

    async def _fit_to_reading(self, history: History) -> None:
        """Two cores would read a full history for minutes. The oldest exchange shows the pace."""
        if history.messages:
            known, clock = [*self._agent.writer.opening(), *history.primer], self._agent.clock
            await self._llm.read_ahead([*known, _HELLO])
            began = clock()
            await self._llm.read_ahead([*known, *history.messages[:2], _HELLO])
            history.keep_readable(_REREADING / max(clock() - began, 1e-3))

    async def _read_ahead(self, words: str = "") -> None:
        """The next turn's prompts begin like these, so a turn that cuts in loses nothing."""
        agent, situation, prompts = self._agent, self._agent.situation, {}
        talk = bool(words) and self._settings.hints and not agent.robot.view and begins_talk(words)
        plans = self._settings.plans_first and not talk
        if plans:
            context = context_of(situation, situation.scene(agent.robot), agent.memory)
            prompts[Slot.PLAN] = agent.planner().messages(
                situation.dialogue, context, words or "Hi"
            )
        if not (words and plans):  # The plan comes first, and may be quick.
            news = agent.writer.news(situation)
            asked = agent.writer.asked(news.sentences, words)
            last = Message("user", asked) if asked else _HELLO
            prompts[Slot.TALK] = [*agent.writer.prefix(situation.history, news), last]
        for slot, messages in sorted(prompts.items()):  # Most turns need only the first.
            if messages != self._cached.get(slot):
                await self._llm.read_ahead(messages, slot)
                self._cached[slot] = messages
