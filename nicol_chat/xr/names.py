"""Which things the words of an order name. The model is asked only about words that fit none."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nicol_chat.judge import Judge
from nicol_chat.language.amounts import with_digits
from nicol_chat.language.names import stems
from nicol_chat.language.words import (
    COLOURS,
    DETERMINERS,
    FUNCTION_WORDS,
    GENERIC,
    listed,
    stem,
    with_article,
    word_class,
)
from nicol_chat.spatial.places import ORDINALS, Place, select
from nicol_chat.spatial.view import (
    bearing,
    called,
    distance,
    is_place,
    qualities,
    viewpoint,
    whereabouts,
)
from nicol_chat.xr.sights import Sights
from nicol_chat.xr.step import UnclearError, UnreadError
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError

ANY = GENERIC | word_class("model piece element entity")
# A noun phrase ends before these.
_BEYOND = FUNCTION_WORDS | word_class(
    "and then so until till which where while next first second third fourth last finally now again"
    " please up down left right over above below beneath underneath atop upon around back forward"
    " forwards ahead straight away clockwise counterclockwise upside twice double half bigger"
    " smaller larger goes go sits comes come stays rests lies forms followed directly right"
    " plus somewhere between in top bottom base onto here there turn size slightly exactly"
)
_PRONOUN = re.compile(r"(?:it|its|that|this|there|them|(?:that|this|the same) one)\b(?! \w+ing)")
_SIDE = re.compile(
    r"(left|right)(?:most)?|middle|cent(?:re|er|ral)|(?:near|clos|f[au]rth)e(?:st|r)"
)
_AFTER = re.compile(
    r"(?:(?:that|which) is )?(?:(?:second|third|fourth) )?(?:(?:on|to|at|in|from) (?:the|my|your) "
    r"(?:far |very )?(?:left|right|middle|cent(?:re|er))\b(?! of)"
    r"|(?:near|clos|f[au]rth)est(?: (?:to|from) (?:me|you|us))?(?! to| from))"
)
_BESIDE = re.compile(
    r"(?:(?:that|which) is )?(?:(?:on|to) the )?((?:left|right|in front) of|behind|next to|beside) "
)
_MOST_JUDGED, _MOST_OFFERED = 12, 4
_MOST_WORDS = 6  # of a name
# Natural logarithms of the model's odds that two words mean the same thing.
_ALIKE, _NOT_UNLIKE = 2.5, 1.0


@dataclass(frozen=True)
class Mention:
    start: int  # among the words
    end: int
    things: tuple[TableObject, ...]  # all that fit; none if nothing has that colour
    phrase: str
    plural: bool = False
    unknown: str = ""  # its words that are no part of any name


class AbsentError(SkillError):
    def __init__(self, phrase: str) -> None:
        self.bare = re.sub(r"^(?:the|an?|my|your|that|this) ", "", phrase)
        super().__init__(f"I see no {self.bare}.")


class Names:
    def __init__(self, sights: Sights, judge: Judge | None) -> None:
        self.sights, self._judge = sights, judge
        self.settled: dict[str, TableObject] = {}  # by the user's answer, for a phrase
        self.told: dict[str, bool] = {}  # likewise, whether a condition holds
        self._indexed: object = None
        self._index: dict[str, set[str | int]] = {}
        self._whole: dict[str, str | int] = {}

    def mentions(self, text: str) -> list[Mention]:
        """`text` is as `with_digits` writes it."""
        self._update()
        words, at = text.split(), 0
        found: list[Mention] = []
        while at < len(words):
            if mention := self._mention(words, at, found[-1].end if found else 0):
                found.append(mention)
            at = max(at + 1, mention.end if mention else 0)
        return found

    async def find(
        self, text: str, fits: Callable[[TableObject], bool] = lambda _: True
    ) -> TableObject:
        """What the noun phrase at the start of `text` means. Those that `fits` come first."""
        sights, words = self.sights, text.split()
        opening = 1 if words and words[0] in DETERMINERS else 0
        noun = _content(words[opening:])
        if noun[1:] and noun[-1] in ("round", "sideways", "upright", "backwards"):
            noun.pop()  # It belongs to the verb, though "the round table" has it too.
        first = next(iter(self.mentions(text)), None)
        if first and first.start <= opening + len(noun):
            return await self.one(first, fits)
        pool = [t for t in sights.known.values() if fits(t)] or list(sights.known.values())
        if not noun or (_PRONOUN.match(text) and not opening) or stem(noun[-1]) in ANY:
            if sights.recent and (fits(sights.recent) or not noun):
                return sights.current(sights.recent)
            phrase = " ".join(words[: opening + len(noun)]) or "it"
            return await self.one(Mention(0, 0, tuple(pool), phrase), fits)
        phrase = " ".join(noun)
        if phrase in self.settled:
            return self.settled[phrase]
        if not (alike := await self._alike(phrase, pool, _ALIKE)):
            raise AbsentError(phrase)
        return await self.one(Mention(0, 0, tuple(alike), phrase), fits)

    async def one(
        self, mention: Mention, fits: Callable[[TableObject], bool] = lambda _: True
    ) -> TableObject:
        """Raises AbsentError, UnclearError or UnreadError."""
        if mention.phrase in self.settled:
            return self.settled[mention.phrase]
        sights, things = self.sights, list(mention.things)
        things = [t for t in things if fits(t)] or things
        if mention.unknown and things[1:]:
            things = await self._described(mention.phrase, things) or things
        elif mention.unknown and mention.phrase.endswith(mention.unknown):  # "the red block"
            things = await self._alike(mention.unknown.split()[-1], things, _NOT_UNLIKE)
        things = [t for t in things if t.id in sights.visible] or things
        if not things:
            raise AbsentError(mention.phrase)
        if things[1:] and re.match(r"(?:an?|any|another) ", mention.phrase):
            things = [min(things, key=lambda thing: distance(sights.view, thing))]
        if things[1:] and sights.recent and re.match(r"(?:that|this|the same) ", mention.phrase):
            things = [t for t in things if t.id == sights.recent.id] or things
        if things[1:]:
            things.sort(key=lambda thing: distance(sights.view, thing))
            offered = sorted(things[:_MOST_OFFERED], key=lambda t: -bearing(sights.view, t))
            names = self._spoken(offered) + ["another"] * (len(things) > _MOST_OFFERED)
            question = f"Do you mean {listed(names, 'or')}?"
            raise UnclearError(question, mention.phrase, [*offered, *things[_MOST_OFFERED:]])
        return things[0]

    def chosen(self, answer: str, offered: Sequence[TableObject]) -> TableObject | None:
        """The one that an answer such as "blue", "the left one" or "the second" picks."""
        ids, words = {thing.id for thing in offered}, answer.split()
        named = [t for each in self.mentions(answer) for t in each.things if t.id in ids]
        fitting = self._placed(words, named or list(offered))
        if fitting[1:] and (ranks := [i for i, word in enumerate(ORDINALS) if word in words]):
            fitting = list(offered[ranks[0] : ranks[0] + 1])
        return fitting[0] if len(fitting) == 1 else None

    def _update(self) -> None:
        if self._indexed is self.sights.known:
            return
        self._indexed, self._index, self._whole = self.sights.known, defaultdict(set), {}
        for thing in self.sights.known.values():
            if re.search(r"\d", str(thing.id)):
                parts = re.findall(r"[^\W\d_]+|\d+", str(thing.id).lower())
                self._whole[" ".join(parts)] = thing.id
            if is_end(thing):  # Its words say where to go even where no place has them.
                continue
            for word in stems(" ".join([*qualities(thing), thing.name, thing.group])):
                if word not in FUNCTION_WORDS | {"and"}:
                    self._index[word].add(thing.id)

    def _mention(self, words: list[str], start: int, floor: int) -> Mention | None:
        known = self.sights.known
        for end in range(min(start + _MOST_WORDS, len(words)), start + 1, -1):
            if (phrase := " ".join(words[start:end])) in self._whole:
                return Mention(start, end, (known[self._whole[phrase]],), phrase)
        ids, end = set(self._index.get(stem(words[start]), ())), start + 1
        if not ids and not self._is_placed_one(words, start):
            return None
        ids = ids or {thing.id for thing in known.values() if not is_place(thing)}
        while end < len(words) and (fewer := ids & self._index.get(stem(words[end]), set())):
            if self._has_noun(words[start:end], ids) and words[end] in COLOURS and len(ids) == 1:
                break  # "red cube red ..." begins again.
            ids, end = fewer, end + 1
        things = [thing for thing in known.values() if thing.id in ids]
        has_noun, plural = self._has_noun(words[start:end], ids), words[end - 1].endswith("s")
        before = _content(words[floor:start][::-1], placing=True)[::-1]
        opening = start - len(before) - 1
        determined = opening >= floor and words[opening] in DETERMINERS
        before = before if determined else [w for w in before[-1:] if _narrows(w)]
        unknown = [w for w in before if not _narrows(w) and not w.isdigit() and stem(w) not in ANY]
        if not has_noun and (after := _content(words[end : end + 2])):
            after = after[: 1 + after[0].startswith("colo")]
            if stem(after[-1]) not in self._index and (determined or stem(after[-1]) in ANY):
                unknown = [w for w in after if stem(w) not in ANY and not w.startswith("colo")]
                end += len(after)
        if COLOURS & set(before) and all(thing.colour for thing in things):
            things = []
        plural = plural and not any(t.name.lower().endswith(words[end - 1]) for t in things)
        start -= len(before) + determined
        if things[1:] and not plural:
            things, end = self._narrowed(words, start, end, things)
        phrase = " ".join(words[start:end])
        return Mention(start, end, tuple(things), phrase, plural, " ".join(unknown))

    def _is_placed_one(self, words: list[str], at: int) -> bool:
        """ "The leftmost one", "the one on the right"."""
        before = words[at - 1 : at]
        return words[at] == "one" and bool(
            any(map(_SIDE.fullmatch, before))
            or (before == ["the"] and _AFTER.match(" ".join(words[at + 1 :])))
        )

    def _has_noun(self, words: Sequence[str], ids: set[str | int]) -> bool:
        name = self.sights.known[next(iter(ids))].name if ids else ""
        return words[-1] == "one" or bool(set(map(stem, words)) & set(stems(name)[-1:]))

    def _narrowed(
        self, words: list[str], start: int, end: int, things: list[TableObject]
    ) -> tuple[list[TableObject], int]:
        """By the words for a place, which may follow the noun. Also gives the phrase's new end."""
        things = [t for t in things if t.id in self.sights.visible] or things
        supports = {support.id for t in things if (support := self.sights.support(t))}
        if words[end - 1] == "one":  # What the others stand on is not one of them.
            things = [t for t in things if t.id not in supports]
        rest = " ".join(words[end:])
        if after := _AFTER.match(rest):
            end += len(after[0].split())
        elif (beside := _BESIDE.match(rest)) and (anchors := self.mentions(rest[beside.end() :])):
            anchor = anchors[0]
            if len(anchor.things) == 1 and anchor.start == 0:
                place = Place(frozenset(beside[1].split()), "it", viewpoint(self.sights.view))
                length = len(beside[0].split()) + anchor.end
                return select(place, things, anchor.things), end + length
        return self._placed(words[start:end], things), end

    def _placed(self, words: Sequence[str], things: list[TableObject]) -> list[TableObject]:
        sides = frozenset(word.removesuffix("most") for word in words if _SIDE.fullmatch(word))
        rank = next((rank for rank, word in enumerate(ORDINALS) if word in words), 0)
        if not sides:
            return things
        return select(Place(sides, "", viewpoint(self.sights.view), rank), things, ())

    async def _described(self, phrase: str, things: list[TableObject]) -> list[TableObject]:
        """ "The crimson cube", among the cubes."""
        names = list(dict.fromkeys(map(called, things)))
        if not names[1:] or len(names) > _MOST_JUDGED:
            return things
        best = await (await self._asked()).best(phrase, names)
        return [thing for thing in things if called(thing) in best]

    async def _alike(
        self, noun: str, pool: Sequence[TableObject], least: float
    ) -> list[TableObject]:
        """Those that the user may call by another word, such as an aircraft a plane."""
        pool = sorted(pool, key=lambda thing: distance(self.sights.view, thing))
        names = list(dict.fromkeys(t.name for t in pool if not is_end(t)))[:_MOST_JUDGED]
        odds = {}
        for name in names:
            judge, one, other = await self._asked(), with_article(name), with_article(noun)
            odds[name] = await judge.odds(f"Could {one} be called {other}?")
        best = max([least, *odds.values()])
        return [thing for thing in pool if odds.get(thing.name) == best]

    async def _asked(self) -> Judge:
        if not self._judge or not await self._judge.available():
            raise UnreadError
        return self._judge

    def _spoken(self, things: Sequence[TableObject]) -> list[str]:
        names = [called(thing) for thing in things]
        if len(set(names)) == len(names):
            return [f"the {name}" for name in names]
        spots = (whereabouts(self.sights.view, thing) for thing in things)
        return [f"the {name} {spot}" for name, spot in zip(names, spots, strict=True)]


def is_end(thing: TableObject) -> bool:
    """Whether it is a place such as "end of the corridor"."""
    return is_place(thing) and with_digits(thing.name).startswith("end ")


def _narrows(word: str) -> bool:
    return word in COLOURS or word in ORDINALS or bool(_SIDE.fullmatch(word))


def _content(words: Sequence[str], placing: bool = False) -> list[str]:
    """The first words, up to one that belongs to no noun phrase.

    With `placing`, words such as "left" and "second" belong to it.
    """
    for index, word in enumerate(words[:_MOST_WORDS]):
        placed = placing and (word in ORDINALS or _SIDE.fullmatch(word))
        if (word in _BEYOND or not word.isalpha()) and not placed:
            return list(words[:index])
    return list(words[:_MOST_WORDS])
