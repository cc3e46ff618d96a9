"""The model's summaries of the talk, and the check that they must pass."""

import re
from collections.abc import Sequence

from nicol_chat.llm.port import ContextError
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.understanding.asides import SUMMARY_BEGINS, Asides
from nicol_chat.wording import words_of

BATCH = 4  # exchanges in one summary

_QUOTED = 90  # characters of each utterance that the model reads
_STEM = 4  # letters that two forms of a word share
_EXCHANGE = re.compile(r'(?:The user said "([^"]*)")?(?: and )?(?:I said "([^"]*)")?')


def exchange(heard: str, said: str) -> Entry:
    text = f'The user said "{clipped(heard, 160)}" and I said "{clipped(said, 200)}"'
    return Entry("exchange", text, pending=True)


async def summarise(asides: Asides, exchanges: Sequence[Entry], in_pieces: bool) -> list[Entry]:
    """A summary of the exchanges; empty if what the model writes is not borne out."""
    parts = (match.groups("") for each in exchanges if (match := _EXCHANGE.match(each.text)))
    quoted = [(clipped(heard, _QUOTED), clipped(said, _QUOTED)) for heard, said in parts]
    try:
        text = clipped(await asides.summary(quoted, in_pieces))
    except ContextError:  # It would overflow in every later pause too.
        return []
    faithful = is_faithful(text, " ".join(words for pair in quoted for words in pair))
    return [Entry("summary", text, time=exchanges[0].time)] if faithful else []


def is_faithful(summary: str, source: str) -> bool:
    """It is one sentence of the form asked for, and its topics are those of the source.

    That holds for every capitalised word and number, and for at least half of the longer words.
    """
    topics, known = summary.removeprefix(SUMMARY_BEGINS), set(words_of(source))
    if topics == summary or not topics.endswith(".") or ". " in topics:
        return False
    exact = [each for each in re.findall(r"[^\W_]+", topics) if not each.islower()]
    stems = {word[:_STEM] for word in known}
    found = [word[:_STEM] in stems for word in words_of(topics) if len(word) >= _STEM]
    return all(each.casefold() in known for each in exact) and 2 * sum(found) >= len(found)
