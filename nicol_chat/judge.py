"""Asks the model for world knowledge, one object at a time: is a lemon "the sour fruit"?

The odds of "yes" say more than a small model's free choice, which never admits that nothing fits.
"""

import math
import re
from collections.abc import Sequence

from nicol_chat.grammar import literal, rooted
from nicol_chat.language.words import with_article
from nicol_chat.llm.port import Llm, Message
from nicol_chat.prompt import inert

# Natural logarithms of the odds. The default model leans towards yes: near misses get up to 3.
_FITS = 3.0
_LEVEL = 0.7  # with the best, so that they cannot be told apart
_LEAD = 1.8  # over all others, with which a doubtful fit for a long description will do
_SHORT = 2.0
_SMALL = 2.5
_SHARE = 0.65  # of the best odds, which each member of a plural must reach
_MOST_JUDGED = 10  # objects for one description
_MOST_REMEMBERED = 2000
_LONGEST = 200  # characters of a description

_EXAMPLES = (
    ("Is a chair something to sit on?", "yes"),
    ("Is a guitar a violin?", "no"),
    ("Is a dog an animal that barks?", "yes"),
    ("Is a coin something to keep me warm?", "no"),
    ("Is a truck a vehicle?", "yes"),
    ("Is a rose a tulip?", "no"),
)
OPENING = [
    Message("system", "Answer yes or no from common knowledge."),
    *(
        m
        for asked, answer in _EXAMPLES
        for m in (Message("user", asked), Message("assistant", answer))
    ),
]


class Judge:
    def __init__(self, llm: Llm) -> None:
        self._llm = llm
        self._known: dict[str, float] = {}

    async def available(self) -> bool:
        return await self._llm.gives_odds()

    async def warm_up(self) -> None:
        if await self.available():
            await self.odds("Is a tree a plant?")

    async def best(self, description: str, names: Sequence[str]) -> list[str]:
        """None of them, the one that fits, or, for "the ...", several that fit alike."""
        if len(names) > _MOST_JUDGED:
            names = [await self._pick(description, names)]
        odds = {name: await self.odds(_question(description, name)) for name in names}
        top, second, *_ = [*sorted(odds.values(), reverse=True), 0.0, 0.0]
        if (
            _as_kind(description).startswith("something")
            and 0 < top < _FITS
            and top - second > _LEAD
        ):
            return [name for name in names if odds[name] == top]
        margin = _LEVEL if description.startswith(("the ", "that ", "my ")) else 0.0
        return [name for name in names if odds[name] >= max(_FITS, top - margin)]

    async def all_of(self, description: str, names: Sequence[str]) -> list[str]:
        margins = await self.margins([_question(description, name) for name in names])
        return [name for name, margin in zip(names, margins, strict=True) if margin >= 0]

    async def margins(self, questions: Sequence[str]) -> list[float]:
        """For one question put about several objects: above zero where the answer is yes."""
        odds = [await self.odds(question) for question in questions]
        limit = max([_FITS, *(_SHARE * each for each in odds)])
        return [each - limit for each in odds]

    async def is_short_for(self, words: str, name: str) -> bool:
        """A "teddy" is a teddy bear, but a "phone" is no phone charger."""
        return await self.odds(f'Is "{words}" short for "{name}"?') >= _SHORT

    async def could_lie_on_table(self, phrase: str) -> bool:
        """Tells a hammer from a hint. Where it cannot be asked, anything could."""
        question = f"Is {_as_kind(phrase)} a physical object?"
        return not await self.available() or await self.odds(question) >= _FITS

    async def could_be_handed(self, name: str) -> bool:
        """Tells a key ring from a pity, a sister or a house."""
        question = f"Is {with_article(name)} a small object?"
        small = not await self.available() or await self.odds(question) >= _SMALL
        return small and await self.could_lie_on_table(name)

    async def is_a(self, name: str, kind: str) -> bool:
        return await self.available() and await self.odds(_question(kind, name)) >= _FITS

    async def odds(self, question: str) -> float:
        if question not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            chances = await self._llm.first_words([*OPENING, Message("user", inert(question))])
            yes, no = (chances.get(word, 0.0) + 1e-6 for word in ("yes", "no"))
            self._known[question] = math.log(yes / no)
        return self._known[question]

    async def _pick(self, description: str, names: Sequence[str]) -> str:
        asked = inert(f"{', '.join(names)}. Which of these is {description[:_LONGEST]}?")
        pieces = self._llm.stream(
            [*OPENING, Message("user", asked)], 30, rooted(literal(*names)), aside=True
        )
        answer = "".join([piece async for piece in pieces]).strip()
        return answer if answer in names else names[0]


def _question(description: str, name: str) -> str:
    return f"Is {with_article(name)} {_as_kind(description)}?"


def _as_kind(description: str) -> str:
    """Turns "the yellow one" into "a yellow thing", and "the tools" into "a tool"."""
    text = re.sub(
        r"^(?:(?:the|that|this|those|these|my|some|any|an?|of) )+", "", description[:_LONGEST]
    )
    text = re.sub(
        r"^(?:(?:one|thing|object|item)s?|anything|whatever|whichever|what|which)\b",
        "something",
        text,
    )
    if text.startswith("something"):
        text = re.sub(r"\b(?:that |which )?(?:would be|is) (?:the )?best\b", "good", text)
        return re.sub(
            r"^something (?:one |thing )?(?:that )?(?:are|is) ", "something that is ", text
        )
    text = re.sub(r"\b(?:one|thing|object|item)s?\b", "thing", text)
    return with_article(
        re.sub(r"(?<=\w\w[^s])s(?= that|$)", "", text).replace(" that are ", " that is ")
    )
