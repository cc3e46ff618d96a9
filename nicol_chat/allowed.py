"""The grammar of one reply: the model's own words, and only the tags that the request allows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nicol_chat.grammar import WORDS, either, invented_tag, literal, rooted, tag
from nicol_chat.language.lessons import SKILLS
from nicol_chat.language.moods import Mood
from nicol_chat.language.names import stems
from nicol_chat.language.request import Request
from nicol_chat.language.wishes import Wish, skill_in
from nicol_chat.language.words import FUNCTION_WORDS
from nicol_core.skills import Skill

# Left free, a small model goes on after a failure as if all had gone well.
APOLOGIES = ("Sorry, ", "I'm sorry, ", "I'm afraid ")
NOT_THERE = [a + b for a in APOLOGIES for b in ("I don't see ", "I can't find ", "there is no ")]

# Left free, it recites its persona at a wave, and apologises for having forgotten a name.
_GREETINGS = ("Hello", "Hi", "Hey")
_CONFIRMATIONS = {
    "learn": ("Got it, ", "I will remember ", "Now I know "),
    "forget": ("I have forgotten ", "Okay, I have forgotten "),
}
_SENTENCE = r"[^<>\[\]\n.!?]* [.!?]"
_UNABLE = [a + b for a in APOLOGIES for b in ("I can't ", "I cannot ")]
_COUNTS = (
    "There are ",
    "There is ",
    "There would be ",
    "I see ",
    "I count ",
    "That makes ",
    "Only ",
)
_PERSONAL = re.compile(
    r"\b(?:feel|face|mood|smil|frown|cheer|believe|guess what|pretend"
    r"|(?:look|be|act|are you) \w+\b(?! the)"
    r"|(?:am|do|did|should) i\b)"
)


@dataclass(frozen=True)
class _Run:
    """Tags that share one skill, which the model chooses."""

    skills: tuple[Skill, ...]
    targets: tuple[str, ...]
    optional: bool


def reply_grammar(
    request: Request, skills: Sequence[Skill], labels: Mapping[str | int, str], news: str
) -> str:
    """The wishes' tags in order and then words; unless a wish is firm, words alone will do too.

    `labels` are by id. `news` is what the senses have reported for this turn.
    """
    plan = _plan(request.wishes, skills, labels)
    if plan and any(wish.firm for wish in request.wishes):
        return rooted(*plan)
    skills = [skill for skill in skills if skill.name not in SKILLS]
    return rooted(*plan, _talk(request, skills, news), *_beyond_its_skills(request, skills))


def failure_grammar(
    openings: Sequence[str],
    retry: Sequence[Wish],
    skills: Sequence[Skill],
    labels: Mapping[str | int, str],
) -> str:
    return rooted(f"{literal(*openings)} {WORDS}", *_plan(retry, skills, labels))


def greeting_grammar(skills: Sequence[Skill]) -> str:
    """The words come first, since those after a tag wait for its end."""
    gestures = [tag(skill) for skill in skills if skill.name in ("wave", "express")]
    gesture = f' (" " {either(gestures)})?' if gestures else ""
    return rooted(f"{literal(*_GREETINGS)} {_SENTENCE}{gesture}")


def count_grammar(numbers: Sequence[str]) -> str:
    """Told a count, a small model may still say another."""
    return rooted(f'{literal(*_COUNTS)} {literal(*numbers)} ([ ,.:] " "? {WORDS}?)?')


def list_grammar(everything: str) -> str:
    """Told a list, a small model may still leave some of it out."""
    return rooted(
        f'{literal("I see ", "I can see ", "In front of me I see ")} {literal(everything)} "."'
    )


def _plan(
    wishes: Sequence[Wish], skills: Sequence[Skill], labels: Mapping[str | int, str]
) -> list[str]:
    runs: list[_Run] = []
    for wish in wishes:
        fitting = [s for s in skills if s.name == wish.skill] or [s for s in skills if s.aimed]
        if wish.for_user and not wish.skill and not wish.place:  # A look brings nobody anything.
            fitting = [skill for skill in fitting if skill.name != "look"]
        targets: tuple[str, ...] = (wish.name or wish.place or wish.phrase.removeprefix("the "),)
        if wish.place:
            fitting = [s for s in fitting if any(wish.place in p.choices for p in s.parameters)]
        elif wish.meaning.settled:
            targets = tuple(labels.get(each.id, each.full_name) for each in wish.meaning.objects)
        if wish.continues and runs and wish.phrase and not wish.place:
            runs[-1] = replace(runs[-1], targets=runs[-1].targets + targets)
        elif fitting:
            runs.append(_Run(tuple(fitting), targets, wish.optional))
    steps = [
        either(" ".join(f'{tag(skill, each)} " "' for each in run.targets) for skill in run.skills)
        + "?" * (run.optional and len(runs) > 1)
        for run in runs
    ]
    if steps and wishes[-1].name:
        steps.append(literal(*_CONFIRMATIONS[wishes[-1].skill]))
    return [" ".join([*steps, WORDS])] if steps else []


def _talk(request: Request, skills: Sequence[Skill], news: str) -> str:
    """Words, with a face or a gesture where there is a reason for one."""
    clauses = request.clauses
    said = set(stems(" ".join([news, *(clause.text for clause in clauses)])))
    # A skill that is always on offer is what a small model does when it is at a loss.
    free = [
        skill
        for skill in skills
        if not skill.aimed
        and (
            skill.name == "express"
            or said & _keywords(skill)
            or (skill.name == "wave" and not clauses)
        )
    ]
    if not free:
        return WORDS
    gesture = either(map(tag, free))
    if any(clause.mood is Mood.STATEMENT for clause in clauses):
        return f'{gesture} " " {WORDS}'
    after = f'{WORDS} ({gesture} (" " {WORDS})?)?'
    # Offered a tag first, it makes a face at every question, and for every deed that is beyond it.
    plain = [c.mood is not Mood.FRAGMENT and not _PERSONAL.search(c.text) for c in clauses]
    wanted = any(said & _keywords(skill) for skill in free)
    return after if plain and all(plain) and not wanted else f'({gesture} " ")? {after} | {gesture}'


def _keywords(skill: Skill) -> set[str]:
    words = stems(f"{skill.name} {skill.description}")
    return set(words) - FUNCTION_WORDS - {"user", "object", "hand", "show"}


def _beyond_its_skills(request: Request, skills: Sequence[Skill]) -> list[str]:
    """Lets the model reach for a skill that it lacks, and own up, instead of using another."""
    asking = [clause for clause in request.clauses if clause.mood is not Mood.ASIDE]
    if len(asking) != 1 or asking[0].mood is not Mood.REQUEST or not asking[0].lead:
        return []
    clause, verb = asking[0], asking[0].lead[0]
    known = skill_in(clause, skills) or any(wish.skill or wish.for_user for wish in request.wishes)
    if (
        known
        or verb in FUNCTION_WORDS | {"let", "help", "take"}
        or not re.fullmatch("[a-z]+", verb)
    ):
        return []
    return [f'{invented_tag(verb)} " " {literal(*_UNABLE)} {WORDS}']
