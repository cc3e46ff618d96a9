"""What one clause may want done."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nicol_chat.judge import Judge
from nicol_chat.language.amounts import without_amount
from nicol_chat.language.context import Context, Meaning
from nicol_chat.language.moods import Clause, Mood
from nicol_chat.language.names import mentioned
from nicol_chat.language.referents import head_of, is_pointer, is_pronoun, resolve
from nicol_chat.language.words import FUNCTION_WORDS, GENERIC, stem, words_of
from nicol_core.scene import TableObject
from nicol_core.skills import Skill

_PLACES = (
    (r"me|us|my (?:face|eyes)|the (?:person|human|user)\b.*", "user"),
    (r"my (?:\w+ )?hands?", "hand"),
    (r"the (?:whole )?table", "table"),
)


@dataclass(frozen=True)
class Wish:
    phrase: str  # empty if it is about nothing
    meaning: Meaning = field(default_factory=Meaning)
    skill: str = ""  # empty if only the model can tell which
    place: str = ""  # a word such as "user", where the phrase is no object
    firm: bool = False  # the words leave no doubt that it is asked for
    optional: bool = False  # the other wishes make sense without it
    continues: bool = False  # takes the skill of the one before
    for_user: bool = False  # something is to reach the user
    name: str = ""  # the one to be learned or forgotten

    @property
    def absent(self) -> bool:
        """Whether it is certain that nothing on the table fits."""
        about_object = bool(self.phrase) and not self.place
        return about_object and self.meaning.certain and not self.meaning.objects


@dataclass(frozen=True)
class Exchange:
    """What the last turn leaves for a short answer to complete."""

    waiting: tuple[Wish, ...] = ()  # the first needs the answer to the robot's question
    skill: str = ""  # the one that was last tried on an object
    proposed: tuple[TableObject, ...] = ()  # named in a question of the robot's
    unlearned: str = ""  # a name that the user has just failed to teach


def skill_in(clause: Clause, skills: Sequence[Skill]) -> Skill | None:
    """The skill that has the clause's verb as its name, or alone has it in its description."""
    lead = " ".join(clause.lead)
    for skill in skills:
        name = re.escape(skill.name.lower().replace("_", " ").removesuffix("e"))
        if re.search(rf"\b{name}(?:e?|\w?ing)\b(?! for\b)", lead):
            return skill
    verb = next((word for word in clause.lead if word not in FUNCTION_WORDS), "")
    forms = {verb, verb.removesuffix("ing")}
    fitting = [
        skill for skill in skills if skill.aimed and forms & set(words_of(skill.description))
    ]
    return fitting[0] if len(fitting) == 1 and clause.phrase else None


async def wish_in(
    clause: Clause, context: Context, skills: Sequence[Skill], last: Exchange, judge: Judge | None
) -> Wish | None:
    if clause.mood is Mood.FRAGMENT:
        return await _completion(clause, context, last, judge)
    if clause.mood is not Mood.REQUEST:
        return None
    skill, phrase = skill_in(clause, skills), clause.phrase
    if skill and not skill.aimed:
        return Wish("", skill=skill.name, firm=True)
    name = skill.name if skill else ""
    if skill and any(parameter.number for parameter in skill.parameters):
        phrase = without_amount(phrase)
    phrase = "me" if re.search(r"\b(?:at|to) where i (?:am|sit|stand)\b", clause.text) else phrase
    place = next((word for pattern, word in _PLACES if re.fullmatch(pattern, phrase)), "")
    takers = [s.name for s in skills for p in s.parameters if p.objects and place in p.choices]
    if name in takers or (takers and not skill and " at " in clause.text):
        return Wish(phrase, skill=name, place=place, firm=bool(skill))
    if skill and "around" in clause.lead and (not phrase or place == "table"):
        if name == "look" and "table" in skill.parameters[0].choices:
            return Wish("the table", skill=name, place="table", firm=True)
        return Wish("", skill=name)
    # "Can you point at things?" asks what the robot is able to do.
    if (
        place
        or not phrase
        or "about" in clause.lead
        or re.match(r"(?:thing|object|item)s\b|stuff\b", phrase)
    ):
        return None
    meaning = await resolve(phrase, context)
    head, tail = head_of(phrase.split())
    described = any(stem(word) in GENERIC | {"what", "which"} for word in head)
    if (
        name == "give"
        and not described
        and re.match(r"to (?:an?|my|the|some\w+|him|her)\b", " ".join(tail))
    ):
        return None  # to somebody else
    if not meaning.objects and not described:
        if aimed_at := re.search(r"\b(?:at|towards) (.+)", " ".join(tail)):
            return await wish_in(replace(clause, phrase=aimed_at[1]), context, skills, last, judge)
        # "a fact about the lemon" asks for words, and "your face" is not on the table.
        about = {"about", "of"} & {*head, *tail} and mentioned(phrase, list(context.labels))
        if about or head[:1] == ["your"]:
            return None
    if not meaning.certain:
        if not (described or skill or clause.for_user or "at" in clause.lead):
            return None  # "Let's play a game"
        meaning = await resolve(phrase, context, judge)
        named = not (meaning.objects or described) and not phrase.startswith(("the ", "my "))
        if named and judge and not await judge.could_lie_on_table(" ".join(head)):
            return None
    if last.waiting and not clause.lead:  # "I want the red one"
        name = last.waiting[0].skill
    firm = bool(name and meaning.objects)
    if context.pointed is not None and is_pointer(phrase) and clause.for_user:
        firm = firm or meaning.ambiguous  # "Can I have that one?" gets the question too.
    elif is_pronoun(phrase) and not meaning.settled and not skill:
        return None  # "Let's try it"
    return Wish(
        phrase, meaning, name, firm=firm, continues=clause.continues, for_user=clause.for_user
    )


async def _completion(
    clause: Clause, context: Context, last: Exchange, judge: Judge | None
) -> Wish | None:
    """A noun phrase alone answers the robot's question, or asks for the last deed again."""
    if last.waiting:
        phrase = " ".join([*clause.lead, clause.phrase]).strip()
        meaning = await resolve(phrase, context, judge)
        first = last.waiting[0]
        if meaning.objects or clause.phrase:
            return replace(first, phrase=phrase, meaning=meaning, firm=bool(meaning.objects))
        return None
    phrase, objects = clause.phrase, list(context.labels)
    if not phrase:
        return None
    meaning = await resolve(phrase, context)
    described = re.search(r"\bone\b", phrase) and phrase.startswith(("the ", "that "))
    if last.skill and not meaning.certain and (described or clause.corrects):
        meaning = await resolve(phrase, context, judge)
    # "The pen leaks" is a remark, and so is "Ah, the pen!" once it has been handed over.
    repeated = meaning.settled and set(meaning.objects) <= set(context.recent)
    shown = context.pointed and is_pointer(phrase) and re.search(r"\bone\b", phrase)
    names = mentioned(phrase, objects) or (last.skill and (described or shown or clause.corrects))
    if not names or not meaning.certain or (last.skill and repeated and not clause.corrects):
        return None
    return Wish(phrase, meaning, last.skill, firm=bool(last.skill and meaning.objects))
