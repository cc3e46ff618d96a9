"""Second opinions on a plan: are its objects the user's, and do the words want that deed?"""

from collections.abc import Sequence
from dataclasses import dataclass

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.names import mentioned, named, resembling
from nicol_chat.scene.selector import kind_of_all
from nicol_chat.understanding.asides import MOST_JUDGED, Asides
from nicol_chat.understanding.plan import Plan, arguments_of, step
from nicol_chat.understanding.prompts import worded_deed
from nicol_chat.wording import listed
from nicol_core.scene import TableObject
from nicol_core.skills import Skill

_BEYOND_REVIEW = 0.85  # the plan's chance
# Put plainly, the question gets a no more readily than a yes.
_DENIED, _CONFIRMED = 0.1, 0.6
_MAY_BE_MEANT = 0.3  # A mug counts as a cup with 0.5, and a bowl with 0.1.


@dataclass(frozen=True)
class Request:
    text: str
    names: Sequence[str]  # of objects, as the encoder has found them in the text
    objects: Sequence[TableObject]  # on the table
    in_context: bool  # Earlier turns may explain it, which the second opinion does not see.
    handled: Sequence[str | int] = ()  # the id of what "it" stands for

    def speaks_of(self, thing: TableObject) -> bool:
        by_name = any(named(name, self.objects) == [thing] for name in self.names)
        return by_name or bool(mentioned(self.text, [thing]))


async def reviewed(plan: Plan, request: Request, skills: Sequence[Skill], asides: Asides) -> Plan:
    """Review a plan of one deed, be it with one object or with each of several."""
    skill = next((s for s in skills if s.aimed and {s.name} == {d.name for d in plan.steps}), None)
    if not skill or any(len(arguments_of(deed)) != len(skill.parameters) for deed in plan.steps):
        return plan
    if len(plan.steps) == 1 and len(skill.parameters) > 1:
        if not (deed := await _with_the_named_objects(plan.steps[0], skill, request, asides)):
            return Plan(plan.steps, 0.0)
        plan = Plan((deed,), plan.chance)
    if plan.steps[1:] or kind_of_all(arguments_of(plan.steps[0])[0]):
        return await _reviewed_group(plan, skill, request, asides)
    return await _reviewed_deed(plan, skill, request, asides)


async def _with_the_named_objects(
    deed: Tag, skill: Skill, request: Request, asides: Asides
) -> Tag | None:
    """Where the user says "cup" and the table has a mug, the planner may have taken the bowl.

    None means that the user's word fits nothing in the deed, and nothing can be put in its place.
    """
    objects = request.objects
    unknown = [
        name
        for name in request.names
        if name.casefold() != "table" and not resembling(name, objects)
    ]
    meant = _objects_in(deed, skill, objects)
    unsaid = [thing for thing in meant.values() if not request.speaks_of(thing)]
    if len(unknown) != 1 or not unsaid or "[" in deed.arguments:
        return deed

    async def may_be_meant(things: Sequence[TableObject]) -> list[TableObject]:
        return await asides.of_kind(unknown[0], {t: t.full_name for t in things}, _MAY_BE_MEANT)

    if await may_be_meant(unsaid):
        return deed
    others = [thing for thing in objects if thing not in meant.values()]
    if unsaid[1:] or len(others) > MOST_JUDGED or len(fitting := await may_be_meant(others)) != 1:
        return None
    arguments = [
        fitting[0].full_name if meant.get(index) is unsaid[0] else argument
        for index, argument in enumerate(arguments_of(deed))
    ]
    return step(deed.name, ", ".join(arguments))


async def _reviewed_deed(plan: Plan, skill: Skill, request: Request, asides: Asides) -> Plan:
    """In context, only a deed can be judged whose objects are named, or are "it"."""
    (deed,) = plan.steps
    meant = list(_objects_in(deed, skill, request.objects).values())
    if not meant or len(meant) < sum(bool(each.objects) for each in skill.parameters):
        return plan
    if meant[1:] and not (mentioned(request.text, meant) or request.in_context):
        # For "the two balls", it may be sure of a ball and its neighbour, and confirm that too.
        return Plan(plan.steps, 0.0)
    words = _in_words(deed, skill, request.objects)
    unsaid = [thing for thing in meant if request.in_context and not request.speaks_of(thing)]
    if unsaid:
        if not (plan.doubtful and unsaid == meant[:1] and meant[0].id in request.handled):
            return plan
        words[words.index(f"the {meant[0].full_name}")] = "it"
    if deed.name == "put" and "next to" in words and meant[0].container == str(meant[1].id):
        return await _settled(plan, f"take {words[0]} out of {words[2]}", request, asides)
    target = listed(words) if len(words) == len(meant) else " ".join(words)
    return await _settled(plan, worded_deed(deed.name, target), request, asides)


async def _reviewed_group(plan: Plan, skill: Skill, request: Request, asides: Asides) -> Plan:
    """The planner doubts a group whenever it could name the members or their kind."""
    worded = [_in_words(deed, skill, request.objects) for deed in plan.steps]
    rest = worded[0][1:]
    alike = all(words[1:] == rest for words in worded)
    if not alike or len(rest) == 1 or any("[" in word for words in worded for word in words):
        return plan
    target = " ".join([listed([words[0] for words in worded]), *rest])
    return await _settled(plan, worded_deed(skill.name, target), request, asides)


async def _settled(plan: Plan, deed: str, request: Request, asides: Asides) -> Plan:
    """The model is asked whether the words want that deed. A clear answer settles the doubt."""
    if plan.chance >= _BEYOND_REVIEW:
        return plan
    chance = await asides.asks_for(request.text, deed)
    return plan if _DENIED < chance < _CONFIRMED else Plan(plan.steps, chance)


def _objects_in(deed: Tag, skill: Skill, objects: Sequence[TableObject]) -> dict[int, TableObject]:
    """By their places among the arguments, those that a bare name picks out."""
    pairs = enumerate(zip(skill.parameters, arguments_of(deed), strict=True))
    fitting = {
        index: named(argument, objects)
        for index, (parameter, argument) in pairs
        if parameter.objects and "[" not in argument
    }
    return {index: things[0] for index, things in fitting.items() if len(things) == 1}


def _in_words(deed: Tag, skill: Skill, objects: Sequence[TableObject]) -> list[str]:
    """A deed's arguments, such as "all the fruit", "next to" and "the red bowl"."""
    words = [
        f"all the {kind}" if (kind := kind_of_all(argument)) else argument.replace("_", " ")
        for argument in arguments_of(deed)
    ]
    for index, thing in _objects_in(deed, skill, objects).items():
        words[index] = f"the {thing.full_name}"
    return words
