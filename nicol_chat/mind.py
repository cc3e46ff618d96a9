"""Answers one utterance with the model, and prepares for the next while nobody speaks."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import replace
from typing import Any

from nicol_chat.claims import explains
from nicol_chat.deliberation.loop import deliberate
from nicol_chat.deliberation.table import TableTask
from nicol_chat.deliberation.voting import elect
from nicol_chat.discourse import Discourse
from nicol_chat.grammar import forced
from nicol_chat.guide import Guide
from nicol_chat.hints import contents, of_itself
from nicol_chat.history import History, News
from nicol_chat.judge import Judge
from nicol_chat.language.names import mentioned
from nicol_chat.language.request import goes_with_pointing
from nicol_chat.llm.port import ContextError, Llm, LlmError, Message
from nicol_chat.manners import Manners
from nicol_chat.memory.memory import Memory
from nicol_chat.persona import load_persona
from nicol_chat.pointing import MOMENT, Pointings
from nicol_chat.prompt import inert, opening, perceived
from nicol_chat.queries import Queries
from nicol_chat.reply import without_reasoning
from nicol_chat.robot import Robot
from nicol_chat.settings import ChatSettings
from nicol_chat.spatial.view import scene_text
from nicol_chat.statuses import Statuses
from nicol_chat.steer import Checks, Steer
from nicol_chat.turn import Performance
from nicol_chat.xr.checks import SceneChecks
from nicol_chat.xr.errand import Errand
from nicol_core.errors import NicolError
from nicol_core.skills import STOPPED, Call, HaltError, SkillError

_REREADING = 30.0  # s that a server may spend on a history that it has lost


class Mind:
    def __init__(
        self, llm: Llm, robot: Robot, settings: ChatSettings, clock: Callable[[], float]
    ) -> None:
        self._llm, self._robot, self._settings, self._clock = llm, robot, settings, clock
        self._persona = load_persona(settings.persona)
        self._queries = Queries(llm, self._persona, settings)
        self._judge = Judge(llm) if settings.hints else None
        self._streams = settings.stream
        self.manners = Manners(self._persona.avoid)
        self.memory = Memory(llm, settings)
        self._cached: list[Message] = []  # what the server was last asked to read ahead
        self.performance: Performance | None = None  # of the running turn
        self.on_erased: Callable[[], None] = lambda: None  # by another process
        self.sees_user = False  # and so could see a pointing
        self._begin()

    def reset(self) -> None:
        self.memory.reset()
        self._begin()

    def _begin(self) -> None:
        self._overheard = ""  # the user's words, while an operator is to answer them
        self._history = History(self._settings.history, Statuses(self._clock))
        self._discourse, self._pointings = Discourse(), Pointings(self._clock)

    def state(self) -> tuple[History, Discourse, str, object]:
        return self._history, self._discourse, self._overheard, self.memory.state()

    def resume(self, state: tuple[History, Discourse, str, Any]) -> None:
        self._history, self._discourse, self._overheard, memory = state
        self.memory.resume(memory)

    def add_status(self, sentence: str) -> None:
        self._history.statuses.add(sentence)
        self._pointings.hear_status(sentence)

    def see_pointing(self, ids: Sequence[str]) -> None:
        self._history.statuses.drop_pointing()
        self._pointings.see(ids)

    def note_unanswered(self, text: str, events: Sequence[dict[str, Any]] = ()) -> None:
        """`events` tell how far an answer had come."""
        steps = [
            each["text"] if each["event"] == "say" else str(Call(each["name"], tuple(each["args"])))
            for each in events
            if each["event"] == "say" or each.get("ok")
        ]
        self._history.private = True
        self._history.make_room(len(text))
        self._history.add(self._wrapped(text), " ".join(steps))

    def overhear(self, text: str) -> None:
        if self._overheard:
            self.note_unanswered(self._overheard)
        self._overheard = text

    async def perform(self, reply: str, emit: Callable[..., None]) -> None:
        """An operator's reply. Its tags are checked, and its words are taken as they are."""
        history = self._history
        guide: Guide | SceneChecks
        if self._embodied:
            self._look(history, self._discourse)
            guide = SceneChecks(self._robot, self._discourse, None)
        else:
            guide = Guide(self._robot, self._discourse, None)
            guide.scripted = True
        asked = self._wrapped(self._overheard) if self._overheard else perceived(["I go on."])
        history.private, self._overheard = True, ""
        performance = Performance(self._robot, guide, emit, self._settings.overlap)
        self.performance = performance
        try:
            await performance.recite(reply)
        finally:
            self.performance = None
            history.make_room(len(asked) + len(reply))
            history.add(asked, " ".join(performance.record))
            guide.end(performance.said)

    async def deflect(self, emit: Callable[..., None]) -> None:
        """Answers what the persona avoids. The model learns nothing of it."""
        guide = Guide(self._robot, self._discourse, None)
        await self._performance(guide, emit).say(self._persona.deflection)

    async def warm_up(self) -> None:
        """Have a server that has none of the prompt read it now, so that no turn waits for that."""
        opening = [*self._opening(), Message("user", "Hello.")]
        await self._llm.read_opening(opening, store=not self._history.private)
        if not self._settings.queries_in_idle:
            await self._queries.prime(self._history, self._opening())
        await self._fit_to_reading(self._history)
        self._cached = []
        await self._read_ahead()

    async def use_idle_time(self, words: str = "") -> None:
        """May be cancelled at any point. `words` are how the next utterance begins, if it has."""
        if not self._settings.queries_in_idle:
            return
        self._notice_erasure()
        self._look(self._history, self._discourse)
        self._history.statuses.age()
        self._note_scene()
        if self._settings.warm_up:
            if self._cached and self._cached[0] != self._opening()[0]:  # A skill was announced.
                await self.warm_up()
            await self._read_ahead(words)
            if self._judge and not words:
                await self._judge.warm_up()
        if not words:
            await self._catch_up(self._history, self._discourse)
            self.memory.compact(self._history)
            if self._settings.warm_up:  # The next turn needs this, and no summary.
                await self._read_ahead()
            await self.memory.use_idle_time()

    async def answer(self, text: str, ended: float, emit: Callable[..., None]) -> None:
        """`ended` is the time at which the words did."""
        self._notice_erasure()
        history, discourse = self._history, self._discourse  # A reset leaves this turn its own.
        task: Errand | TableTask
        if self._embodied:
            task = Errand(self._robot, discourse, self._judge, self._settings)
        else:
            task = TableTask(self._robot, discourse, self._judge, self._settings.deliberate)
        performance = self.performance = self._performance(task, emit)
        performance.deliberates = self._settings.deliberate != "never"
        self._look(history, discourse)
        history.statuses.age()
        self.overhear("")
        self._note_scene()
        try:
            if not self._settings.queries_in_idle:
                await self._catch_up(history, discourse)
            if self.sees_user and goes_with_pointing(text):
                await asyncio.sleep(ended + MOMENT - self._clock())
            discourse.pointing = self._pointings.during(ended)
            await self._work(history, discourse, performance, task, text)
        except LlmError as error:
            emit("error", text=str(error))
            with contextlib.suppress(NicolError):
                await performance.say(self._persona.no_answer)
            raise
        finally:
            self.performance = None
            if not performance.withdrawn:
                task.end(performance.said)
                self._pointings.spend(discourse.pointing)
            discourse.pointing = None
            self._note_scene()
            if performance.failure:
                history.statuses.add(f"My last action failed. {performance.failure}")

    async def greet(self, emit: Callable[..., None], waved: bool) -> None:
        """What the last turn has left open stays so, and no failure is voiced."""
        self._notice_erasure()
        history, discourse = self._history, self._discourse
        guide = Guide(self._robot, discourse, self._judge)
        self.performance = self._performance(guide, emit)
        history.statuses.age()
        if waved:
            history.statuses.add_wave()
        history.private = True
        try:
            await self._reply(history, discourse, self.performance, "", guide.greeting(waved))
        except LlmError as error:
            emit("error", text=str(error))
            raise
        finally:
            self.performance = None

    async def _work(
        self,
        history: History,
        discourse: Discourse,
        performance: Performance,
        task: Errand | TableTask,
        text: str,
    ) -> None:
        def note(asked: str, answered: str) -> None:
            history.make_room(len(asked) + len(answered))
            history.add(asked or perceived(["I go on."]), answered)

        notes, recalled = await self.memory.recall(text, history), self.memory.recalled
        discourse.remembered, history.private = recalled.deeds, True
        if isinstance(task, Errand):
            task.bound = self._settings.grammar and await self._llm.will_obey()
            moves = task.moves(text, notes, performance, recalled.grammar)
        else:
            if self._settings.hints and not notes:
                notes = of_itself(text, self._persona.identity)
            moves = task.moves(text, history.statuses.waiting, notes, performance, recalled.grammar)
        reply = functools.partial(self._reply, history, discourse, performance)
        ended = await deliberate(
            self._wrapped(text), moves, performance, self._settings, reply, note
        )
        if ended and isinstance(task, TableTask):
            await self._follow_up(history, discourse, performance, task.guide)

    async def _follow_up(
        self, history: History, discourse: Discourse, performance: Performance, guide: Guide
    ) -> None:
        """Sends a failure or a changed table back to the model. What it leaves out, code says."""
        owed: SkillError | None = None
        for left in reversed(range(self._settings.retries)):
            if guide.outdated:
                await self._reply(history, discourse, performance, "", await guide.afresh())
                continue
            failure = performance.failure
            if not failure or isinstance(failure, HaltError) or str(failure) == STOPPED:
                break
            owed, said, done = failure, len(performance.said), len(guide.done)
            try:
                await self._reply(history, discourse, performance, "", guide.after(owed, left > 0))
            except LlmError:
                await performance.say(str(owed))
                raise
            mended = any(call.name != "express" for call in guide.done[done:])
            if mended or explains(
                " ".join(performance.said[said:]), str(owed), self._robot.objects
            ):
                owed = None
            elif performance.failure and not performance.record:  # only another false claim
                performance.failure = owed
        if guide.outdated:
            await performance.say(contents(self._robot.objects))
        elif performance.observation:  # of a second try, which the model has not been told
            await performance.say(performance.observation)
        owed = performance.failure or owed
        if guide.question:
            speech = " ".join(performance.said)
            candidates = guide.question.candidates[:2]
            asked = "?" in speech and set(candidates) <= set(mentioned(speech, candidates))
            owed = None if asked else guide.question
        if owed:
            await performance.say(str(owed))

    async def _reply(
        self,
        history: History,
        discourse: Discourse,
        performance: Performance,
        text: str,
        steer: Steer,
    ) -> None:
        history.make_room(len(text))
        grammar = steer.grammar if self._settings.grammar else ""
        # What the grammar leaves the model no choice about need not wait for the model.
        ahead, announcement = forced(grammar), steer.announcement
        early = grammar and self._settings.overlap and self._streams
        if not (early and (ahead or announcement) and await self._llm.will_obey()):
            ahead = announcement = ""
        for retry in (False, True):
            news = self._news(history, discourse)
            news = news if steer.tells_scene else replace(news, update="")
            asked = " ".join(
                filter(None, [perceived(news.sentences), text, perceived(steer.notes)])
            )
            messages = [*self._prefix(history), Message("user", asked)]
            at = len(messages) - 1 - min(2 * steer.follows, len(history.messages))
            messages[at:at] = steer.example
            chunks = self._chunks(messages, grammar, ahead, steer.votes)
            overflowed = unanswered = False
            try:
                await performance.play(chunks, announcement)
                return
            except ContextError:
                # What the grammar forced may be done already, and must not be done again.
                overflowed, unanswered = True, not performance.record
                if not unanswered:
                    return
                if retry:
                    raise
            finally:
                self._streams &= not performance.saw_reasoning_end
                # A turn that alone is too long must not spoil the next.
                if not unanswered and not performance.withdrawn:
                    history.add(asked, " ".join(performance.record), news)
                if overflowed and not retry:
                    history.shrink(len(asked))

    async def _chunks(
        self, messages: Sequence[Message], grammar: str, ahead: str, votes: int
    ) -> AsyncGenerator[str, None]:
        if votes > 1:
            yield await elect(self._llm, messages, grammar, votes)
            return
        async with contextlib.aclosing(self._llm.stream(messages, grammar=grammar)) as chunks:
            if not self._streams:
                yield without_reasoning("".join([chunk async for chunk in chunks]))
                return
            yield ahead
            async for chunk in chunks:
                if not (ahead.startswith(chunk) or chunk.startswith(ahead)):
                    raise LlmError("The LLM has not kept to its grammar.")
                yield chunk[len(ahead) :]
                ahead = ahead[len(chunk) :]

    async def _catch_up(self, history: History, discourse: Discourse) -> None:
        if self._embodied:  # The other queries are about a table.
            await self._queries.prime(history, self._opening())
            return
        names = [thing.full_name for thing in self._robot.objects]
        await self._queries.catch_up(history, self._opening(), names, self._table(discourse))

    async def _fit_to_reading(self, history: History) -> None:
        """Two cores would read a full history for minutes. The oldest exchange shows the pace."""
        if history.messages:
            known, end = [*self._opening(), *history.primer], Message("user", "Hello.")
            await self._llm.read_ahead([*known, end])
            began = self._clock()
            await self._llm.read_ahead([*known, *history.messages[:2], end])
            history.keep_readable(_REREADING / max(self._clock() - began, 1e-3))

    async def _read_ahead(self, words: str = "") -> None:
        """The next turn's prompt begins like this one, so a turn that cuts in loses nothing."""
        news = self._news(self._history, self._discourse)
        asked = filter(None, [perceived(news.sentences), words and self._wrapped(words)])
        messages = [*self._prefix(self._history), Message("user", " ".join(asked) or "Hello.")]
        if messages != self._cached:
            await self._llm.read_ahead(messages)
            self._cached = messages

    def _performance(self, guide: Checks, emit: Callable[..., None]) -> Performance:
        def deflect(text: str) -> str:
            return self._persona.deflection * self.manners.forbids(text)

        return Performance(self._robot, guide, emit, self._settings.overlap, deflect)

    @property
    def _embodied(self) -> bool:
        return self._settings.avatar or self._robot.view is not None

    def _look(self, history: History, discourse: Discourse) -> None:
        for change in discourse.sights.changes(self._robot.view):
            history.statuses.add(change)

    def _news(self, history: History, discourse: Discourse) -> News:
        if not self._embodied:
            return history.news(self._table(discourse))
        discourse.sights.look(self._robot.view)
        news = history.news([scene := scene_text(discourse.sights.view)])
        return replace(news, update=scene if news.update else "")

    def _notice_erasure(self) -> None:
        if self.memory.erased():
            self._begin()
            self.on_erased()

    def _note_scene(self) -> None:
        self.memory.see(self._robot.objects, whole=self._robot.view is None)

    def _wrapped(self, text: str) -> str:
        return self._persona.wrapper.replace("{text}", inert(text))

    def _opening(self) -> list[Message]:
        return opening(self._persona, self._robot.skills)

    def _prefix(self, history: History) -> list[Message]:
        return [*self._opening(), *history.primer, *history.messages]

    def _table(self, discourse: Discourse) -> list[str]:
        return sorted(discourse.labels(self._robot.objects).values())
