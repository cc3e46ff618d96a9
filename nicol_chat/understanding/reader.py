"""Understands one utterance, with the encoder and the language model together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.names import mentioned, named, resembling
from nicol_chat.scene.selector import Relation, kind_of_all, parse_selector
from nicol_chat.scene.view import called
from nicol_chat.understanding.encoder import Reading
from nicol_chat.understanding.plan import Plan, arguments_of, step
from nicol_chat.understanding.planner import Context, Dialogue, Planner
from nicol_chat.understanding.putting import (
    PUT,
    RELEASE,
    RESTORE,
    only_takes_out,
    puts_at_made_up_place,
    puts_at_unnamed_place,
    with_an_object_as_place,
)
from nicol_chat.understanding.quick import CONTENTS, FirstStepChances, first_steps, plain_name_in
from nicol_chat.wording import words_of
from nicol_core.scene import TableObject

# What a step keeps of its weight where the encoder rules it out. The encoder reads no context, and
# so counts for less while the robot waits for an answer.
_FLOOR, _FLOOR_IN_CONTEXT = 0.001, 0.1
# Below this chance the words are unlike its training data, and its other labels are guesses too.
_FAMILIAR, _FLOOR_IF_UNFAMILIAR = 0.85, 0.05
_SEVERAL = "several"  # the label of a request for more than one deed
_UNLIKELY, _LIKELY = 0.05, 0.8
_MAY_GO_ON = 0.15  # the planner's chance of a further step, with which the encoder can call for it
_SURE_OF_SYNONYM = 0.8
_LATER = "later"  # the label of a request that is not for now
_TO_BE_CONFIRMED = 0.5  # a chance at which the plan is reviewed, and else asked about
_AFTER, _WHERE, _HOLD_OUT = "after", "where", "hold_out"


@dataclass(frozen=True)
class ReadUtterance:
    text: str
    reading: Reading | None = None  # the encoder's, where it applies
    follows_up: bool = False  # A question or a request for later is open.
    pointless: Sequence[str] = ()  # steps that have nothing to act on now
    first: str = ""  # the step with which its plan must begin, if that is known


async def understand(
    utterance: ReadUtterance,
    planner: Planner,
    dialogue: Dialogue,
    context: Context,
    objects: Sequence[TableObject],
    votes: int,
) -> Plan:
    reading = utterance.reading
    if utterance.first:
        prior = {utterance.first: FirstStepChances(1.0, 1.0)}
        return await planner.plan(dialogue, context, utterance.text, votes, prior)
    if not (reading and reading.whole):
        return await planner.plan(dialogue, context, utterance.text, votes)
    floor = _FLOOR_IN_CONTEXT if utterance.follows_up else _FLOOR
    if reading.chance < _FAMILIAR:
        floor = max(floor, _FLOOR_IF_UNFAMILIAR)
    leads = first_steps(reading, planner.intents, planner.offered)
    prior = {
        name: FirstStepChances(lead.possibly + floor, lead.usually)
        for name, lead in leads.items()
        if name not in utterance.pointless
    }
    plan = await planner.plan(dialogue, context, utterance.text, votes, prior)
    if plan.doubtful and plan.steps and plan.steps[0].name == _AFTER:
        # It has made a duration up, so the moment is a condition.
        prior.pop(_AFTER, None)
        plan = await planner.plan(dialogue, context, utterance.text, votes, prior)
    plan = replace(plan, steps=tuple(with_an_object_as_place(each, objects) for each in plan.steps))
    if puts_at_made_up_place(plan, reading, objects):  # As for "down it goes".
        prior.pop(PUT, None)
        plan = await planner.plan(dialogue, context, utterance.text, votes, prior)
    if not utterance.follows_up and only_takes_out(plan, reading, objects):
        plan = Plan(plan.steps)  # The planner's doubt is over where on the table they should go.
    if plan.doubtful and puts_at_unnamed_place(plan, reading, objects):  # "Leave it there."
        prior.pop(PUT, None)
        other = await planner.plan(dialogue, context, utterance.text, votes, prior)
        if other.steps and other.steps[0].name in (RESTORE, RELEASE):
            plan = Plan(other.steps, plan.chance)
    if _takes_all_of_one(plan, utterance.text, objects):  # `pear [all]` for "all the fruit"
        kinds = _with_each_word_as_kind(plan.steps[0], utterance.text)
        chosen = await planner.chosen(dialogue, context, utterance.text, kinds)
        plan = Plan(chosen.steps, plan.chance)
    if _looks_into_made_up_place(plan, reading):  # As for "what do you see?" beside a bowl.
        prior.pop(_WHERE, None)
        plan = await planner.plan(dialogue, context, utterance.text, votes, prior)
    aimed = {skill.name for skill in planner.skills if skill.aimed}
    cut_short = len(plan.steps) == 1 < len(reading.names) and plan.steps[0].name in aimed
    if cut_short and reading.chances[_SEVERAL] > _LIKELY and plan.goes_on > _MAY_GO_ON:
        plan = await planner.continued(dialogue, context, utterance.text, plan)
    deeds = [each for each in plan.steps if each.name in aimed]
    bodily = [s.name for s in plan.steps if any(s.name == each.name for each in planner.skills)]
    if bodily and not utterance.follows_up:
        # The body acts without a question only if the encoder agrees, be it for now or for later.
        agreed = sum(leads[name].possibly for name in {plan.steps[0].name, bodily[0]} & set(leads))
        plan = Plan(plan.steps, min(plan.chance, agreed))
    if reading.label == _LATER and plan.steps and plan.steps[0].name == _HOLD_OUT:
        # "Hold it out until I take it" starts now, but "I will want it, though not yet" does not.
        plan = Plan(plan.steps, min(plan.chance, _TO_BE_CONFIRMED))
    simple = {skill.name for skill in planner.skills if skill.aimed and len(skill.parameters) == 1}
    single = reading.label.removesuffix("+") in simple and reading.chances[_SEVERAL] < _UNLIKELY
    if single and deeds[1:]:  # The models disagree, as they do on "this one, no, that one".
        return Plan((deeds[-1],), 0.0)
    name = plain_name_in(reading, planner.skills)
    if name and len(plan.steps) == len(deeds) == 1 and deeds[0].name in simple:
        return _true_to_name(plan, name, dialogue, context, objects)
    return plan


def _takes_all_of_one(plan: Plan, text: str, objects: Sequence[TableObject]) -> bool:
    """The plan is for all of a name that only one object has, and that the user has not said."""
    kind = kind_of_all(arguments_of(plan.steps[0])[0]) if len(plan.steps) == 1 else ""
    members = named(kind, objects)
    unsaid = not (set(words_of(kind)) & set(words_of(text)) or mentioned(text, members))
    return len(members) == 1 < len(objects) and unsaid


def _with_each_word_as_kind(deed: Tag, text: str) -> list[Plan]:
    rest = arguments_of(deed)[1:]
    selectors = (f"{word} [{Relation.ALL.value}]" for word in sorted({*words_of(text), "thing"}))
    return [Plan((step(deed.name, ", ".join([each, *rest])),)) for each in selectors]


def _looks_into_made_up_place(plan: Plan, reading: Reading) -> bool:
    """The plan tells what is in a container or the hand, which the user has not asked."""
    if reading.names or reading.chances[CONTENTS] > _UNLIKELY:
        return False
    selectors = (parse_selector(each.arguments) for each in plan.steps if each.name == _WHERE)
    relations = {each.relation for selector in selectors if selector for each in selector.filters}
    return not relations.isdisjoint((Relation.INSIDE, Relation.HELD))


def _true_to_name(
    plan: Plan, name: str, dialogue: Dialogue, context: Context, objects: Sequence[TableObject]
) -> Plan:
    """Checks the object of a plan of one deed against the name that the user has said."""
    (deed,), namesakes = plan.steps, named(name, objects)
    as_said = Plan((step(deed.name, name),), plan.chance)
    if not namesakes:  # Only a model that is sure may take the word for another object's name.
        meant = named(deed.arguments.partition("[")[0].strip(), objects)
        if not meant:
            return as_said
        sure = plan.chance >= _SURE_OF_SYNONYM or meant == resembling(name, objects)
        return plan if sure else Plan(plan.steps, 0.0)
    if namesakes[1:]:
        # Among the cups that "the cup" fits, only the earlier words may choose, and not a whim.
        earlier = f"{context.facts} {dialogue.words()}".casefold()
        known = [thing for thing in namesakes if called(thing).casefold() in earlier]
        if "[" not in deed.arguments and not (context.news or len(known) == 1):
            return as_said
    return plan
