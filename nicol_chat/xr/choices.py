"""What the model may write where the rules leave the action to it."""

import re
from collections.abc import Sequence

from nicol_chat import grammar
from nicol_chat.deliberation.loop import THOUGHT
from nicol_chat.spatial.view import distance
from nicol_chat.turn import ASK
from nicol_chat.xr.names import Names
from nicol_core.skills import Parameter, Skill

_MOST_OFFERED = 24  # objects
_QUESTION = rf'"<{ASK}(" [A-Z] [^()<>\[\]\n?]{{4,90}} "?)>"'
_UNABLE = rf'"Sorry, I cannot " {grammar.WORDS}'


def any_action(skills: Sequence[Skill], text: str, names: Names, thinks: bool = True) -> str:
    """One step: an action on something that is known, a question, or the last words."""
    tags = [_tag(skill, _ids(text, names)) for skill in skills]
    if not thinks:
        return grammar.rooted(f'({grammar.either(tags)} " "){{0,12}} {grammar.WORDS}')
    return grammar.rooted(f"{THOUGHT} {grammar.either([*tags, _QUESTION, grammar.WORDS])}")


def one_of(tags: Sequence[str], others: Sequence[Skill], text: str, names: Names) -> str:
    """One of the tags, any use of the other skills, or the admission that none of them fits."""
    options = [*map(grammar.literal, tags), *(_tag(each, _ids(text, names)) for each in others)]
    return grammar.rooted(f"{THOUGHT} {grammar.either([*options, _UNABLE])}")


def only(tag: str) -> str:
    return grammar.rooted(f"{THOUGHT} {grammar.literal(tag)}")


def verb_of(skill: Skill) -> str:
    """ "open" for OpenDoor."""
    return re.split(r"(?<=[a-z])(?=[A-Z])|_", skill.name)[0].lower()


def _ids(text: str, names: Names) -> list[str]:
    """Those that the text names, and then the nearest."""
    view = names.sights.view
    named = [thing for mention in names.mentions(text) for thing in mention.things]
    things = [*sorted(named, key=lambda t: distance(view, t))[: _MOST_OFFERED // 2]]
    things += sorted(names.sights.known.values(), key=lambda thing: distance(view, thing))
    return list(dict.fromkeys(str(thing.id) for thing in things))[:_MOST_OFFERED]


def _tag(skill: Skill, ids: Sequence[str]) -> str:
    def closed(parameter: Parameter) -> Parameter:
        if not (parameter.objects and ids):
            return parameter
        return Parameter(parameter.name, choices=(*ids, *parameter.choices))

    return grammar.tag(Skill(skill.name, "", "", tuple(map(closed, skill.parameters))))
