"""Guess My Object and I spy. Models read and judge; code keeps the secret and the score."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from nicol_chat.scene.names import named, spoken
from nicol_chat.scene.view import called
from nicol_chat.understanding.asides import MOST_JUDGED, Asides
from nicol_chat.understanding.encoder import encoder
from nicol_core.scene import TableObject

_FEW = 2  # candidates, among which naming one tells as much as any question
_DOUBT = 0.1  # the least chance left to a thing that the model thinks an answer rules out
_LIKELY = 0.3  # of the best candidate's weight


@dataclass
class Guessing:
    """The user has an object in mind."""

    over: bool = False
    gave_up: bool = False  # and waits to be told
    question: str = ""
    named: TableObject | None = None  # what the question guesses
    fits: dict[str | int, float] = field(default_factory=dict)  # the chance of yes, by id
    weights: dict[str | int, float] = field(default_factory=dict)  # by id; 1 if it is missing
    asked: list[str] = field(default_factory=list)

    async def hear(self, text: str, things: Sequence[TableObject], asides: Asides) -> str | None:
        """What to say; None if the words are no part of the game."""
        answer, meant = _move(text, things)
        if answer == "other":
            return None
        if answer in ("quits", "reveals", "guesses") or self.gave_up:
            self.over = True
            return f"Ah, the {called(meant[0])}! Good one." if meant else "All right, let us stop."
        if answer in ("asks", "hint"):
            return f"It is my turn to guess. {self.question}"
        if answer == "yes" and self.named:
            self.over = True
            return f"Hooray, it is the {called(self.named)}! That was fun."
        if answer != "unsure" or self.named:
            for identity, chance in self.fits.items():
                fit = chance if answer == "yes" else 1 - chance
                floor = 0.0 if self.named else _DOUBT
                # Of those that are ruled out, the least surely so stay ahead.
                factor = floor + (1 - floor) * fit
                self.weights[identity] = self.weights.get(identity, 1.0) * factor
        return await self.ask(things, asides)

    @classmethod
    def with_clue(cls, fitting: Sequence[TableObject], things: Sequence[TableObject]) -> "Guessing":
        return cls(weights={thing.id: _DOUBT for thing in things if thing not in fitting})

    async def ask(self, things: Sequence[TableObject], asides: Asides) -> str:
        def weight(thing: TableObject) -> float:
            return self.weights.get(thing.id, 1.0)

        left = sorted(filter(weight, things), key=weight, reverse=True)
        if not left:
            self.gave_up = True
            return "I give up. Which one was it?"
        likely = [thing for thing in left if weight(thing) >= _LIKELY * weight(left[0])]
        self.named = None
        if len(likely) <= _FEW or not await self._split(likely, asides):
            self.named = left[0]
            self.fits = {self.named.id: 1.0}
            self.question = f"Is it {spoken(things)[things.index(self.named)]}?"
        self.asked.append(self.question)
        return self.question

    async def _split(self, likely: Sequence[TableObject], asides: Asides) -> bool:
        """Finds a question that some fit and some do not: of their seen colours, or the model's."""
        colours = [thing.colour for thing in likely]
        shared = [each for each in colours if each and 1 < colours.count(each) < len(likely) - 1]
        if shared and (question := f"Is it {shared[0]}?") not in self.asked:
            self.question = question
            self.fits = {thing.id: float(thing.colour == shared[0]) for thing in likely}
            return True
        if len(likely) > MOST_JUDGED:
            return False
        self.question = await asides.splitting_question(sorted({called(t) for t in likely}))
        if self.question in self.asked:
            return False
        self.fits = {t.id: await _holds(self.question, t, asides) for t in likely}
        return len({chance > 0.5 for chance in self.fits.values()}) == 2


@dataclass
class SecretObject:
    """The robot has an object in mind."""

    secret: TableObject
    over: bool = False

    @classmethod
    def among(cls, things: Sequence[TableObject]) -> "SecretObject":
        return cls(random.choice(things))

    def clue(self) -> str:
        return self.secret.colour or f"beginning with {self.secret.name[0].upper()}"

    async def hear(self, text: str, things: Sequence[TableObject], asides: Asides) -> str | None:
        """What to say; None if the words are no part of the game."""
        (move, guessed), name = _move(text, things), called(self.secret)
        if move == "quits":
            self.over = True
            return f"It was the {name}."
        if move == "hint":
            return f"It is something {self.clue()}."
        if move in ("yes", "no", "unsure"):
            return "Ask me a yes-or-no question, or make a guess."
        if move in ("guesses", "reveals") and guessed:
            if any(thing.id == self.secret.id for thing in guessed):
                if len({called(thing) for thing in guessed}) > 1:
                    return "Yes. Can you tell me which one?"
                self.over = True
                return f"Yes, it is the {name}! Well done."
            return "No, that is not it. Try again!"
        if move == "other":
            return None
        return "Yes." if await _holds(text, self.secret, asides) > 0.5 else "No."


def _move(text: str, things: Sequence[TableObject]) -> tuple[str, list[TableObject]]:
    """The move's label, as `training/README.md` lists them, and the objects that it names."""
    reading = encoder().read("move", text)
    return reading.label, [thing for name in reading.names for thing in named(name, things)]


async def swapped(
    game: Guessing | SecretObject, text: str, things: Sequence[TableObject], asides: Asides
) -> tuple[SecretObject, str] | None:
    """A user who meets the robot's first question with a question has meant the other role."""
    begun = isinstance(game, Guessing) and not game.weights and len(game.asked) == 1
    if not (begun and things and _move(text, things)[0] in ("asks", "guesses", "hint")):
        return None
    game = SecretObject.among(things)
    answer = await game.hear(text, things, asides)
    return game, f"Oh, you want to guess! I have one in mind. {answer}"


async def _holds(question: str, thing: TableObject, asides: Asides) -> float:
    """The chance that the answer is yes. Without its article, "orange" is read as a colour."""
    return await asides.holds_for(question, f"the {called(thing)}")
