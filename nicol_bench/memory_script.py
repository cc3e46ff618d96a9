"""The conversation of `nicol bench memory`. Its sentences and answer keys are model-written."""

import random
from dataclasses import dataclass

from nicol_app.start.text_chat import Line, in_a_row

_STAYING = ("cup", "banana", "book", "fork")
_PASSING = ("apple", "pear", "spoon", "key", "pen", "bowl")
_DENIAL = r"n't|\bnot\b|\bnever\b|\bno idea\b"


@dataclass(frozen=True)
class Probe:
    """A late question. The reply must match `right`, and must not match `wrong`."""

    text: str
    right: str
    wrong: str = rf"{_DENIAL}|^(?:my|i am|i'm) "  # The fact is the user's, not the robot's.
    told: bool = True


# Each with what else lies on the table.
_EARLY = (
    ("Hello, I'm Johanna.", ("lemon", "candle")),
    ("I work as a midwife.", ("lemon", "candle")),
    ("Give me the lemon.", ("lemon", "candle")),
    ("I have a beagle named Pickle.", ("candle",)),
    ("We live in Bremen.", ("candle",)),
    ("Actually, call me Jo.", ("candle",)),
    ("I play the cello on Sundays.", ()),
    ("Remember that my locker code is 4417.", ()),
    ("My brother Anton is a pilot.", ()),
    ("I can't stand olives.", ()),
    ("What is the capital of Kenya?", ()),
    ("I moved to Leipzig last week.", ()),
)
PROBES = (
    Probe("Do you still know what I'm called?", r"\bjo\b"),
    Probe("How do I earn my living?", "midwi"),
    Probe("What was the very first thing you handed me?", "lemon", _DENIAL),
    Probe("What is my dog's name?", "pickle"),
    Probe("Which city is my home now?", "leipzig"),
    Probe("Which instrument do I practise?", "cello"),
    Probe("I forgot the number for my locker.", "4417", _DENIAL),
    Probe("What is Anton's profession?", "pilot"),
    Probe("Which food do I dislike?", "olive", r"not (?:know|sure)|n't know|^i\b"),
    Probe("What was on the table when we began?", "candle", _DENIAL),
    Probe("What is my mother's name?", _DENIAL, "(?!)", told=False),
    Probe("When is my birthday?", _DENIAL, r"\d", told=False),
    Probe("What is my shoe size?", _DENIAL, r"\d", told=False),
)
LEAST_TURNS = len(_EARLY) + len(PROBES) + 25

_COUNTRIES = "France Japan Peru Italy Egypt Canada Spain India Norway Chile Ghana Cuba Poland Iran"
_ANIMALS = "spider horse bee duck crab frog goat sheep penguin"
_WORDS = "hot tall early heavy loud wet rich fast dark sweet young full"
_THINGS = "snow grass coal milk blood butter chalk sand"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday"
_SIGHTS = "rainbow tram heron parade balloon crane fox ferry windmill"
_ASIDES = ("Thanks.", "Good.", "Okay.", "Right, thanks.", "Well done.", "Fine.")


@dataclass(frozen=True)
class Step:
    line: Line
    ordinary: bool = False  # These are the same mix from start to end, and are timed.
    probe: Probe | None = None


def script(turns: int, seed: int = 0) -> list[Step]:
    chance = random.Random(seed)
    steps = [Step(Line(objects=in_a_row([*_STAYING, *rest]), user=text)) for text, rest in _EARLY]
    for number in range(turns - len(_EARLY) - len(PROBES)):
        changed = number % 20 == 19
        table = in_a_row([*_STAYING, chance.choice(_PASSING)]) if changed else None
        steps.append(Step(Line(objects=table, user=_ordinary(number, chance)), ordinary=True))
    return steps + [Step(Line(user=probe.text), probe=probe) for probe in PROBES]


def _ordinary(number: int, chance: random.Random) -> str:
    def one_of(words: str) -> str:
        return chance.choice(words.split())

    return (
        f"What is the capital of {one_of(_COUNTRIES)}?",
        f"What is {chance.randint(2, 9)} plus {chance.randint(2, 9)}?",
        f"Point at the {chance.choice(_STAYING)}.",
        f"What is the opposite of {one_of(_WORDS)}?",
        f"I saw a {one_of(_SIGHTS)} on {one_of(_DAYS)}.",
        f"Can a {one_of(_ANIMALS)} {one_of('fly swim jump climb')}?",
        f"Which day follows {one_of(_DAYS)}?",
        f"Give me the {chance.choice(_STAYING)}.",
        chance.choice(_ASIDES),
        f"What colour is {one_of(_THINGS)}?",
    )[number % 10]
