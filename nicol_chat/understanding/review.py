"""Second opinions on a plan: are its objects the user's, and do the words want that deed?"""

from collections.abc import Sequence
from dataclasses import dataclass

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.names import mentioned, named, resembling
from nicol_chat.scene.selector import kind_of_all
from nicol_chat.understanding.asides import MOST_JUDGED, Asides
from nicol_chat.understanding.plan import Plan, arguments_of, step
from nicol_chat.understanding.prompts import worded_deed
from nicol_chat.understanding.putting import PUT, RESTORE, without_table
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

    @property
    def unknown_names(self) -> list[str]:
        """Those that fit no object: a synonym, a slip of the tongue, or an absent thing."""
        return [name for name in without_table(self.names) if not resembling(name, self.objects)]

    def speaks_of(self, thing: TableObject) -> bool:
        by_name = any(named(name, self.objects) == [thing] for name in self.names)
        return by_name or bool(mentioned(self.text, [thing]))

    def names_another_than(self, thing: TableObject) -> bool:
        return any(
            thing not in named(name, self.objects) + resembling(name, self.objects)
            for name in without_table(self.names)
        )


async def reviewed(plan: Plan, request: Request, skills: Sequence[Skill], asides: Asides) -> Plan:
    """Review a plan of one deed, be it with one object or with each of several."""
    skill = next((s for s in skills if s.aimed and {s.name} == {d.name for d in plan.steps}), None)
    if not skill or any(len(arguments_of(deed)) != len(skill.parameters) for deed in plan.steps):
        return plan
    if len(plan.steps) == 1 and len(skill.parameters) > 1:
        if not (deed := await _with_the_named_objects(plan.steps[0], skill, request, asides)):
            return Plan(plan.steps, 0.0)
        # With another object, the plan is no longer the one that the planner was sure of.
        plan = plan if deed == plan.steps[0] else Plan((deed,), min(plan.chance, _DENIED))
        if back := await _put_back_instead(deed, skill, request, asides):
            return back
    if plan.steps[1:] or kind_of_all(arguments_of(plan.steps[0])[0]):
        return await _reviewed_group(plan, skill, request, asides)
    return await _reviewed_deed(plan, skill, request, asides)


async def _with_the_named_objects(
    deed: Tag, skill: Skill, request: Request, asides: Asides
) -> Tag | None:
    """Where the user says "cup" and the table has a mug, the planner may write "cup" or "bowl".

    None means that the user's word fits nothing in the deed, and nothing can be put in its place.
    """
    objects, unknown = request.objects, request.unknown_names
    meant = _objects_in(deed, skill, objects)
    unsaid = [thing for thing in meant.values() if not request.speaks_of(thing)]
    arguments = arguments_of(deed)
    if len(unknown) != 1 or "[" in deed.arguments:
        return deed
    repeated = [i for i, each in enumerate(arguments) if each.casefold() == unknown[0].casefold()]
    open_places = repeated or [index for index, thing in meant.items() if thing in unsaid]

    async def may_be_meant(things: Sequence[TableObject]) -> list[TableObject]:
        return await asides.of_kind(unknown[0], {t: t.full_name for t in things}, _MAY_BE_MEANT)

    if not open_places or (not repeated and await may_be_meant(unsaid)):
        return deed
    others = [thing for thing in objects if thing not in meant.values()]
    fitting = await may_be_meant(others) if len(others) <= MOST_JUDGED else []
    if len(fitting) != 1 or open_places[1:]:
        return deed if repeated else None  # The robot will say that it sees no such thing.
    arguments[open_places[0]] = fitting[0].full_name
    return step(deed.name, ", ".join(arguments))


async def _put_back_instead(
    deed: Tag, skill: Skill, request: Request, asides: Asides
) -> Plan | None:
    """For "put it back", the planner may work out a place of its own from the earlier turns."""
    meant = list(_objects_in(deed, skill, request.objects).values())
    if deed.name != PUT or len(meant) != 2 or meant[0].id not in request.handled:
        return None
    if any(named(name, request.objects) != meant[:1] for name in request.names):
        return None
    thing = f"the {meant[0].full_name}" if request.speaks_of(meant[0]) else "it"
    chance = await asides.asks_for(request.text, worded_deed(RESTORE, thing))
    return Plan((step(RESTORE, meant[0].full_name),), chance) if chance >= _CONFIRMED else None


async def _reviewed_deed(plan: Plan, skill: Skill, request: Request, asides: Asides) -> Plan:
    """In context, only a deed can be judged whose objects are named, or are "it"."""
    (deed,) = plan.steps
    meant = list(_objects_in(deed, skill, request.objects).values())
    if not meant or len(meant) < sum(bool(each.objects) for each in skill.parameters):
        return plan
    if meant[1:] and not (mentioned(request.text, meant) or request.in_context):
        # For "the two balls", it may be sure of a ball and its neighbour, and confirm that too.
        return Plan(plan.steps, 0.0)
    if len(skill.parameters) == 1 and request.names_another_than(meant[0]):
        if await _replaces_missing_thing(meant[0], request, asides):
            return Plan(plan.steps, 0.0)
        if plan.doubtful and not (request.unknown_names or request.speaks_of(meant[0])):
            return plan  # The second opinion cannot see what lies "between the bowl and the jar".
    words = _in_words(deed, skill, request.objects)
    unsaid = [thing for thing in meant if request.in_context and not request.speaks_of(thing)]
    if (unexplained := len(unsaid) - len(request.unknown_names)) > 0:
        is_it = unsaid[0] is meant[0] and meant[0].id in request.handled
        if not (plan.doubtful and is_it and unexplained == 1):
            return plan
        words[words.index(f"the {meant[0].full_name}")] = "it"
    target = listed(words) if len(words) == len(meant) else " ".join(words)
    return await _settled(plan, worded_deed(deed.name, target), request, asides)


async def _replaces_missing_thing(thing: TableObject, request: Request, asides: Asides) -> bool:
    """The planner may take a toy car for "the dinosaur", or the book for "my card, by the book"."""
    if request.speaks_of(thing):
        return bool(request.unknown_names)
    for name in request.unknown_names:
        if await asides.of_kind(name, {thing: thing.full_name}, _MAY_BE_MEANT):
            return False
    return bool(request.unknown_names)


async def _reviewed_group(plan: Plan, skill: Skill, request: Request, asides: Asides) -> Plan:
    """The planner doubts a group whenever it could name the members or their kind."""
    worded = [_in_words(deed, skill, request.objects) for deed in plan.steps]
    rest = worded[0][1:]
    alike = all(words[1:] == rest for words in worded)
    if not alike or len(rest) == 1 or any("[" in word for words in worded for word in words):
        return plan
    members = (_objects_in(deed, skill, request.objects).get(0) for deed in plan.steps)
    if request.in_context and not all(map(request.speaks_of, filter(None, members))):
        return plan  # Only the earlier turns tell who "they" are.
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
