"""What each object is called, and which objects a name fits."""

import itertools
import re
from collections.abc import Sequence

from nicol_chat.language.colours import likest
from nicol_chat.language.words import COLOURS, DETERMINERS, listed, stem, word_class, words_of
from nicol_chat.spatial.places import whereabouts
from nicol_core.scene import TableObject

# What is in one of these names it too: "the soup" is the soup can, but "the phone" is no charger.
_PACKAGING = set(
    map(
        stem,
        word_class("can tin box bottle jar carton pack packet bag tube bar shaker stick roll jug"),
    )
)
_MOST_OFFERED = 6
_MOST_MENTIONS = 40  # in one text


class Labels:
    """Gives each object a name of its own. Namesakes keep their numbers while they are there."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str | int], int] = {}

    def __call__(self, objects: Sequence[TableObject]) -> dict[TableObject, str]:
        keys = {(thing.full_name.casefold(), thing.id): thing for thing in objects}
        self._numbers = {key: number for key, number in self._numbers.items() if key in keys}
        labels = {}
        for key, thing in keys.items():
            if key not in self._numbers:
                taken = [number for (name, _), number in self._numbers.items() if name == key[0]]
                self._numbers[key] = max(taken, default=0) + 1
            alone = sum(name == key[0] for name, _ in keys) == 1
            labels[thing] = thing.full_name if alone else f"{thing.full_name} {self._numbers[key]}"
        return labels


def spoken(things: Sequence[TableObject]) -> list[str]:
    """Each as the user can tell it from the others."""
    called = {thing: _told_apart(thing, things) for thing in things}
    names = []
    for thing in things:
        same = [other for other in things if called[other] == called[thing]]
        where = f" {whereabouts(same)[same.index(thing)]}" if len(same) > 1 else ""
        names.append(f"the {called[thing]}{where}")
    return names


def in_tags(things: Sequence[TableObject]) -> list[str]:
    """Each as an argument of an operator's tag, which is read as the user's own words."""
    names = (name.removeprefix("the ") for name in spoken(things))
    return [re.sub(r" you$", " me", re.sub(r" your (?=left$|right$)", " my ", n)) for n in names]


def _told_apart(thing: TableObject, things: Sequence[TableObject]) -> str:
    colours = {other.colour for other in things if other.full_name == thing.full_name}
    useful = len(colours) > 1 and all(colours) and not _colours(stems(thing.full_name)[:-1])
    return f"{thing.colour} {thing.full_name}" if useful else thing.full_name


def choice(things: Sequence[TableObject]) -> str:
    """ "the red cup or the blue cup" """
    names = spoken(things)
    return listed(names[:_MOST_OFFERED] + ["another"] * (len(names) > _MOST_OFFERED), "or")


def is_container(word: str) -> bool:
    return stem(word) in _PACKAGING or stem(word) in ("pair", "piece", "cup", "glass")


def stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text)]


def named(words: Sequence[str], objects: Sequence[TableObject]) -> list[TableObject] | None:
    """The objects that the words of a noun phrase name, or None if they are no name.

    An empty list says that there is such a thing, but not of that colour or kind.
    """
    said = [stem(word) for word in words]
    if not said:
        return None
    joined = stem("".join(words))
    exact = [thing for thing in objects if stem("".join(words_of(thing.name))) == joined]
    whole = [thing for thing in objects if set(said) <= set(stems(thing.full_name))]
    by_head = [thing for thing in whole if _heads(thing) & set(said)]
    if exact or by_head:
        # With a cup and a red cup there, "the cup" is the plain one only by chance.
        return [
            t
            for t in objects
            if t in exact or (t in by_head and (not exact or _is_variant(t, said)))
        ]
    kin = [thing for thing in objects if said[-1] in _heads(thing)]
    if not kin:
        return None
    fitting = [thing for thing in kin if _fits(thing, set(said))]
    if colours := COLOURS & set(words[:-1]):
        seen = [thing for thing in kin if thing.colour and _is_called(thing, set(said))]
        # "Orange juice" is no apple juice, but a red bowl that looks orange is an orange bowl.
        fitting = [t for t in kin if t in likest(colours, seen) or (t in fitting and not t.colour)]
    best = max((len(set(said) & set(stems(thing.full_name))) for thing in fitting), default=0)
    if fitting or COLOURS & set(words):
        return [thing for thing in fitting if len(set(said) & set(stems(thing.full_name))) == best]
    return None


def marked(words: Sequence[str], objects: Sequence[TableObject]) -> list[TableObject]:
    """Those with all the words in their name, attributes or colour: "the red one"."""
    said = {stem(word) for word in words}
    return [thing for thing in objects if said <= set(stems(f"{thing.colour} {thing.full_name}"))]


def mentioned(text: str, objects: Sequence[TableObject]) -> list[TableObject]:
    """Those that a text names anywhere, in its order. "The red cup" does not name the blue one."""
    words = words_of(text)
    heads = {head for thing in objects for head in _heads(thing)}
    found: list[TableObject] = []
    seen: set[tuple[str, ...]] = set()
    for index, word in enumerate(words):
        # "Can" is a verb too, and in "orange cup" the next word is the noun.
        verb = word == "can" and words[index - 1 : index] not in (["the"], ["a"], ["that"])
        adjective = word in COLOURS and stem("".join(words[index + 1 : index + 2])) in heads
        if stem(word) in heads and not verb and not adjective:
            before = words[max(0, index - 3) : index][::-1]
            if (word, *before) in seen or len(seen) == _MOST_MENTIONS:
                continue
            seen.add((word, *before))
            things = named([word], objects) or []
            for modifier in itertools.takewhile(lambda each: each not in DETERMINERS, before):
                coloured = named([modifier, word], things) if modifier in COLOURS else None
                things = marked([modifier], things) or (things if coloured is None else coloured)
            found += things
    return list(dict.fromkeys(found))


def _heads(thing: TableObject) -> set[str]:
    name = stems(thing.name) or [""]
    if "of" in name[1:-1]:
        return {name[name.index("of") - 1], name[-1]}
    return set(name[-2:] if name[-1] in _PACKAGING else name[-1:]) - _colours(name[:-1])


def _is_variant(thing: TableObject, said: Sequence[str]) -> bool:
    return stems(thing.name)[-1:] == said[-1:]


def _fits(thing: TableObject, said: set[str]) -> bool:
    """Words that are not known of it do no harm, unless they contradict what is."""
    known = stems(thing.full_name)
    colours = _colours(known[:-1])
    if colours and _colours(list(said - _heads(thing))) - colours:
        return False
    return _is_called(thing, said)


def _is_called(thing: TableObject, said: set[str]) -> bool:
    """Whether all of its name is said, but for a colour."""
    return set(stems(thing.name)) - _colours(stems(thing.full_name)[:-1]) <= said | _heads(thing)


def _colours(words: Sequence[str]) -> set[str]:
    return set(words) & set(map(stem, COLOURS))
