"""A capable model writes speech and tags in one reply, as in the paper."""

from collections.abc import Sequence

from nicol_chat.agent.executor import FalseClaimError
from nicol_chat.agent.reply_writer import ReplyWriter
from nicol_chat.agent.situation import pointing_note
from nicol_chat.agent.task import Task
from nicol_chat.llm.port import LlmError
from nicol_chat.scene.resolve import AmbiguousError
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import STOPPED, HaltError, SkillError

# Only the form. A model that is held to real names would swap what it means for one of them.
_GRAMMAR = r"""root ::= ([^<>] | "<" [A-Za-z_] [A-Za-z0-9_]* "(" [^<>\n]* ")>")+
"""


class InlineReplies:
    def __init__(self, writer: ReplyWriter, settings: ChatSettings) -> None:
        self._writer, self._settings = writer, settings

    async def answer(self, task: Task) -> None:
        history, notes = task.situation.history, pointing_note(task.scene(), task.pointing)
        background = task.memory.briefing(task.heard, before=history.since)
        if self._settings.hints and not task.robot.view and task.robot.objects[1:]:
            background.append(task.places())
        notes += history.untold(background)
        if self._settings.deliberate == "always":
            notes.append("I begin with a thought in parentheses.")
        await self._reply(task, task.heard, notes)
        await self._follow_up(task)

    async def report(self, task: Task, notes: Sequence[str]) -> None:
        """Speaks of something that nobody has just asked for."""
        await self._writer.reply(task, "", notes, _GRAMMAR, acts=True)

    async def _reply(self, task: Task, text: str, notes: Sequence[str]) -> None:
        await self._writer.reply(task, text, notes, _GRAMMAR, self._settings.votes, acts=True)

    async def _follow_up(self, task: Task) -> None:
        """Observations and failures go back to the model. What it leaves unsaid, code says."""
        executor, retries, steps = task.executor, self._settings.retries, 1
        owed: SkillError | None = None
        while executor.failure or task.outdated:
            task.keep_waiting()
            if failure := executor.failure:
                owed = owed if owed and isinstance(failure, FalseClaimError) else failure
                if not retries or _is_final(failure):
                    break
                retries -= 1
                note = f"That failed, and I must say why: {owed}"
            elif steps == self._settings.steps:
                owed = SkillError(
                    f"I have not finished after {steps} step{'s' if steps > 1 else ''}."
                )
                break
            else:
                steps += 1
                note = f"Observation: {task.observation}" if task.observation else "I have looked."
            if not task.robot.view:  # The avatar may well take the same step twice.
                task.settled = [call for call in executor.done if failure or call.objects]
            task.outdated, said, done = False, len(executor.said), len(executor.done)
            try:
                await self._reply(task, "", [note])
            except LlmError:
                if owed:
                    await task.say(str(owed))
                raise
            # A sad face neither explains a failure nor mends it.
            mended = any(call.name != "express" for call in executor.done[done:])
            if mended or executor.said[said:]:
                owed = None
        if owed and str(owed) != STOPPED:
            await task.say(str(owed))


def _is_final(failure: SkillError) -> bool:
    return isinstance(failure, HaltError | AmbiguousError) or str(failure) == STOPPED
