"""One turn at the table, as a task. An ordinary one is a single step."""

import re
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace

from nicol_chat import allowed, grammar
from nicol_chat.deliberation.loop import THOUGHT, Move, asking
from nicol_chat.deliberation.verdicts import Verdict, verdict
from nicol_chat.discourse import Discourse
from nicol_chat.grounding import BadTagError
from nicol_chat.guide import Guide
from nicol_chat.hints import contents
from nicol_chat.judge import Judge
from nicol_chat.language.amounts import with_digits
from nicol_chat.language.clauses import clauses
from nicol_chat.language.conditions import Stage, Waiting, gives_up, stages
from nicol_chat.language.moods import Mood
from nicol_chat.language.names import mentioned
from nicol_chat.language.request import answer_in
from nicol_chat.language.words import plain
from nicol_chat.llm.port import Message
from nicol_chat.reply import Tag
from nicol_chat.robot import Robot
from nicol_chat.steer import Steer
from nicol_chat.turn import ASK, Performance
from nicol_core.skills import Call

_EXAMPLE = (
    Message(
        "user",
        f"[I work in steps: a thought, an action, an observation. I can ask with <{ASK}(question)>."
        " An example:] If the stapler is there, bring it, or else show me the vase.",
    ),
    Message("assistant", "(I must look for the stapler first.) <look(table)>"),
    Message("user", "[Observation: I see no stapler.] [Next: show me the vase]"),
    Message("assistant", "(No stapler, so I show the vase.) <point(vase)> That is the vase."),
)
_SEARCH = re.compile(
    r"(?:(?:please|(?:can|could|would) you|help me|try to) )*(?:(?:look|search) for|find|locate) "
    r"(?:me )?(?P<thing>(?:the|my|an?) (?:\w+ ){0,2}?\w+)(?: on the table| for me| please)*"
    r"(?:(?: [,.])?(?: and| then| [,.])+ (?P<then>.+?))?(?: [.!?])*"
)
_LOOK = Call("look", ("table",))


class TableTask:
    def __init__(self, robot: Robot, discourse: Discourse, judge: Judge | None, mode: str) -> None:
        """`mode` is the setting `deliberate`."""
        self.guide = Guide(robot, discourse, judge)  # of the stage that it has reached
        self._robot, self._discourse, self._judge, self._mode = robot, discourse, judge, mode
        self._waiting: Waiting | None = None
        self._notes: list[str] = []  # for the next step
        self._thought = ""  # its own, if code knows it; a small model thinks up what is not there
        self._may_act, self._recalled = True, ""

    @property
    def outdated(self) -> bool:
        return self.guide.outdated

    async def ground(self, tag: Tag) -> list[Call]:
        calls = await self.guide.ground(tag)
        if not self._may_act and any(call.objects and call.name != "look" for call in calls):
            raise BadTagError("That was asked for on a condition that has not been met.")
        return calls

    def tried(self, call: Call, ok: bool) -> str:
        return self.guide.tried(call, ok)

    def doubts(self, sentence: str) -> bool:
        return self.guide.doubts(sentence)

    def end(self, said: Sequence[str]) -> None:
        self.guide.end(said)
        self._discourse.waiting = self._waiting

    async def moves(
        self,
        text: str,
        statuses: Sequence[str],
        notes: Sequence[str],
        performance: Performance,
        recalled: str = "",
    ) -> AsyncGenerator[Move, None]:
        """It ends at a failure, which is the caller's to follow up.

        `recalled` is memory's grammar for an answer.
        """
        self._notes, self._recalled = list(notes), recalled
        left = self._resumed(text) or self._stages(text)
        quick = not left
        left = left or [Stage(text)]
        while left:
            stage = left.pop(0)
            if stage.test:
                steps = self._test(stage, left, performance)
            else:
                steps = self._carry_out(stage.text, statuses, quick, performance)
                self._notes += [f"Next: {stage.text}"] * (stage.text != text)
            async for move in steps:
                yield move
            if performance.question:
                self._waiting = Waiting((stage, *left), performance.question)
            elif self.guide.question and left:
                self._waiting = Waiting(tuple(left))
            if performance.question or performance.failure or self.guide.question:
                return
            if left:
                if not stage.test:
                    self.guide.end(performance.said)
                self.guide = Guide(self._robot, self._discourse, self._judge)

    def _stages(self, text: str) -> list[Stage]:
        """Empty if one pass will do."""
        if self._mode == "never" or self._discourse.search:
            return []
        said, objects = plain(text), self._robot.objects
        search = _SEARCH.fullmatch(said)
        if search and not mentioned(search["thing"], objects) and self._looks:
            return [Stage(search["then"] or "point at it", f"there is {search['thing']}")]
        found = stages(said)
        if any(map(self._needs_a_look, found)):
            return found
        return [Stage(text)] * (self._mode == "always")

    def _needs_a_look(self, stage: Stage) -> bool:
        """Not "If the earth is round, why do we not fall off?" or "Check whether 7 is prime"."""
        if stage.text or stage.otherwise:
            return bool(stage.test) and Mood.REQUEST in self._moods(stage.text, stage.otherwise)
        seen = re.search(r"\b(?:table|t?here|gone|missing|you see|worked)\b", stage.test)
        return bool(seen or mentioned(stage.test, self._robot.objects))

    def _resumed(self, text: str) -> list[Stage]:
        waiting, answer = self._discourse.waiting, answer_in(text)
        if not waiting or gives_up(text):
            return []
        if not waiting.question:  # The guide's own question, whose answer it reads.
            offered = self._discourse.context(self._robot.objects).offered
            chosen = set(mentioned(text, offered)) or not self._is_new(text)
            return [Stage(text), *waiting.stages] if chosen else []
        first, *rest = waiting.stages
        if self._is_new(text):
            return []
        if first.test and answer is not None:
            branch = first.text if answer else first.otherwise
            self._notes += ["So I leave it."] * (not branch)
            return [*(stages(branch) or [Stage(text)]), *rest]
        return [] if first.test else [Stage(f"{first.text} . {text}"), *rest]

    def _is_new(self, text: str) -> bool:
        return bool({Mood.REQUEST, Mood.QUESTION} & self._moods(text))

    def _moods(self, *texts: str) -> set[Mood]:
        verbs = {skill.name.lower() for skill in self._robot.skills}
        return {clause.mood for text in texts for clause in clauses(text, (), verbs)}

    @property
    def _looks(self) -> bool:
        looks = (skill for skill in self._robot.skills if skill.name == _LOOK.name)
        return any("table" in each.choices for skill in looks for each in skill.parameters)

    async def _carry_out(
        self, text: str, statuses: Sequence[str], quick: bool, performance: Performance
    ) -> AsyncGenerator[Move, None]:
        guide = self.guide
        steer = await guide.begin(text, statuses)
        if self._recalled and not steer.notes:
            steer = replace(steer, grammar=self._recalled)
        if quick:
            yield Move(replace(steer, notes=self._told(steer.notes)), chosen=False)
        else:
            yield self._move(steer, chosen=not guide.firm)
        while not (performance.failure or performance.question):
            awaits = not quick and performance.record and performance.record[-1].endswith(")>")
            if performance.observation:
                steer = await guide.onward(performance.observation)
            elif guide.outdated and not quick:
                steer = await guide.afresh()
            elif awaits and guide.done:
                steer = await guide.onward("Done.")
            else:
                return
            quick = False
            yield self._move(steer)

    async def _test(
        self, stage: Stage, left: list[Stage], performance: Performance
    ) -> AsyncGenerator[Move, None]:
        """Puts the branch that applies at the head of `left`."""
        self._may_act = False
        if self._looks:
            await self.guide.begin("look at the table", ())
            self._thought = "I look at the table first."
            only_look = grammar.rooted(grammar.literal(str(_LOOK)))
            yield self._move(Steer([f"First I check: {stage.test}"], only_look), chosen=False)
            self.guide.outdated = False
            if performance.failure or performance.question:
                return
        found = await self._verdict(stage.test)
        self._discourse.recent = found.objects or self._discourse.recent
        self._thought = re.sub(r"[()<>\[\]]", "", found.fact)
        self._notes.append(f"Observation: {found.fact or contents(self._robot.objects)}")
        if found.holds is None:
            async for move in self._undecided(stage, found, performance):
                yield move
        elif branch := stage.text if found.holds else stage.otherwise:
            left[:0] = stages(branch)
        else:
            yield Move(self._report(stage, found), last=not left)
        self._may_act = True

    async def _verdict(self, test: str) -> Verdict:
        context = self._discourse.context(self._robot.objects)
        if re.fullmatch(r"(?:it|that|this) (?:has )?worked", test) and context.done:
            skill, thing = context.done[-1]
            return Verdict(True, f"<{skill}({context.labels[thing]})> has worked.", (thing,))
        return await verdict(with_digits(test), context, self._judge)

    async def _undecided(
        self, stage: Stage, found: Verdict, performance: Performance
    ) -> AsyncGenerator[Move, None]:
        """A model that a grammar would bind to the request can only guess, so code asks."""
        judged = self._judge and await self._judge.available()
        if not (stage.text or stage.otherwise):
            note = "If I cannot see that, I say so."
            yield self._move(Steer([note], grammar.rooted(grammar.WORDS)), chosen=False)
        elif judged and found.question:
            yield asking(found.question, "I cannot see that, so I ask.")
        else:
            self._may_act, self.guide = True, Guide(self._robot, self._discourse, None)
            self._notes.append(f"I decide whether {stage.test}, or ask with {ASK}.")
            async for move in self._carry_out(
                stage.text or stage.otherwise, (), False, performance
            ):
                yield replace(move, steer=replace(move.steer, grammar=""), chosen=True)

    def _report(self, stage: Stage, found: Verdict) -> Steer:
        if not (stage.text or stage.otherwise):
            openings = ["Yes, " if found.holds else "No, "]
        elif found.absent:
            openings = allowed.NOT_THERE
        else:
            openings = [f"{found.fact[:-1]}, so I will not "]
        words = grammar.rooted(f"{grammar.literal(*openings)} {grammar.WORDS}")
        return Steer(self._told([]), words, example=_EXAMPLE)

    def _move(self, steer: Steer, chosen: bool = True) -> Move:
        thought = grammar.literal(f"({self._thought}) ") if self._thought else THOUGHT
        thinking = grammar.opened(thought, steer.grammar)
        return Move(Steer(self._told(steer.notes), thinking, example=_EXAMPLE), chosen=chosen)

    def _told(self, notes: Sequence[str]) -> list[str]:
        told, self._notes, self._thought = [*self._notes, *notes], [], ""
        return told
