"""The model's summaries of the talk, and the check that they must pass."""

import re
from collections.abc import Sequence

from nicol_chat.llm.port import ContextError
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.understanding.asides import SUMMARY_BEGINS, Asides
from nicol_chat.wording import words_of

BATCH = 4  # exchanges in one summary

_QUOTED = 90  # characters of each utterance that the model reads
_EXCHANGE = re.compile(r'(?:The user said "([^"]*)")?(?: and )?(?:I said "([^"]*)")?')


def exchange(heard: str, said: str) -> Entry:
    text = f'The user said "{clipped(heard, 160)}" and I said "{clipped(said, 200)}"'
    return Entry("exchange", text, pending=True)


async def summarise(asides: Asides, exchanges: Sequence[Entry], in_pieces: bool) -> list[Entry]:
    """Empty if what the model writes is not borne out."""
    parts = (match.groups("") for each in exchanges if (match := _EXCHANGE.match(each.text)))
    quoted = [(clipped(heard, _QUOTED), clipped(said, _QUOTED)) for heard, said in parts]
    try:
        text = clipped(await asides.summary(quoted, in_pieces))
    except ContextError:  # It would overflow in every later pause too.
        return []
    faithful = is_faithful(text, " ".join(entry.text for entry in exchanges))
    return [Entry("summary", text, time=exchanges[0].time)] if faithful else []


def is_faithful(summary: str, source: str) -> bool:
    """It has the form asked for, and no name or number but those of the source."""
    topics, known = summary.removeprefix(SUMMARY_BEGINS), set(words_of(source))
    exact = [each for each in re.findall(r"[^\W_]+", topics) if not each.islower()]
    return topics != summary and all(each.casefold() in known for each in exact)
