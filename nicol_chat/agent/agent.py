"""Answers one utterance, for the robot and the avatar alike."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from nicol_chat.agent.executor import ReplyExecutor
from nicol_chat.agent.inline import InlineReplies
from nicol_chat.agent.planned import PlannedReplies
from nicol_chat.agent.prompt import opening, perceived, speaking_opening, table_changes
from nicol_chat.agent.queries import Queries
from nicol_chat.agent.repertoire import own_steps
from nicol_chat.agent.reply_writer import ReplyWriter
from nicol_chat.agent.routines import COVERED, search, turn
from nicol_chat.agent.situation import Situation
from nicol_chat.agent.task import Author, Task, TurnResources
from nicol_chat.agent.waiting import Waiting
from nicol_chat.llm.port import Llm, LlmError, Message
from nicol_chat.memory.memory import Memory
from nicol_chat.persona import Persona
from nicol_chat.reply.parser import Say, Tag
from nicol_chat.robot import Robot
from nicol_chat.scene.pointing import MOMENT
from nicol_chat.turns.avoided_words import AvoidedWords
from nicol_chat.understanding.asides import Asides
from nicol_chat.understanding.encoder import Reading, encoder
from nicol_chat.understanding.interpreter import Interpreter
from nicol_chat.understanding.plan import Plan, parse_plan
from nicol_chat.understanding.planner import Planner
from nicol_chat.understanding.prompts import Prompts, load_prompts
from nicol_chat.understanding.quick import quick_plan
from nicol_chat.wording import capitalised
from nicol_core.errors import NicolError
from nicol_core.languages import ENGLISH
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import Call, Skill

Emit = Callable[..., None]

_TIME_HAS_COME = 0.7  # the least chance that a condition is met, at which its request runs
_IS_PERSONAL = 0.8  # the chance that words tell of their speaker, from which they are remembered


class Agent:
    def __init__(
        self,
        llm: Llm,
        robot: Robot,
        settings: ChatSettings,
        clock: Callable[[], float],
        persona: Persona,
    ) -> None:
        self.llm, self.robot, self.settings, self.clock = llm, robot, settings, clock
        self.asides = Asides(llm, settings.avatar, settings.language != ENGLISH)
        self.interpreter = Interpreter(self.asides, settings.language)
        self.memory = Memory(self.asides, settings)
        self._take_on(persona)
        self.situation = Situation(settings.history, clock)
        self.executor: ReplyExecutor | None = None  # of the running turn
        self.on_erased: Callable[[], None] = lambda: None  # by another process
        self.sees_user = False  # and so could see a pointing

    def reset(self, persona: Persona) -> None:
        if persona != self._persona:
            self._take_on(persona)
        self.memory.reset()
        self._begin()

    def _take_on(self, persona: Persona) -> None:
        llm, robot, settings = self.llm, self.robot, self.settings
        self._persona, self.avoided = persona, AvoidedWords(persona.avoid)
        self.queries = Queries(llm, persona, settings)
        self.writer = ReplyWriter(llm, robot, persona, settings, self._opening)
        self._inline = InlineReplies(self.writer, settings)
        self._planned = PlannedReplies(self.writer, settings)
        self._resources = TurnResources(
            robot,
            self.memory,
            self.asides,
            self.interpreter,
            settings,
            self.clock,
            self._deflection,
            venue=persona.venue,
        )

    def state(self) -> tuple[Situation, object]:
        return self.situation, self.memory.state()

    def resume(self, state: tuple[Situation, Any], persona: Persona) -> None:
        self._take_on(persona)
        self.situation, memory = state
        self.memory.resume(memory)

    def add_status(self, sentence: str) -> None:
        self.situation.history.statuses.add_from_sense(sentence)
        self.situation.pointings.hear_status(sentence)
        self.situation.agenda.hear([sentence])

    def see_pointing(self, ids: Sequence[str]) -> None:
        self.situation.history.statuses.drop_pointing()
        self.situation.pointings.see(ids)

    def note_unanswered(self, text: str, events: Sequence[dict[str, Any]] = ()) -> None:
        """`events` tell how far an answer had come."""
        steps = [
            each["text"] if each["event"] == "say" else str(Call(each["name"], tuple(each["args"])))
            for each in events
            if each["event"] == "say" or each.get("ok")
        ]
        history = self.situation.history
        history.private = True
        history.make_room(len(text))
        history.add(self.writer.wrapped(text), " ".join(steps))

    def overhear(self, text: str) -> None:
        if self.situation.overheard:
            self.note_unanswered(self.situation.overheard)
        self.situation.overheard = text

    def catch_up(self) -> None:
        """Takes in what has changed since the last turn."""
        if self.memory.erased():
            self._begin()
            self.on_erased()
        situation = self.situation
        changes = situation.sights.changes(self.robot.view)
        for change in changes:
            situation.history.statuses.add(change)
        situation.history.statuses.age()
        table = list(situation.labels(() if self.robot.view else self.robot.objects).values())
        if situation.table is not None:
            changes.append(capitalised(table_changes(situation.table, table)))
        situation.table = table
        situation.agenda.drop_lapsed(self.clock())
        situation.agenda.hear(changes)
        self._note_scene()

    async def answer(self, text: str, ended: float, emit: Emit) -> None:
        """`ended` is the time at which the words did."""
        self.catch_up()
        self.overhear("")
        self.memory.begin(text)
        with self._task(emit, text) as task:
            situation = task.situation  # A reset leaves this turn its own.
            try:
                if not self.settings.queries_in_idle:
                    await self.ask_queries(situation)
                situation.history.private = True
                reading = self._read(text)
                quick = self._quick_plan(situation, reading)
                if reading and encoder().read("personal", text).chances["yes"] > _IS_PERSONAL:
                    self.memory.note([])  # A plan that serves a request seldom notes it as well.
                if self.sees_user and not quick:
                    await asyncio.sleep(ended + MOMENT - self.clock())
                task.pointing = situation.pointings.during(ended)
                if self.settings.plans_first:
                    await self._planned.answer(task, self.planner(), reading, quick)
                else:
                    await self._inline.answer(task)
                if not (task.executor.question or task.executor.failure):
                    await task.own_up()
            except LlmError as error:
                emit("error", text=str(error))
                with contextlib.suppress(NicolError):
                    await task.say(self._persona.no_answer)
                raise

    async def perform(self, reply: str | Say | Tag, emit: Emit) -> None:
        """An operator's reply, or one step from another agent.

        Tags are checked, and words are taken to be true.
        """
        self.catch_up()
        situation, history = self.situation, self.situation.history
        asked = self.writer.wrapped(situation.overheard) or perceived(["I go on."])
        history.private, situation.overheard = True, ""
        author = Author(external=True, operator=isinstance(reply, str))
        with self._task(emit, author=author) as task:
            try:
                if isinstance(reply, str):
                    await task.executor.dictate(reply)
                else:
                    await task.executor.perform_alone(reply)
            finally:
                record = " ".join(task.executor.record)
                history.make_room(len(asked) + len(record))
                history.add(asked, record)

    async def deflect(self, emit: Emit) -> None:
        """Answers what the persona avoids. The model learns nothing of it."""
        await Task(self._resources, self.situation, Author(), emit).say(self._persona.deflection)

    async def greet(self, emit: Emit, waved: bool) -> None:
        """What the last turn has left open stays so, and no failure is voiced."""
        self.catch_up()
        if waved:
            self.situation.history.statuses.add_wave()
        self.situation.history.private = True
        offered = {skill.name for skill in self.robot.skills}
        steps = [s for s in parse_plan(self._prompts.greeting).steps if s.name in offered]
        # Without steps of its own, the model can keep nothing for later either.
        author = Author(plans_ahead=self.settings.plans_first)
        with self._task(emit, author=author) as task, self._reporting(emit):
            task.unasked = True
            if self.settings.plans_first:
                await task.executor.announce("Hello!")
                await self._run(task, steps)
                task.executor.failure = None
                await self._planned.report(task, ["I have said hello, and ask how I can help."])
            else:
                deeds = "".join(f", with the tag {step.name}" for step in steps)
                await self._inline.report(task, [f"I greet the user{deeds}."])

    async def due_request(self) -> Waiting | None:
        """One whose moment has come. It stays on the agenda until `fulfil` takes it."""
        agenda = self.situation.agenda
        if request := agenda.due(self.clock()):
            return request
        for request in [each for each in agenda.waiting if each.news]:
            if await self.asides.is_time(request.condition, request.news) > _TIME_HAS_COME:
                return request
            agenda.keep_waiting(request)
        return None

    async def fulfil(self, request: Waiting, emit: Emit) -> None:
        self.catch_up()
        self.situation.agenda.remove(request)
        with self._task(emit, author=self._model(plans_ahead=True)) as task, self._reporting(emit):
            await self._run(task, request.steps)
            notes = ["The moment has come for what the user asked.", task.done_note()]
            await self._planned.report(task, notes)

    async def ask_queries(self, situation: Situation) -> None:
        """The paper's internal queries, as far as they are switched on."""
        if self._is_avatar:  # The others are about a table.
            await self.queries.prime(situation.history, self._opening())
            return
        names = [thing.full_name for thing in self.robot.objects]
        table = sorted(situation.labels(self.robot.objects).values())
        await self.queries.catch_up(situation.history, self._opening(), names, table)

    def planner(self) -> Planner:
        steps = self._own_steps()
        skills = [each for each in self._skills if not (turn in steps and each.name in COVERED)]
        return Planner(self.llm, self._prompts, skills, steps)

    @contextlib.contextmanager
    def _task(self, emit: Emit, heard: str = "", author: Author | None = None) -> Iterator[Task]:
        situation = self.situation
        author = author or self._model(self.settings.plans_first)
        task = Task(self._resources, situation, author, emit, heard)
        executor = self.executor = task.executor
        dialogue = situation.dialogue
        turns, said, doubted = len(dialogue.turns), dialogue.said, situation.doubted
        try:
            yield task
            task.keep_waiting()  # Only from a turn that nobody has cut short.
        finally:
            self.executor = None
            if executor.withdrawn:
                del dialogue.turns[turns:]
                dialogue.said, situation.doubted = said, doubted
            else:
                self._conclude(task)
            self._note_scene()

    def _model(self, plans_ahead: bool) -> Author:
        steps = self._own_steps()
        searches = plans_ahead and turn in steps
        return Author(steps, plans_ahead=plans_ahead, search=search if searches else None)

    def _conclude(self, task: Task) -> None:
        """Leaves what the next turn may refer to."""
        situation, executor = task.situation, task.executor
        situation.heard = task.heard or situation.heard
        situation.pointings.spend(task.pointing)
        if executor.said and not task.unasked:  # A greeting leaves a question open.
            situation.dialogue.said = " ".join(executor.said[executor.announced :])
        situation.agenda.strike_off(executor.deeds, before=task.now)
        if executor.failure and task.heard and not self.settings.plans_first:
            situation.history.statuses.add(f"My last action failed. {executor.failure}")

    @contextlib.contextmanager
    def _reporting(self, emit: Emit) -> Iterator[None]:
        try:
            yield
        except LlmError as error:
            emit("error", text=str(error))
            raise

    async def _run(self, task: Task, steps: Sequence[Tag]) -> None:
        if steps:
            await task.executor.recite(" ".join(step.text for step in steps))

    def _read(self, text: str) -> Reading | None:
        """The encoder knows only the table."""
        return (
            encoder().read("request", text) if self.settings.hints and not self._is_avatar else None
        )

    def _quick_plan(self, situation: Situation, reading: Reading | None) -> Plan | None:
        """A plan without the LLM, only where the words stand alone: not in a game, nor while a
        request waits.
        """
        if not reading or situation.game or situation.agenda.waiting:
            return None
        asked = situation.dialogue.said.endswith("?")
        return quick_plan(reading, self.robot.skills, self.robot.objects, asked)

    def _begin(self) -> None:
        self.situation = Situation(self.settings.history, self.clock)
        self.asides.forget()

    def _deflection(self, text: str) -> str:
        return self._persona.deflection if self.avoided.forbids(text) else ""

    def _note_scene(self) -> None:
        self.memory.see(self.robot.objects, whole=self.robot.view is None)

    def _opening(self) -> list[Message]:
        if self.settings.plans_first:
            return speaking_opening(self._persona, self._skills, self._prompts.speaking)
        guidance = self._prompts.inline if self.settings.hints or self._is_avatar else ""
        return opening(self._persona, [*self._skills, *self._own_steps()], guidance)

    def _own_steps(self) -> list[Skill]:
        return own_steps(self.settings, self._skills, self._is_avatar)

    @property
    def _skills(self) -> list[Skill]:
        """The skills in one order, however the nodes have announced them, so that stored prompts
        fit.
        """
        return sorted(self.robot.skills, key=lambda skill: skill.name)

    @property
    def _prompts(self) -> Prompts:
        return load_prompts(self._is_avatar)

    @property
    def _is_avatar(self) -> bool:
        return self.settings.avatar or self.robot.view is not None
