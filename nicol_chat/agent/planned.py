"""A small model first plans, and speaks once the plan has been carried out."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nicol_chat.agent import routines
from nicol_chat.agent.executor import FalseClaimError
from nicol_chat.agent.games import swapped
from nicol_chat.agent.reply_writer import ReplyWriter
from nicol_chat.agent.situation import Situation, pointing_note
from nicol_chat.agent.steps import NEVER_FIRST, cancel, talk
from nicol_chat.agent.task import Task
from nicol_chat.agent.venue import venue_answers
from nicol_chat.llm.port import LlmError
from nicol_chat.memory.memory import Memory
from nicol_chat.pictures.skills import describe
from nicol_chat.scene.resolve import Referents
from nicol_chat.scene.view import bearing, called, distance
from nicol_chat.scene.whereabouts import contents
from nicol_chat.understanding.encoder import Reading
from nicol_chat.understanding.plan import Plan, step
from nicol_chat.understanding.planner import Context, Planner
from nicol_chat.understanding.quick import (
    asks_the_unseen,
    asks_what_sight_knows,
    closer_look,
    is_whole_request,
    may_want_deed,
    plain_name_in,
)
from nicol_chat.understanding.reader import ReadUtterance, understand
from nicol_chat.understanding.review import Request, reviewed
from nicol_chat.understanding.sides import without_made_up_side
from nicol_chat.understanding.towers import reviewed_tower
from nicol_core.scene import TableObject
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import STOPPED

_MOST_NAMED = 24  # of the nearest objects, which the avatar's planner is told of
_NO_CLOSER_LOOK, _CLOSER_LOOK = 0.1, 0.6  # chances; between them the planner decides
_NOT_MOVED = "I have not moved anything."
_WORDS = r"[^<>\[\]()\n]"


class PlannedReplies:
    def __init__(self, writer: ReplyWriter, settings: ChatSettings) -> None:
        self._writer, self._settings = writer, settings

    async def answer(
        self, task: Task, planner: Planner, reading: Reading | None, quick: Plan | None
    ) -> None:
        situation = task.situation
        try:
            if not await self._play_game(task):
                await self._work(task, planner, reading, quick)
        except BaseException:
            self._note(task, [task.done_note()])
            raise
        await self.report(task, [task.done_note()])
        situation.dialogue.shorten([each.condition for each in situation.agenda.waiting])

    async def report(self, task: Task, notes: Sequence[str]) -> None:
        """Says how it went. What code knows best, such as why something failed, code says."""
        executor, notes = task.executor, [*notes, *task.notes]
        if failure := executor.failure:
            words = "" if str(failure) == STOPPED else str(failure)
        elif task.waiting and task.waiting.steps:
            words = "All right, I will wait."
        elif task.robot.view and not task.notes:
            words = task.observation
        else:
            words = ""
        spoken = len(executor.said) > executor.announced and not task.notes
        if failure or words or spoken:
            try:
                if words and words not in executor.said:
                    await task.say(words)
            finally:
                self._note(task, notes)
            return
        if task.observation:
            notes.append(f"Observation: {task.observation}")
        await self._speak(task, [*pointing_note(task.scene(), task.pointing), *notes])

    async def _play_game(self, task: Task) -> bool:
        """Whether the words were a move in the running game."""
        if not (game := task.situation.game):
            return False
        move = task.heard, list(task.scene().labels), task.asides
        game, words = await swapped(game, *move) or (game, await game.hear(*move))
        task.situation.game = None if words is None or game.over else game
        if words:
            await task.say(words)
        return bool(words)

    async def _work(
        self, task: Task, planner: Planner, reading: Reading | None, quick: Plan | None
    ) -> None:
        situation, executor, limit = task.situation, task.executor, self._settings.steps
        open_question = situation.dialogue.said.endswith("?")
        waits = bool(situation.agenda.waiting)
        pointless = [each.name for each in NEVER_FIRST]
        if not waits:
            pointless.append(cancel.name)
        closer = closer_look(task.heard, planner.skills) if reading else 0.0
        known = bool(reading and asks_what_sight_knows(reading, task.robot.objects))
        if known or (closer < _NO_CLOSER_LOOK and not open_question):
            pointless.append(describe.name)
        first = describe.name if closer > _CLOSER_LOOK and not known else ""
        utterance = ReadUtterance(task.heard, reading, open_question or waits, pointless, first)
        quick = None if first else quick
        if reading and asks_the_unseen(reading) and await _a_sense_knows(task):
            quick = Plan((step(talk.name),), 1.0)
        news = [*situation.history.statuses.waiting, *pointing_note(task.scene(), task.pointing)]
        task.described = bool(reading and not plain_name_in(reading, planner.skills))
        task.asks_contents = known
        task.asks_anew = bool(reading and is_whole_request(reading))
        task.may_want_deed = not reading or may_want_deed(reading)
        taken = 0
        while True:
            scene = task.scene()
            context = replace(context_of(situation, scene, task.memory), news=news)
            plan = quick or await understand(
                utterance,
                planner,
                situation.dialogue,
                context,
                list(scene.labels),
                self._settings.votes,
            )
            plan = await _second_opinion(plan, task, planner, utterance, context)
            situation.dialogue.add(context, utterance.text, plan)
            task.asked_about, situation.doubted = situation.doubted, None
            task.doubtful = plan.doubtful and not task.robot.view
            task.planned = plan.steps
            if self._settings.deliberate == "always":
                await task.think(f"My plan: {plan}.")
            steps = routines.in_building_order(plan.steps)
            if not steps:
                await task.say("Sorry, I did not understand that.")
                return
            await executor.recite(" ".join(each.text for each in steps[: limit - taken]))
            taken += len(steps)
            if executor.failure or executor.question or not (task.outdated or taken > limit):
                return
            if taken >= limit:
                task.observation = ""
                await task.say(f"I have not finished after {limit} step{'s' if limit > 1 else ''}.")
                return
            task.outdated, quick, utterance = False, None, ReadUtterance("")
            news = [task.observation or "That is done."]

    async def _speak(self, task: Task, notes: Sequence[str]) -> None:
        executor = task.executor
        try:
            if task.asks_about_venue and not await venue_answers(task, self._writer):
                task.opening = "I don't know"
            opening = json.dumps(task.opening) if task.opening else r"[^<>\[\]()* \n]"
            await self._writer.reply(task, task.heard, notes, f"root ::= {opening} {_WORDS}*\n")
        except LlmError:
            if not executor.done:
                raise
            await task.say("That is done.")  # The deed needs no model, and has worked.
            return
        failure = executor.failure
        if failure and not (isinstance(failure, FalseClaimError) and failure.of_deed):
            await task.say(str(failure))
        elif failure and not (executor.done or task.opening):
            if not executor.said:
                await task.say(f"{_NOT_MOVED} What shall I do?")
            elif task.may_want_deed or executor.said[-1].endswith(","):
                # An "Of course!" or a "Sure," would leave the withheld claim implied.
                await task.say(_NOT_MOVED)

    def _note(self, task: Task, notes: Sequence[str]) -> None:
        """Puts a turn in which the model has not spoken into its history."""
        if task.executor.withdrawn:
            return
        history, said = task.situation.history, task.executor.said[task.executor.announced :]
        news = self._writer.news(task.situation)
        if task.robot.view:  # The scene's text is long, and can wait until it is needed.
            news = history.without_table(news)
        asked = self._writer.asked(news.sentences, task.heard, notes)
        history.make_room(len(asked))
        history.add(asked or "...", " ".join(said), news)


async def _a_sense_knows(task: Task) -> bool:
    """Whether a sense that a lab has added, such as a thermometer, has reported the answer."""
    reports = task.situation.history.statuses.reports
    return bool(reports) and await task.asides.is_answered_by(task.heard, reports) > 0.5


async def _second_opinion(
    plan: Plan, task: Task, planner: Planner, utterance: ReadUtterance, context: Context
) -> Plan:
    """Check a plan against the encoder, if the words stand alone and were read to their end."""
    if (utterance.follows_up and not task.asks_anew) or not utterance.text:
        return plan
    scene = task.scene()
    things = _listed(task.situation, scene)
    if task.robot.view:
        return await reviewed_tower(plan, utterance.text, things, task.asides)
    if not (utterance.reading and utterance.reading.whole):
        return plan
    in_context = bool(task.situation.dialogue.turns or context.facts or context.news)
    plan = await without_made_up_side(plan, utterance.text, things, in_context, task.asides)
    request = Request(utterance.text, utterance.reading.names, things, in_context, scene.handled)
    return await reviewed(plan, request, planner.skills, task.asides)


def _listed(situation: Situation, scene: Referents) -> list[TableObject]:
    """The objects that the planner is told of. The avatar's run from left to right."""
    if not (view := situation.sights.view):
        return list(scene.labels)
    nearest = sorted(scene.labels, key=lambda thing: distance(view, thing))[:_MOST_NAMED]
    return sorted(nearest, key=lambda thing: -bearing(view, thing))


def context_of(situation: Situation, scene: Referents, memory: Memory) -> Context:
    things, view = _listed(situation, scene), situation.sights.view
    counts = Counter(called(thing) for thing in things)
    names = [name if counts[name] == 1 else f"{name} ({counts[name]})" for name in counts]
    held = [f"; holding {called(t)}" for t in things if view and t.id == view.held]
    if not view:
        held = [f"; holding {called(thing)}" for thing in things if thing.held]
        for support in things:
            if upon := contents(support, things):
                lie = "inside" if upon[0].container else "on top of"
                held.append(f"; {' and '.join(map(called, upon))} {lie} {called(support)}")
    text = (", ".join(names) or "nothing") + "".join(held)
    return Context(text, memory.latest_facts(), situation.history.statuses.waiting)
