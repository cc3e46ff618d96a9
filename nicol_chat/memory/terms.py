"""The words by which entries are found, so that "my job" finds "I work as a nurse".

The lists are model-written. What they lack, the model adds to each fact in idle time.
"""

import functools
import re
from dataclasses import dataclass

from nicol_chat.language.words import (
    COLOURS,
    FUNCTION_WORDS,
    GENERIC,
    WH_WORDS,
    plain,
    stem,
    word_class,
    words_of,
)

_PHRASES = {
    r"for a living|(?:earn|make) (?:my|a) (?:living|money)": "job",
    r"line of work|by trade|what do i do$": "job",
    r"how old|years? old|years of age": "age",
    r"who am i$|who i am$|(?:call|address) me|go by": "name",
    r"(?:come|comes|came|am|is|am i|originally) from|gr[eo]ws? up|home ?town|born in": "origin",
    r"(?:free|spare) time|for fun": "hobby",
    r"date of birth": "birthday",
    r"call home": "home",
    r"(?:can|must|should) (?:i )?not (?:eat|drink)": "allergy eat",
}
# Each stands for the first of its line.
_SYNONYMS = (
    "name named called nickname",
    "mother mum mom mummy mommy",
    "father dad daddy",
    "grandmother grandma granny",
    "grandfather grandpa granddad",
    "dog puppy",
    "cat kitten",
    "bicycle bike",
    "colour color coloured",
    "favourite favorite like love enjoy prefer adore fond fan best",
    "dislike hate detest loathe",
    "give gave given hand pass bring brought fetch",
    "take took taken grab pick lift held hold",
    "place put drop set",
    "point show shown indicate",
    "move go went gone walk",
    "rotate turn spin",
    "scale resize shrink shrank enlarge",
    "learn learnt teach taught",
    "forget forgot forgotten",
    "eat ate eaten",
    "drink drank",
    "drive drove",
    "buy bought",
    "speak spoke",
)
# The words that name a topic, and those that only belong to it: "my pet" may mean a dog, but "my
# cat" does not.
_TOPICS = {
    "job work profession occupation career employer workplace employed": (
        "teacher nurse doctor engineer scientist programmer developer researcher lawyer chef "
        "student company office retired"
    ),
    "home live city town reside residence based": "village flat apartment house street address",
    "origin country nationality": "born",
    "age": "",
    "birthday": "born",
    "pet animal": "dog cat rabbit hamster parrot horse goldfish turtle",
    "family relative": (
        "mother father sister brother son daughter wife husband aunt uncle cousin niece nephew "
        "grandmother grandfather"
    ),
    "sibling": "sister brother",
    "child children kid": "son daughter baby",
    "parent": "mother father",
    "partner spouse married": "wife husband girlfriend boyfriend",
    "person": "friend colleague boss neighbour neighbor supervisor",
    "food eat dish meal snack cook diet lunch dinner breakfast": (
        "allergy allergic vegetarian vegan pizza pasta soup fruit cheese meat fish nut"
    ),
    "allergy allergic intolerant intolerance avoid": "",
    "drink beverage": "coffee tea juice beer wine milk",
    "colour": " ".join(COLOURS),
    "hobby pastime": "play collect paint knit hike garden sport",
    "sport exercise": "football soccer tennis swim run cycling basketball climb yoga",
    "music instrument": "song band sing piano guitar violin drum flute jazz",
    "film movie": "",
    "book novel read": "",
    "vehicle drive": "car bicycle motorbike van",
    "language speak": "english german french spanish italian chinese japanese",
    "study subject degree major university": "student thesis",
    "holiday vacation trip travel": "visit fly",
    "fear afraid scared frightened phobia": "",
}
_EMPTY = word_class(
    "and but so if then than too also very really just still again now ever yet already here "
    "please thanks hello hi hey oh well okay ok yes actually way anyway be been being get got do "
    "done know remember recall remind tell told say said mention mentioned ask asked talk talked "
    "earlier before ago back far kind sort type many much own him mine myself nicol robot "
    "today yesterday exactly happen happened up out"
)
_STOP = (FUNCTION_WORDS | WH_WORDS | GENERIC | _EMPTY) - {"avoid"}


def _root(word: str) -> str:
    word = stem(word)
    cut = re.sub(r"(?:ing|(?<!e)ed)$", "", word)
    word = re.sub(r"([bdgmnpt])\1$", r"\1", cut) if len(cut) > 2 and cut != word else word
    return re.sub(r"(?<=\w[^aeiou])y$", "i", word.removesuffix("e") if word[3:] else word)


_SAME = {_root(word): _root(line.split()[0]) for line in _SYNONYMS for word in line.split()}


def term(word: str) -> str:
    """The same for the forms of a word, and for its synonyms."""
    return _SAME.get(root := _root(word), root)


def _index(members: bool) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for names, others in _TOPICS.items():
        for each in map(term, f"{names} {others * members}".split()):
            found[each] = found.get(each, frozenset()) | {f"#{names.split()[0]}"}
    return found


_NAMES, _BELONGS = _index(members=False), _index(members=True)
LIGHT = frozenset(
    map(term, word_class("name favourite dislike little new old usual current real full"))
)
_BEINGS = {"#pet", "#family", "#sibling", "#child", "#parent", "#partner", "#person"}


@functools.lru_cache(maxsize=4096)
def terms(text: str) -> tuple[str, ...]:
    said = " ".join(words_of(text))
    for phrase, word in _PHRASES.items():
        said = re.sub(rf"\b(?:{phrase})\b", word, said)
    return tuple(dict.fromkeys(term(word) for word in said.split() if word not in _STOP))


def is_known(each: str) -> bool:
    """Whether the lists can tell what a term is about."""
    return each in _BELONGS


def is_being(each: str) -> bool:
    return bool(_BELONGS.get(each, frozenset()) & _BEINGS)


@dataclass(frozen=True)
class Index:
    """Of one entry."""

    own: frozenset[str]
    related: frozenset[str]  # its cues and topics

    def fit(self, each: str) -> float:
        if each in self.own:
            return 1.0
        return 0.8 * bool(each in self.related or _NAMES.get(each, frozenset()) & self.related)


@functools.lru_cache(maxsize=2048)
def index(text: str, cues: tuple[str, ...] = ()) -> Index:
    own, cued = frozenset(terms(text)), frozenset(terms(" ".join(cues)))
    return Index(own, cued.union(*(_BELONGS.get(each, ()) for each in own | cued)))


def clear_caches() -> None:
    """They hold what was said."""
    for cached in (terms, index, plain, stem):
        cached.cache_clear()
