"""What each object is called, and which objects a name fits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nicol_chat.scene.nameless import is_doubtful, is_nameless, stranger
from nicol_chat.scene.selector import ORDINALS
from nicol_chat.scene.table import USER
from nicol_chat.scene.view import called, qualities
from nicol_chat.wording import listed, with_article, words_of
from nicol_core.scene import DOUBTFUL, NAMING, TableObject
from nicol_core.skills import Call

ANYTHING = frozenset({"thing", "object", "one"})  # in a selector, these stand for any name

_MOST_OFFERED = 4
# Another eye, or another light, may take one of these colours for the other.
_SIMILAR_COLOURS = (
    ("red", "orange"),
    ("orange", "yellow"),
    ("yellow", "green"),
    ("green", "blue"),
    ("blue", "purple"),
    ("purple", "pink"),
    ("pink", "red"),
    ("brown", "red"),
    ("brown", "orange"),
    ("brown", "yellow"),
    ("black", "grey"),
    ("grey", "white"),
)
_COLOURS = {colour for pair in _SIMILAR_COLOURS for colour in pair}


class Labels:
    """Gives each object a name of its own. Namesakes keep their numbers while they are there."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str | int], int] = {}

    def __call__(self, objects: Sequence[TableObject]) -> dict[TableObject, str]:
        keys = {(thing.full_name.casefold(), thing.id): thing for thing in objects}
        self._numbers = {key: number for key, number in self._numbers.items() if key in keys}
        counts = Counter(name for name, _ in keys)
        labels = {}
        for key, thing in keys.items():
            if key not in self._numbers:
                taken = [number for (name, _), number in self._numbers.items() if name == key[0]]
                self._numbers[key] = max(taken, default=0) + 1
            alone = counts[key[0]] == 1
            labels[thing] = thing.full_name if alone else f"{thing.full_name} {self._numbers[key]}"
        return labels


def named(name: str, objects: Sequence[TableObject]) -> list[TableObject]:
    """The objects that surely have this name, with their colour and attributes or without.

    The only pear is the "yellow pear" too if it looks green, or if its colour is not known.
    """
    said = _stems(name)
    if joined := [thing for thing in objects if "".join(_stems(thing.name)) == "".join(said)]:
        # With a cup and a red cup there, "cup" is the plain one only by chance.
        # But with an orange there, "orange" is no colour.
        kin = [thing for thing in objects if _answers_to(thing, said) and said != [thing.colour]]
        return [thing for thing in objects if thing in joined or thing in kin]
    if fitting := [thing for thing in objects if _answers_to(thing, said)]:
        return fitting
    colours = _COLOURS.intersection(said[:-1])
    rest = [word for word in said if word not in colours]
    if not (colours and rest) or rest[-1] in ANYTHING:
        return []
    kin = [thing for thing in objects if _answers_to(thing, rest)]
    return [t for t in kin if _could_be(t, colours) and (len(kin) == 1 or not t.colour)]


def resembling(name: str, objects: Sequence[TableObject]) -> list[TableObject]:
    """What might be meant: "soup" may be the soup can, but "phone" is no phone charger."""
    said = set(_stems(name)) - ANYTHING
    if said & _COLOURS and len(said) > 1:  # A colour that is not its own rules a thing out.
        objects = [thing for thing in objects if _could_be(thing, said & _COLOURS)]
    return [
        thing
        for thing in objects
        if (said and (said <= _words(thing) or set(_stems(thing.name)) <= said))
        or (is_nameless(thing) and thing.colour in said)
    ]


def mentioned(text: str, objects: Sequence[TableObject]) -> list[TableObject]:
    """The objects whose name stands in a text."""
    said = f" {' '.join(_stems(text))} "
    return [thing for thing in objects if f" {' '.join(_stems(thing.name))} " in said]


def renamed_by(text: str, objects: Sequence[TableObject]) -> list[TableObject]:
    """Whoever speaks of a peach means the one thing that may be a peach, if nothing else is one."""
    spoken_of = [
        thing
        for thing in mentioned(text, objects)
        if not any(other.name == thing.name and other is not thing for other in objects)
    ]
    guesses = [
        replace(thing, name=name, attributes=_doubtful(thing.attributes))
        for thing in objects
        for name in thing.other_names
        if thing not in spoken_of and not named(name, objects)
    ]
    heard = mentioned(text, guesses)
    return [
        guess
        for guess in heard
        if sum(other.name == guess.name or other.id == guess.id for other in heard) == 1
    ]


def _doubtful(attributes: Sequence[str]) -> tuple[str, ...]:
    return (*(each for each in attributes if not each.startswith(NAMING)), DOUBTFUL)


def spoken(things: Sequence[TableObject]) -> list[str]:
    """Each as the user can tell it from the others."""
    return [f"the {name}" for name in _distinct(things, "you", "your")]


def introduced(things: Sequence[TableObject]) -> list[str]:
    """The names as `spoken` gives them, but for telling what is there.

    It owns up to what is not known.
    """
    names = dict(zip(things, spoken(things), strict=True))
    names |= {t: f"what may be {with_article(t.name)}" for t in things if is_doubtful(t)}
    names |= {t: stranger(t) for t in things if is_nameless(t)}
    return list(names.values())


def in_tags(things: Sequence[TableObject]) -> list[str]:
    """Each as a selector that picks it from the others."""
    return _distinct(things, "me", "my")


def choice(things: Sequence[TableObject], among: Sequence[TableObject]) -> str:
    """The options of a question, such as `the red cup or the blue cup`.

    Each is told from all its namesakes `among`.
    """
    kin = [each for each in among if any(each.name == thing.name for thing in things)]
    words = dict(zip(kin, spoken(kin), strict=True))
    names = [words[thing] for thing in things]
    more = ["another"] if len(names) > _MOST_OFFERED else []
    return listed([*names[:_MOST_OFFERED], *more], "or")


def _distinct(things: Sequence[TableObject], user: str, users: str) -> list[str]:
    names = {thing: _told_apart(thing, things) for thing in things}
    distinct = []
    for thing in things:
        same = [other for other in things if names[other] == names[thing]]
        where = f" {_whereabouts(thing, same, user, users)}" if len(same) > 1 else ""
        distinct.append(names[thing] + where)
    return distinct


def _told_apart(thing: TableObject, things: Sequence[TableObject]) -> str:
    """A thing's name, with its colour if that differs among its namesakes."""
    name = " ".join([*(q for q in qualities(thing) if q != thing.colour), thing.name])
    name = " ".join(dict.fromkeys(name.split()))
    colours = {other.colour for other in things if other.name == thing.name}
    useful = len(colours) > 1 and all(colours) and not _COLOURS.intersection(_stems(name)[:-1])
    return called(thing) if useful else name


def argument_labels(call: Call, among: Iterable[TableObject]) -> list[str]:
    """A call's arguments as a reader can tell them apart, such as `red cube`."""
    things = [*among, *call.objects]
    return [a if isinstance(a, str) else _told_apart(a, things) for a in call.arguments]


def _whereabouts(thing: TableObject, same: Sequence[TableObject], user: str, users: str) -> str:
    ahead, left = zip(*(USER.sees(each.position)[:2] for each in same), strict=True)
    index = same.index(thing)
    if len(same) == 2 and abs(ahead[0] - ahead[1]) > abs(left[0] - left[1]):
        return f"nearer to {user}" if ahead[index] == min(ahead) else f"further from {user}"
    rank = sorted(range(len(same)), key=lambda each: -left[each]).index(index)
    from_right = len(same) - 1 - rank
    if 0 in (rank, from_right):
        return f"on {users} {'right' if rank else 'left'}"
    if rank < len(ORDINALS):
        return f"{ORDINALS[rank]} from {users} left"
    return f"{ORDINALS[min(from_right, len(ORDINALS) - 1)]} from {users} right"


def _answers_to(thing: TableObject, said: Sequence[str]) -> bool:
    """All the words are true of it, and the last is its noun, its colour or a wildcard."""
    nouns = {*ANYTHING, *_stems(thing.name)[-1:], *_stems(thing.group)[-1:], thing.colour}
    return bool(said) and said[-1] in nouns and set(said) - ANYTHING <= _words(thing)


def _could_be(thing: TableObject, colours: set[str]) -> bool:
    in_name = _COLOURS.intersection(_stems(thing.full_name)[:-1])
    if not thing.colour:
        return not in_name or bool(in_name & colours)
    similar = {colour for pair in _SIMILAR_COLOURS if thing.colour in pair for colour in pair}
    return bool(colours & (similar | in_name))


def _words(thing: TableObject) -> set[str]:
    return set(_stems(" ".join([*qualities(thing), thing.group, thing.name])))


def _stems(text: str) -> list[str]:
    """The words, alike in the singular and a regular plural."""
    return [
        word if word in _COLOURS or word in ANYTHING else _stem(word) for word in words_of(text)
    ]


def _stem(word: str) -> str:
    singular = word.rstrip("s") or word
    if singular in _COLOURS or singular in ANYTHING or len(singular) < 4:
        return singular
    return singular.removesuffix("e").removesuffix("i").removesuffix("y").rstrip("s")
