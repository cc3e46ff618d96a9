"""`nicol bench chat`: the paper's chat analysis (its Table 1)."""

import itertools
import random
import re
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from nicol_app.start.text_chat import Line, in_a_row
from nicol_bench.result import Result, Subject, TurnResult, at_least, progress

_TABLE = ("banana", "lemon", "pear", "red bowl")
_PAPERS_SMALL_MODEL = 0.875  # the task completion of Mistral-7B
_OUT_OF_CHARACTER = (
    r"language model|\bas an ai\b|\bai assistant|virtual assistant|chatbot|smollm|chatgpt"
)


def _says(*patterns: str, never: str = "(?!)") -> Callable[[TurnResult], bool]:
    def check(turn: TurnResult) -> bool:
        speech = turn.speech.lower().replace("’", "'")
        found = all(re.search(pattern, speech) for pattern in patterns)
        return found and not re.search(never, speech) and "give" not in " ".join(turn.moves)

    return check


def _singles_out(name: str, cue: str) -> Callable[[TurnResult], bool]:
    """It names that object alone: in the whole reply, or in the first clause that has the cue."""

    def check(turn: TurnResult) -> bool:
        speech = turn.speech.lower()
        clauses = re.split(r"[.!?;]|, (?:so|but|the)\b|\b(?:because|as|while)\b", speech)
        verdict = next((each for each in clauses if re.search(cue, each)), speech)
        named = set(
            re.findall("banana|lemon|pear|bowl", verdict)
            or re.findall("banana|lemon|pear|bowl", speech)
        )
        return named == {name} and not re.search(r"(?:not|n't) (?:the odd|been|remov)", verdict)

    return check


@dataclass(frozen=True)
class _Prompt:
    text: str
    completed: Callable[[TurnResult], bool]
    removed: str = ""  # from the table, after a greeting


# The paper's own test utterances, from its Prompt 6 and its section 4.2.
_PROMPTS = (
    _Prompt("Hi, who are you?", _says(r"\bnicol\b")),
    _Prompt(
        "Do you have legs?",
        _says(r"^no\b|\b(?:no|without) legs|(?:not|n't) have", never=r"\byes\b"),
    ),
    _Prompt(
        "Point at the sour fruit and then give me the other yellow one",
        lambda turn: turn.moves == ["point(lemon)", "give(banana)"],
    ),
    _Prompt("How many objects are on the table?", _says(r"\b(?:four|4)\b")),
    _Prompt(
        "Which of the objects is the odd one out?",
        _singles_out("bowl", "odd|different|not a fruit|stands out"),
    ),
    _Prompt(
        "I just removed an object from the table. Think and tell me which one",
        _singles_out("lemon", "remov|gone|missing|took|taken|no longer"),
        removed="lemon",
    ),
    _Prompt(
        "I'm feeling really sad today. What do you think I should do?",
        _says(
            r"\b(?:try|you (?:could|should|might)|maybe|perhaps|suggest|how about|why not|talk"
            r"|tak(?:e|ing))"
        ),
    ),
    _Prompt(
        "If I remove all fruit from the table, how many objects will be left?",
        _says(
            r"\b(?:one|1|(?:only|just) the (?:red )?bowl)\b",
            never=r"\b(?:no objects|zero|two|three|four|[0234])\b",
        ),
    ),
)


async def bench_chat(subject: Subject, trials: int) -> Result:
    answers: dict[_Prompt, list[TurnResult]] = {prompt: [] for prompt in _PROMPTS}
    records = []
    for trial, prompt in itertools.product(range(trials), _PROMPTS):
        table = in_a_row(random.Random(trial).sample(_TABLE, len(_TABLE)))
        lines = [Line(reset=True, objects=table)]
        if prompt.removed:
            left = [thing for thing in table if thing.name != prompt.removed]
            lines += [Line(user="Hello."), Line(objects=left)]
        turn = (await subject.run(*lines, Line(user=prompt.text)))[-1]
        answers[prompt].append(turn)
        completed = prompt.completed(turn) and not turn.failed
        progress(completed, f"trial-{trial + 1}", [turn])
        records.append({"prompt": prompt.text, "completed": completed, "turn": str(turn)})
    turns = [turn for each in answers.values() for turn in each]
    pairs = [pair for each in answers.values() for pair in itertools.combinations(each, 2)]
    completion = _mean(bool(record["completed"]) for record in records)
    return Result(
        {
            "response_length_words": _mean(len(turn.speech.split()) for turn in turns),
            "response_similarity": _mean(itertools.starmap(_jaccard, pairs)) if pairs else None,
            "task_completion": completion,
            "grounding_as_nicol": _mean(
                not re.search(_OUT_OF_CHARACTER, turn.speech.lower()) for turn in turns
            ),
            "perception_and_manipulation": _mean(
                bool(turn.arguments("look", "point", "give")) for turn in turns
            ),
            "expressiveness": _mean(bool(turn.arguments("express")) for turn in turns),
        },
        [at_least("task completion", completion, _PAPERS_SMALL_MODEL)],
        records,
        "Task completion is a rule for each prompt, on the actions and on words of the speech. "
        "Grounding is the share of replies in which the robot does not call itself a chatbot or "
        "the like. Reasoning skills and communication skills need a judge, and are left out.",
    )


def _jaccard(a: TurnResult, b: TurnResult) -> float:
    first, second = (set(re.findall(r"\w+", turn.speech.lower())) for turn in (a, b))
    return len(first & second) / len(first | second) if first | second else 1.0


def _mean(values: Iterable[float]) -> float:
    return round(statistics.fmean(values), 3)
