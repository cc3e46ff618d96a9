"""A plan is a line of steps: `point(lemon); give(cup [on my left])`. Each is a tag's content."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.selector import ANCHORED, DISTANCES, ORDINALS, SIDES, SPELLINGS
from nicol_core.skills import Parameter, Skill

# The chances below which the user is asked before an arm moves. That of a place is lower, as it
# can be described in several right ways.
_SURE, _SURE_OF_PLACE = 0.6, 0.35
_STEP = re.compile(r"\s*(?P<name>\w+)(?:\((?P<arguments>[^()<>]*)\))?\s*")


@dataclass(frozen=True)
class Plan:
    steps: tuple[Tag, ...] = ()
    chance: float = 1.0  # how sure the model was of it
    goes_on: float = 0.0  # the chance that it gave to a further step

    @property
    def doubtful(self) -> bool:
        by_place = any("[" in step.arguments for step in self.steps)
        return self.chance < (_SURE_OF_PLACE if by_place else _SURE)

    def __str__(self) -> str:
        return "; ".join(
            f"{step.name}({step.arguments})" if step.arguments else step.name for step in self.steps
        )


def step(name: str, arguments: str = "") -> Tag:
    return Tag(f"<{name}({arguments})>", name, arguments)


def arguments_of(deed: Tag) -> list[str]:
    return [each.strip() for each in deed.arguments.split(",")]


def parse_plan(line: str, chance: float = 1.0) -> Plan:
    """It has no steps unless the whole line is well formed: half a plan is never carried out."""
    matches = [_STEP.fullmatch(part) for part in line.split(";")]
    steps = tuple(step(match["name"], match["arguments"] or "") for match in matches if match)
    return Plan(steps if len(steps) == len(matches) else (), chance)


def plan_grammar(
    skills: Sequence[Skill], first: Skill | Plan | None = None, final: Collection[str] = ()
) -> str:
    """GBNF. Any name is let through, so that an absent object is refused, and not swapped.

    `first` is the skill of the first step, or a plan that must be continued. No step follows one
    that is named in `final`.
    """
    if not first:
        root = "steps"
    elif isinstance(first, Plan):
        root = f"{one_of([f'{first}; '])} steps"
    else:
        root = _call(first) + ("" if first.name in final else ' ("; " steps)?')
    ranked = [side.value.replace("on ", "from ") for side in SIDES]
    plain = [
        text for text, each in SPELLINGS.items() if each not in ANCHORED and text not in ranked
    ]
    anchored = [text for text, each in SPELLINGS.items() if each in ANCHORED]
    distances = [text for text, each in SPELLINGS.items() if each in DISTANCES]
    rules = {
        "root": root,
        "steps": '(step "; "){0,23} last',
        "step": " | ".join(_call(skill) for skill in skills if skill.name not in final),
        "last": " | ".join(["step", *(_call(skill) for skill in skills if skill.name in final)]),
        "selector": 'name (" [" filter "]"){0,3}',
        "name": 'word (" " word){0,6}',
        "word": r"[^ ,;()<>\[\]\n]+",
        "filter": f'{one_of(plain)} | {one_of(anchored)} " " name | {one_of(ORDINALS)} " " ranked',
        "ranked": f'{one_of(ranked)} | {one_of(distances)} " " name',
        "number": '"-"? [0-9]{1,6} ("." [0-9]{1,3})?',
        "text": r"[^;()<>\n]+",
    }
    return "".join(f"{name} ::= {rule}\n" for name, rule in rules.items())


def one_of(texts: Iterable[str]) -> str:
    """GBNF for exactly one of the texts."""
    printable = ("".join(filter(str.isprintable, text)) for text in texts)
    return f"({' | '.join(json.dumps(text, ensure_ascii=False) for text in printable)})"


def _call(skill: Skill) -> str:
    if not skill.parameters:
        return f'{one_of([skill.name])} "()"?'
    arguments = ' ", " '.join(map(_argument, skill.parameters))
    return f'{one_of([skill.name + "("])} {arguments} ")"'


def _argument(parameter: Parameter) -> str:
    if parameter.objects:
        return "selector"
    if parameter.choices:
        return one_of(parameter.choices)
    return "number" if parameter.number else "text"
