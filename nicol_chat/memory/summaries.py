"""What the model writes for the memory in idle time, and the checks that it must pass."""

import contextlib
import re
from collections.abc import Sequence

from nicol_chat.grammar import rooted
from nicol_chat.judge import OPENING
from nicol_chat.language.words import word_class, words_of
from nicol_chat.llm.port import ContextError, Llm, Message
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.memory.terms import term, terms
from nicol_chat.prompt import inert
from nicol_chat.reply import without_reasoning

BATCH = 4  # exchanges in one summary

_QUOTED = 90  # characters of each utterance that the model reads
_SUPPORTED = 0.6  # the least share of a summary's words that its exchanges must hold
_BEGINNING = "We talked about "
_SENTENCE = rooted(rf'"{_BEGINNING}" [^<>\[\]\n.]+ "."')
_TWO_WORDS = rooted('[a-z]+ ", " [a-z]+')
_NUMBERS = word_class(
    "zero two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty "
    "sixty seventy eighty ninety hundred thousand million billion dozen"
)
_SYSTEM = Message("system", "You keep a robot's notes. Answer in the form of the examples.")
_SUMMARY_EXAMPLE = (
    (
        "Summarise.\nUser: Where do owls live?\nRobot: In woods.\nUser: Suggest a game.\n"
        "Robot: Try chess.\nUser: I feel ill.\nRobot: Get well!",
        f"{_BEGINNING}where owls live, chess as a game, and feeling ill.",
    ),
)
_TOPIC_EXAMPLES = (
    ('Topics of "I am a plumber."', "job, work"),
    ('Topics of "I own a Fiat."', "car, vehicle"),
    ('Topics of "My niece loves tulips."', "family, flower"),
)


def exchange(heard: str, said: str) -> Entry:
    parts = [f'The user said "{clipped(heard, 160)}"'] * bool(heard)
    parts += [f'I said "{clipped(said, 200)}"'] * bool(said)
    return Entry("exchange", " and ".join(parts), pending=True)


class Summariser:
    def __init__(self, llm: Llm, own_server: bool) -> None:
        self._llm, self._own_server = llm, own_server

    async def topics(self, fact: Entry) -> tuple[str, ...]:
        """They only help to find the fact, so a wrong one is never told to anybody."""
        answer = await self._ask(_TOPIC_EXAMPLES, f'Topics of "{fact.text}"', 10, _TWO_WORDS)
        words = words_of(answer)
        return tuple(word[:30] for word in words) if len(words) <= 4 else ()

    async def summary(self, exchanges: Sequence[Entry]) -> list[Entry]:
        """Empty if what the model writes is not borne out."""
        asked = "Summarise."
        for entry in exchanges:
            if self._own_server and asked.count("\n"):
                # llama.cpp reads a prompt to its end even if nobody waits for it any more. Given
                # in pieces, it holds up a turn that cuts in for one piece at most.
                await self._ask(_SUMMARY_EXAMPLE, asked, 1, "")
            for who, words in re.findall(r'(user|I) said "([^"]*)"', entry.text):
                asked += f"\n{'Robot' if who == 'I' else 'User'}: {clipped(words, _QUOTED)}"
        text = clipped(await self._ask(_SUMMARY_EXAMPLE, asked, 48, _SENTENCE))
        if not is_faithful(text, " ".join(entry.text for entry in exchanges)):
            return []
        return [Entry("summary", text, time=exchanges[0].time)]

    async def _ask(
        self, examples: Sequence[tuple[str, str]], text: str, max_tokens: int, grammar: str
    ) -> str:
        # Our server caches one aside. If that begins like the judge's, the judge loses nothing.
        messages = [*OPENING] if self._own_server else [_SYSTEM]
        for asked, answer in examples:
            messages += [Message("user", asked), Message("assistant", answer)]
        messages.append(Message("user", inert(text)))
        # Elsewhere the profile's limit holds, since a model may reason before it answers.
        most = max_tokens if self._own_server else None
        try:
            async with contextlib.aclosing(
                self._llm.stream(messages, most, grammar, aside=True)
            ) as pieces:
                return without_reasoning("".join([piece async for piece in pieces])).strip()
        except ContextError:  # It would overflow in every later pause too.
            return ""


def is_faithful(summary: str, source: str) -> bool:
    """It names topics and claims no deed, and has no name or number but those of the source."""
    if not re.fullmatch(rf"{_BEGINNING}(?:[^.!?]|\.\d)+\.", summary):
        return False
    topics = summary.removeprefix(_BEGINNING)
    if re.search(r"(?i)\b(?:i|robot) (?:\w+ed|gave|took|brought|put|went)\b|\bgiving\b", topics):
        return False
    known = set(map(term, words_of(source)))
    exact = [
        word
        for each in re.findall(r"\w+", topics)
        if each[0].isupper() or each.lower() in _NUMBERS or re.search(r"\d", each)
        for word in words_of(each)
    ]
    known_terms = known | set(terms(source))
    supported = [each in known_terms for each in terms(topics)]
    return (
        all(term(word) in known for word in exact)
        and bool(supported)
        and sum(supported) >= _SUPPORTED * len(supported)
    )
