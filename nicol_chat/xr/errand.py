"""One turn of the avatar: the rules work through its orders, and the model takes what is open."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace

from nicol_chat import allowed, grammar
from nicol_chat.deliberation.loop import Move, asking, reciting
from nicol_chat.discourse import Discourse
from nicol_chat.hints import asks_for_everything, inventory
from nicol_chat.judge import Judge
from nicol_chat.language.amounts import with_digits
from nicol_chat.language.conditions import gives_up
from nicol_chat.robot import Robot
from nicol_chat.settings import ChatSettings
from nicol_chat.spatial.view import called, is_place, scene_text
from nicol_chat.steer import Steer
from nicol_chat.turn import Performance
from nicol_chat.xr import choices
from nicol_chat.xr.answers import answered, direction_asked, facts
from nicol_chat.xr.checks import LOOK, SceneChecks
from nicol_chat.xr.orders import MOST_WORDS, orders
from nicol_chat.xr.planning import PLANNED, calls, holds, plan, readings
from nicol_chat.xr.step import TALK, Kind, Order, Plan, UnclearError, Unfinished, UnreadError
from nicol_core.skills import STOPPED, HaltError, SkillError

_MOST_REPORTED = 2  # orders whose outcome is told at the end


class Errand(SceneChecks):
    def __init__(
        self, robot: Robot, discourse: Discourse, judge: Judge | None, settings: ChatSettings
    ) -> None:
        super().__init__(robot, discourse, judge)
        self.bound = False  # The model is certain to keep to a grammar.
        self._settings, self._hints = settings, judge is not None
        self._waiting: Unfinished | None = None
        self._notes: list[str] = []  # for the model's next step
        self._observed = ""  # since its last one
        self._outcomes: list[str] = []  # of each order, yet to be told to the user
        self._skipped: list[str] = []  # orders that no action fits
        self._over = False

    def end(self, said: Sequence[str]) -> None:
        super().end(said)
        self._discourse.unfinished = self._waiting

    async def moves(
        self, text: str, notes: Sequence[str], performance: Performance, recalled: str = ""
    ) -> AsyncGenerator[Move, None]:
        """`recalled` is memory's grammar for an answer."""
        self._notes, self._performance = list(notes), performance
        said, waiting = with_digits(text), self._discourse.unfinished
        if dropped := bool(waiting) and gives_up(text):
            waiting = None
        if self._settings.deliberate == "never":
            steps = self._in_one_pass(said)
        elif not self._hints or (waiting and not waiting.orders) or not self._plannable:
            steps = self._freely(said)
        elif len(said.split()) > MOST_WORDS:
            yield _saying(f"That is too much at once. Please keep to {MOST_WORDS} words.")
            return
        else:
            verbs = {choices.verb_of(s) for s in self._robot.skills if s.name not in PLANNED}
            found = calls(text, self._robot.skills) or orders(said, self.names, verbs)
            if dropped and all(
                order.kind is Kind.REMARK or gives_up(order.text) for order in found
            ):
                yield _saying("All right.")
                return
            found = answered(waiting, said, found, self.names) if waiting else found
            steps = self._work(found, said, recalled)
        async for move in steps:
            self.outdated, self.trusts = False, bool(move.settled) or not self._hints
            yield move

    @property
    def _plannable(self) -> bool:
        return any(skill.name in PLANNED for skill in self._robot.skills)

    async def _work(
        self, found: list[Order], said: str, recalled: str
    ) -> AsyncGenerator[Move, None]:
        if all(order.kind in TALK for order in found):
            async for move in self._talk(said, recalled):
                yield move
            return
        self.finished = False
        for index, order in enumerate(found):
            self._outcomes.append("")
            try:
                async for move in self._obey(order, found[:index], found[index + 1 :]):
                    yield move
            except UnclearError as unclear:
                self._waiting = Unfinished(found[index:], unclear, self.names.settled)
                yield asking(str(unclear))
                return
            except UnreadError:
                self._notes.append(f"Next: {order.text}")
                async for move in self._freely(said):
                    yield move
            except SkillError as error:
                yield _saying(str(error), *["So I stop here."] * bool(found[index + 1 :]))
                return
            if self._over:
                return
        outcomes = [each for each in self._outcomes if each][-_MOST_REPORTED:]
        if outcomes := outcomes + [f"I cannot {each}." for each in self._skipped]:
            yield _saying(*outcomes)
        elif not self._performance.said:
            yield _saying("There is nothing for me to change.")

    async def _obey(
        self, order: Order, before: Sequence[Order], after: Sequence[Order]
    ) -> AsyncGenerator[Move, None]:
        if order.test:
            if LOOK in {skill.name for skill in self._robot.skills}:
                yield reciting(f"(I check whether {order.test}.) <{LOOK}()>")
            true, fact = await holds(order.test, self.names)
            self._outcomes[-1] = fact
            branch = orders(order.text if true else order.otherwise, self.names)
            for index, each in enumerate(branch):
                self._outcomes.append("")
                async for move in self._obey(each, branch[:index], branch[index + 1 :]):
                    yield move
                if self._over:
                    return
        elif order.kind is Kind.REMARK:
            for mention in self.names.mentions(order.text)[-1:]:
                self._sights.recent = mention.things[0] if len(mention.things) == 1 else None
        elif order.kind is Kind.QUESTION:
            self._outcomes.clear()
            async for move in self._talk(order.text):
                yield move
        elif order.kind is Kind.OPEN:
            async for move in self._choose(order, before, after):
                yield move
        else:
            async for move in self._follow(order, plan(order, before, after, self.names)):
                yield move

    async def _follow(self, order: Order, steps: Plan) -> AsyncGenerator[Move, None]:
        """A model that no grammar binds is offered each action, and may know better."""
        performance = self._performance
        async with aclosing(steps):
            async for step in steps:
                if self.bound:
                    thought = f"({step.thought}) " * bool(step.thought)
                    yield reciting(thought + step.tag)
                else:
                    note = f"Next: {order.text}. I suggest {step.tag}"
                    yield Move(self._steer([note], choices.only(step.tag)))
                if not (self.bound or _tags(performance) == [step.tag.replace(" ", "")]):
                    async for move in self._freely(order.text, begun=True):
                        yield move
                    return
                self._take_outcome()

    async def _choose(
        self, order: Order, before: Sequence[Order], after: Sequence[Order]
    ) -> AsyncGenerator[Move, None]:
        """The rules know what the order names, and the model what its verb means."""
        if not self.bound:
            raise UnreadError
        plans: dict[str, tuple[Order, Plan]] = {}
        for reading in readings(order, self.names):
            steps = plan(reading, before, after, self.names)
            with suppress(UnclearError, UnreadError, SkillError, StopAsyncIteration):
                plans.setdefault((await anext(steps)).tag, (reading, steps))
        others = [skill for skill in self._robot.skills if skill.name not in PLANNED]
        if not (plans or others or before or after):  # It may be no order at all.
            self._notes.append("None of my actions can do that.")
            async for move in self._talk(order.text):
                yield move
            return
        if not (plans or others):
            self._skipped.append(order.text)
            return
        note = [f"Next: {order.text}"] * bool(before or after)
        yield Move(self._steer(note, choices.one_of(list(plans), others, order.text, self.names)))
        chosen = _tags(self._performance)
        self._over = not chosen and not self._performance.failure
        self._take_outcome()
        for tag, (reading, steps) in plans.items():
            if [tag.replace(" ", "")] == chosen:
                async for move in self._follow(reading, steps):
                    yield move

    async def _talk(self, text: str, recalled: str = "") -> AsyncGenerator[Move, None]:
        if not self.bound and not recalled and self._settings.deliberate == "always":
            async for move in self._freely(text):
                yield move
            return
        if (ray := direction_asked(text)) and "Raycast" in {s.name for s in self._robot.skills}:
            yield reciting(f"<Raycast({ray})>")
            self._observed = self._performance.observation
        self.recalls, told = True, facts(text, self.names)
        words = recalled if recalled and not told else grammar.rooted(grammar.WORDS)
        things = [called(thing) for thing in self._sights.view.objects if not is_place(thing)]
        if asks_for_everything(text) and "table" not in text and (everything := inventory(things)):
            words = allowed.list_grammar(everything)
        yield Move(self._steer(told, words), last=True)
        self.recalls = False
        if _tags(self._performance) and not self.bound:  # It has heard an order after all.
            async for move in self._freely(text, begun=True):
                yield move
        elif failure := self._performance.failure:
            yield _saying(str(failure))

    async def _freely(self, text: str, begun: bool = False) -> AsyncGenerator[Move, None]:
        """The model goes on by itself until it has a last word or a question."""
        performance, failures = self._performance, 0
        self._over = self.finished = True
        while True:
            if not begun:
                constraint = choices.any_action(self._robot.skills, text, self.names)
                yield Move(self._steer([], constraint))
            begun = False
            if performance.question:
                self._waiting = Unfinished()
                return
            if failure := performance.failure:
                failures, self.finished = failures + 1, False
                if _is_final(failure) or failures > self._settings.retries:
                    yield _saying(str(failure))
                    return
                self._observed = f"That failed: {failure}"
            elif performance.record[-1:] and performance.record[-1].endswith(")>"):
                self.finished = True
                self._observed = self._observation or "Done."
            elif performance.observation or self.outdated:
                self._observed = self._observation
            else:
                if not performance.said:
                    yield _saying("I have not finished.")
                return

    async def _in_one_pass(self, text: str) -> AsyncGenerator[Move, None]:
        constraint = choices.any_action(self._robot.skills, text, self.names, thinks=False)
        self.recalls = True
        yield Move(self._steer([], constraint), chosen=False)
        if failure := self._performance.failure:
            yield _saying(str(failure))

    @property
    def _observation(self) -> str:
        return scene_text(self._sights.view) if self.outdated else self._performance.observation

    def _take_outcome(self) -> None:
        if failure := self._performance.failure:
            if _is_final(failure):
                self._over = True
            raise failure
        self._observed = self._outcomes[-1] = self._performance.observation

    def _steer(self, notes: Sequence[str], constraint: str) -> Steer:
        observed = [f"Observation: {self._observed}"] * bool(self._observed)
        steer = Steer([*observed, *self._notes, *notes], constraint)
        self._notes, self._observed = [], ""
        return replace(steer, tells_scene=not self.outdated)


def _saying(*sentences: str) -> Move:
    """Code's own words, which tell only what a skill has reported."""
    words = re.sub(r" ?\([^()]*\)|[<>()\[\]*]", "", " ".join(sentences))
    return reciting(words, last=True)


def _tags(performance: Performance) -> list[str]:
    return [each.replace(" ", "") for each in performance.record if each.endswith(")>")]


def _is_final(failure: SkillError) -> bool:
    return isinstance(failure, HaltError) or str(failure) == STOPPED
