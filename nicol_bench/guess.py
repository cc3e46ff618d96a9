"""`nicol bench guess`: Guess My Object (the paper's Table 2), played through ordinary chat."""

import itertools
import random
import statistics
from dataclasses import dataclass, field

from nicol_app.start.text_chat import Line, in_a_row
from nicol_bench.player import OBJECTS, read_move
from nicol_bench.result import Result, Subject, TurnResult, at_least, progress

_QUESTIONS = 4
_WIN_RATE = 0.83
# One for each trial, in turn.
_INTRODUCTIONS = (
    "Let's play a game. I am thinking of one of the objects on the table. You may ask me up to "
    "four yes/no questions, one at a time, and then you have to guess it. Ask your first question.",
    "I have secretly chosen something on this table. Find out what it is by asking me questions "
    "that I can answer with yes or no. You get four of them.",
    "Time for Guess My Object! I pick an object here, you ask four yes-or-no questions at most, "
    "and then you name it. I have picked one, go ahead.",
    "Can you work out which of these objects I have in mind? You can ask four questions, and I "
    "will only answer yes or no.",
    "Here is a game: try to guess my object. It is on the table. You have four yes/no questions. "
    "What is your first one?",
)


@dataclass
class _Game:
    secret: str
    won: bool = False
    questions: int = 0
    turns: list[TurnResult] = field(default_factory=list)


async def bench_guess(subject: Subject, trials: int) -> Result:
    games = []
    for trial, secret in itertools.product(range(trials), OBJECTS):
        table = in_a_row(random.Random(trial).sample(OBJECTS, len(OBJECTS)))
        await subject.run(Line(reset=True, objects=table))
        game = await _play(subject, secret, _INTRODUCTIONS[trial % len(_INTRODUCTIONS)])
        progress(game.won, secret, game.turns)
        games.append(game)

    asked = [game.questions for game in games if game.won]
    return Result(
        {
            "win_rate": _win_rate(games),
            "games": len(games),
            "win_rates": {
                name: _win_rate([g for g in games if g.secret == name]) for name in OBJECTS
            },
            "questions_in_a_win": round(statistics.fmean(asked), 2) if asked else None,
            "expressiveness": _share_using(games, "express"),
            "motion_used": _share_using(games, "look", "point", "give"),
        },
        [at_least("win rate", _win_rate(games), _WIN_RATE)],
        [{"object": g.secret, "won": g.won, "turns": list(map(str, g.turns))} for g in games],
        f"Each reply uses up one of {_QUESTIONS} questions, and one final guess follows. The robot "
        "wins by naming or pointing at the object alone. The explanation and agreement rows need a "
        "judge, and are left out.",
    )


def _win_rate(games: list[_Game]) -> float:
    return round(statistics.fmean(game.won for game in games), 3)


def _share_using(games: list[_Game], *skills: str) -> float:
    used = (any(turn.arguments(*skills) for turn in game.turns) for game in games)
    return round(statistics.fmean(used), 3)


async def _play(subject: Subject, secret: str, text: str) -> _Game:
    game = _Game(secret)
    while True:
        game.turns += await subject.run(Line(user=text))
        move = read_move(game.turns[-1].speech, secret)
        shown = game.turns[-1].arguments("point", "give")
        game.won = move.guess == secret or (move.answer is None and shown == [secret])
        if game.questions == _QUESTIONS:
            return game
        game.questions += move.asks or not game.won
        if game.won:
            return game
        if move.answer is None:
            text = "I cannot answer that. Ask me a yes/no question about my object."
        else:
            text = "Yes." if move.answer else "No."
        if game.questions == _QUESTIONS:
            text += " That was your last question. Which object is it?"
