"""Whether the persona's facts about the place cover a question. If not, a model makes some up."""

from collections import defaultdict

from nicol_chat.agent.reply_writer import ReplyWriter
from nicol_chat.agent.task import Task
from nicol_chat.understanding.plan import one_of

_WORDS_TO_CHOOSE = 6  # of a fact's beginning; writing all of it would take seconds


async def venue_answers(task: Task, writer: ReplyWriter) -> bool:
    """The model that speaks has all the facts, and picks one. An aside then judges that one."""
    by_beginning = defaultdict(list)
    for sentence in (each for fact in task.venue for each in fact.split(". ")):
        by_beginning[" ".join(sentence.split()[:_WORDS_TO_CHOOSE])].append(sentence)
    picked = await writer.draft(task, f"root ::= {one_of(by_beginning)}\n")
    if picked not in by_beginning:  # The server follows no grammar.
        return True
    return await task.asides.is_answered_by(task.heard, by_beginning[picked]) > 0.5
