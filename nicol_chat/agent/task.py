"""One turn's work. Whoever has written a step, it is resolved, checked and carried out here."""

import functools
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from nicol_chat.agent.claims import Record, correction
from nicol_chat.agent.executor import ReplyExecutor
from nicol_chat.agent.grounding import BadTagError, ground, skill_of
from nicol_chat.agent.prompt import done
from nicol_chat.agent.situation import Situation
from nicol_chat.agent.waiting import Waiting
from nicol_chat.memory.memory import Memory
from nicol_chat.reply.parser import Tag
from nicol_chat.robot import Robot
from nicol_chat.scene.nameless import is_doubtful
from nicol_chat.scene.names import argument_labels, choice, introduced, mentioned, named
from nicol_chat.scene.pointing import Pointing
from nicol_chat.scene.resolve import AbsentError, AmbiguousError, Referents
from nicol_chat.scene.selector import kind_of_all, parse_selector
from nicol_chat.scene.table import USER, table_graph
from nicol_chat.scene.text import describe
from nicol_chat.scene.view import called, entry, whereabouts, without_ids
from nicol_chat.understanding.asides import MOST_JUDGED, Asides
from nicol_chat.understanding.interpreter import Interpreter
from nicol_chat.understanding.plan import arguments_of, step
from nicol_chat.understanding.prompts import worded_deed
from nicol_chat.wording import capitalised, listed, with_article, words_of
from nicol_core.scene import TableObject, plain_name
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import Call, Remark, Skill, SkillError

_MOVED = 0.05  # m
_PLACES = 400  # characters of the spatial graph
# Steps that steer the others.
_BRANCHING = ("seen", "else")
_DEFERRING = ("when", "after", "cancel")
_FROM_THE_VENUE = "I answer from what I know of this place, or else say that I don't know."
_ASSENTS = ("sure", "of course", "okay", "certainly")


@dataclass(frozen=True)
class TurnResources:
    """What every turn works with."""

    robot: Robot
    memory: Memory
    asides: Asides
    interpreter: Interpreter
    settings: ChatSettings
    clock: Callable[[], float]
    deflect: Callable[[str], str]  # what to say in place of words that must not be shown
    venue: Sequence[str]  # the persona's facts about the place


@dataclass(frozen=True)
class Author:
    """How far the writer of the steps is trusted, and what it may use."""

    steps: Sequence[Skill] = ()  # beside the body's skills
    external: bool = False  # It is not our model, so its words and intentions are not doubted.
    operator: bool = False  # A person, who may also name things loosely, and use any word.
    plans_ahead: bool = False  # Otherwise an observation goes back to it at once.
    # For what is not in view.
    search: Callable[["Task", str], Awaitable[list[TableObject]]] | None = None


class Task:
    def __init__(
        self,
        resources: TurnResources,
        situation: Situation,
        author: Author,
        emit: Callable[..., None],
        heard: str = "",
    ) -> None:
        self.robot, self.memory, self.asides = resources.robot, resources.memory, resources.asides
        self.situation, self.heard, self.now = situation, heard, resources.clock()
        self._settings, self._author = resources.settings, author
        deflect = (lambda _: "") if author.operator else resources.deflect
        translates = resources.interpreter.translates and not author.external
        translate = resources.interpreter.from_english if translates else None
        self.executor = ReplyExecutor(
            self.robot, self, emit, self._settings.overlap, deflect, translate
        )
        self.venue = resources.venue
        self.pointing: Pointing | None = None
        self.notes: list[str] = []  # for the model that speaks
        self.recalled = ""  # from the memory, in this turn
        self.opening = ""  # the words with which it must begin
        self.observation = ""  # of the last action
        self.outdated = False
        self.waiting: Waiting | None = None  # It takes the steps that follow.
        self.skipping = False  # the steps of a branch that is not taken
        self.planned: Sequence[Tag] = ()  # the steps of the whole plan, if it came first
        self.doubtful = False  # The user is asked before anything is done.
        self.asked_about: str | int | None = None  # the id that the last turn was in doubt of
        self.described = False  # The user has asked for an object, but not by its name.
        self.asks_anew = False  # The user's words are a request that stands by itself.
        self.asks_contents = False  # The user asks what is held, or what is in a container.
        self.asks_about_venue = False  # Only the facts about the place could answer the user.
        self.may_want_deed = False  # The user's words may have asked for one.
        self.unasked = False  # Nobody has asked for anything, so no object is touched.
        self.settled: Sequence[Call] = ()  # done by an earlier reply, and not to be done again
        self._looked_again = False

    def scene(self) -> Referents:
        return self.situation.scene(self.robot, self.pointing)

    def tell(self, note: str, opening: str = "") -> None:
        self.notes.append(note)
        self.opening = opening or self.opening

    def tell_unknown(self, note: str) -> None:
        """The robot's senses have no answer. What it knows of the place may still have one."""
        if self.venue:
            self.tell(_FROM_THE_VENUE)
            self.asks_about_venue = True
        else:
            self.tell(note, opening="I don't know")

    def aloud(self, text: str) -> str:
        return without_ids(text, self.situation.sights.known.values()) if self.robot.view else text

    def labels(self, call: Call) -> list[str]:
        return argument_labels(call, self.scene().labels)

    async def say(self, sentence: str) -> None:
        await self.executor.say(sentence)

    async def own_up(self) -> None:
        """Adds to the turn's words that a name in them is doubtful, once for each thing."""
        said, told = " ".join(self.executor.said), self.situation.owned_up
        for thing in mentioned(said, list(filter(is_doubtful, self.robot.objects))):
            if (thing.id, thing.name) not in told and introduced([thing])[0] not in said:
                await self.say(f"I am not sure that it is {with_article(thing.name)}.")
            told.add((thing.id, thing.name))

    async def think(self, thought: str) -> None:
        await self.executor.think(thought)

    def done_note(self) -> str:
        """The note on what was done.

        It uses names, since the model would read out the numbers of namesakes.
        """
        return done([str(call) for call in self.executor.done])

    def places(self, focus: Sequence[TableObject] = ()) -> str:
        """The spatial graph as text: around these objects, or else whole."""
        if view := self.situation.sights.view:
            return ", ".join(entry(thing, whereabouts(view, thing)) for thing in focus[:4])
        graph = table_graph(self.scene().labels, USER)
        return describe(graph, _PLACES, [thing.id for thing in focus])

    async def carry_out(self, tag: Tag) -> None:
        try:
            await self._carry_out(tag)
        except BadTagError as error:
            if self._author.plans_ahead and not self.unasked:  # Its later steps may rest on this.
                raise SkillError("Sorry, I did not understand that.") from error
            raise

    async def _carry_out(self, tag: Tag) -> None:
        skill = skill_of(tag, [*self.robot.skills, *self._author.steps])
        own = skill in self._author.steps
        if self.skipping and not (own and skill.name in _BRANCHING):
            return
        defers = own and skill.name in _DEFERRING
        if self.waiting and own and self.doubtful:  # "Give me a minute" asks for nothing later.
            return
        if self.waiting and not defers:
            waiting, self.waiting = self.waiting, None  # Nothing is kept if this step is refused.
            for each in [tag] if own else await self._pinned(tag, skill):
                waiting = waiting.with_step(each)
                self.executor.record.append(each.text)
            self.waiting = waiting
            return
        self.keep_waiting()
        calls = await ground(tag, skill, functools.partial(self.find, skill=skill))
        group = calls if own else [*calls, *await self._like_calls_ahead(tag, skill)]
        for call in calls:
            if own and skill.function:
                await skill.function(self, *skill.values(call.arguments))
            else:
                self._check(skill, call, group)
                await self.act(call, group)
        if defers:
            self.executor.record.append(tag.text)

    async def _like_calls_ahead(self, tag: Tag, skill: Skill) -> list[Call]:
        """The same deed with other objects, if the plan is just that. The user is told of all."""

        def deed(each: Tag) -> tuple[str, ...]:
            return each.name, *arguments_of(each)[1:]

        async def find(selector: str) -> list[TableObject]:
            return self.scene().resolve(selector)

        if self.executor.done or {deed(each) for each in self.planned} != {deed(tag)}:
            return []
        try:
            return [call for each in self.planned[1:] for call in await ground(each, skill, find)]
        except (BadTagError, SkillError):  # That step will say so itself.
            return []

    async def _pinned(self, tag: Tag, skill: Skill) -> list[Tag]:
        """A step for later, with its objects as they are meant now. "It" may change by then."""

        async def find(selector: str) -> list[TableObject]:
            self._check_single(selector)
            return self.scene().resolve(selector)

        try:
            calls = await ground(tag, skill, find)
        except AbsentError:
            if self.doubtful:
                raise
            return [tag]  # It may yet come.
        for call in calls:
            self._check(skill, call, calls, later=True)
        return [step(call.name, ", ".join(self._labelled(call))) for call in calls]

    def _labelled(self, call: Call) -> list[str]:
        labels = self.scene().labels
        return [a if isinstance(a, str) else labels.get(a, a.name) for a in call.arguments]

    def keep_waiting(self) -> None:
        if self.waiting and self.waiting.steps:
            self.situation.agenda.add(self.waiting)
        self.waiting = None

    async def find(self, selector: str, skill: Skill | None = None) -> Sequence[TableObject]:
        self._check_single(selector)
        if not self.scene().matches(selector) and not self.unasked:
            # A stopped arm moves only where the user has surely asked for an arm.
            wants_arm = bool(skill and skill.name != "look") and not self.doubtful
            await self.look_again(clear_view=wants_arm)
        try:
            return self.scene().resolve(selector, self._author.operator)
        except AbsentError:
            if (kind := kind_of_all(selector)) and (members := await self.of_kind(kind)):
                return members
            if self.described and (alike := await self._alike(selector)):
                raise AmbiguousError(alike, list(self.scene().labels)) from None
            if not self._author.search or self.unasked:
                raise
        return await self._author.search(self, selector)

    async def look_again(self, clear_view: bool = False) -> None:
        """Take a fresh look before a thing is called absent: sight has paused since the user began
        to speak.
        """
        if not self.robot.view and (clear_view or not self._looked_again):
            self._looked_again = True
            await self.robot.look_again(clear_view)

    def _check_single(self, selector: str) -> None:
        """Names are compared word by word, so a list of two would pass for one of them."""
        name = selector.partition("[")[0]
        if "," in name and all(plain_name(name) != plain_name(t.name) for t in self.scene().labels):
            raise BadTagError("That is more than one object; write a tag for each.")

    async def _alike(self, selector: str) -> list[TableObject]:
        """What the user may have meant, if the planner has only repeated their description."""
        name = selector.partition("[")[0].strip()
        return [] if self.scene().matches(name) else await self.of_kind(name)

    async def of_kind(self, selector: str) -> list[TableObject]:
        """The objects of that name, or else those that the model takes for one: "fruit"."""
        if not self.scene().matches(selector):
            await self.look_again()
        scene = self.scene()
        found, things = scene.matches(selector), list(scene.labels)
        parsed = parse_selector(selector)
        if found or (parsed and parsed.filters) or len(things) > MOST_JUDGED:
            return found
        selector = " ".join(words_of(selector))  # A made-up filter is a quality: "thing [edible]".
        # Another colour is no other word for the same thing.
        things = [thing for thing in things if not named(selector.rpartition(" ")[2], [thing])]
        # With its seen colour, it would doubt a lemon. The avatar's colours are part of the names.
        names = {thing: called(thing) if self.robot.view else thing.full_name for thing in things}
        return await self.asides.of_kind(selector, names)

    async def act(self, call: Call, group: Sequence[Call] = ()) -> str:
        """What the skill has observed. `group` has a call for each object of the same step."""
        before, words = self.robot.objects, self._labelled(call)
        if self._author.plans_ahead and not self.robot.view:
            await self._announce(group or [call])
        earlier = len(self.executor.done)
        try:
            self.observation = await self.executor.act(call, str(Call(call.name, tuple(words))))
        finally:  # It may have worked although the turn is cut short.
            self.situation.deeds.extend(self.executor.done[earlier:])
        if isinstance(self.observation, Remark):
            remark, self.observation = self.observation, ""
            await self.say(str(remark))
        self.situation.sights.look(self.robot.view)
        if not (self._author.plans_ahead or self._author.external):
            learned = self._settings.deliberate != "never" and (self.observation or self.robot.view)
            changed = "table" in call.arguments and _differ(before, self.robot.objects)
            self.outdated = bool(learned or (changed and self._settings.hints))
        return self.observation

    def doubts(self, sentence: str) -> str:
        if self._author.external or not self._settings.hints:
            return ""
        waiting = [*self.situation.agenda.waiting, *filter(None, [self.waiting])]
        record = Record(
            self.executor.done,
            [*self.memory.deeds(), *self.situation.deeds],
            [each.name for request in waiting for each in request.steps],
            list(self.scene().labels),
            f"{self.recalled} {self.observation} {' '.join(self.venue)}".casefold(),
            self.heard.casefold(),
        )
        return correction(sentence, record)

    def _check(self, skill: Skill, call: Call, group: Sequence[Call], later: bool = False) -> None:
        if any(_identity(call) == _identity(earlier) for earlier in self.settled):
            raise BadTagError("That was done already.")
        if self._author.external:
            return
        if self.unasked and call.objects:
            raise BadTagError("Nobody has asked for that.")
        heard = f" {' '.join(words_of(f'{self.situation.heard} {self.heard}'))} "
        for parameter, word in zip(skill.parameters, call.words, strict=True):
            free = parameter.name == "name" and not (parameter.objects or parameter.choices)
            if free and f" {' '.join(words_of(word))} " not in heard:
                raise BadTagError(f"The user has not said the name {word}.")
            if free and self.doubtful:
                self._confirm(word, worded_deed(call.name, word))
        if call.objects:
            thing = call.objects[0]
            # After "Shall I point at the pear?", a bare answer moves nothing else.
            asked = any(each.id == self.asked_about for each in self.robot.objects)
            answers = asked and not (self.asks_anew or self.executor.done)
            if self.doubtful or (answers and not mentioned(self.heard, [thing])):
                deed = worded_deed(call.name, self._worded_arguments(call, group))
                self._confirm(thing.id, f"{deed} later" if later else deed)

    def _worded_arguments(self, call: Call, group: Sequence[Call]) -> str:
        """A call's arguments in words, such as "the lemon and the fig next to the pear"."""
        things = list(self.scene().labels)
        if len(call.objects) == 1:
            return self._worded_targets(group)
        words = [
            a.replace("_", " ") if isinstance(a, str) else choice([a], things)
            for a in call.arguments
        ]
        words[call.arguments.index(call.objects[0])] = self._worded_targets(group)
        return " ".join(words) if len(words) > len(call.objects) else listed(words)

    def _worded_targets(self, group: Sequence[Call]) -> str:
        things = list(self.scene().labels)
        targets = dict.fromkeys(call.objects[0] for call in group if call.objects)
        return listed([choice([target], things) for target in targets])

    def _confirm(self, target: str | int, deed: str) -> None:
        """Asks the user, unless the last turn has asked about this target."""
        if target != self.asked_about:
            self.situation.doubted = target
            raise SkillError(f"Shall I {deed}?")

    async def _announce(self, group: Sequence[Call]) -> None:
        """Tells the user at once what was understood. The model speaks only afterwards."""
        if group[0].objects and not (self.executor.announced or self.executor.said):
            name = self._worded_targets(group)
            assent = _ASSENTS[len(self.situation.deeds) % len(_ASSENTS)]
            await self.executor.announce(f"{capitalised(name)}, {assent}.")


def _identity(call: Call) -> tuple[object, ...]:
    return call.name, *(each if isinstance(each, str) else each.id for each in call.arguments)


def _differ(before: Sequence[TableObject], now: Sequence[TableObject]) -> bool:
    places = {(thing.id, thing.name): thing.position for thing in before}
    return len(before) != len(now) or any(
        math.dist(places.get((thing.id, thing.name), (math.inf,) * 3), thing.position) > _MOVED
        for thing in now
    )
