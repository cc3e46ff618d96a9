"""Keeps one turn true to the table: what the model is told, what it may write, and what is done."""

import math
from collections.abc import Sequence
from dataclasses import replace

from nicol_chat import allowed, grammar
from nicol_chat.announcement import announcement
from nicol_chat.claims import Deeds, confirms, sees_falsely, unfounded
from nicol_chat.counting import count
from nicol_chat.discourse import Discourse, current
from nicol_chat.grounding import (
    AbsentError,
    AmbiguousError,
    BadTagError,
    absent,
    ground,
    refuse_furniture,
)
from nicol_chat.hints import asks_for_everything, contents, hints, inventory, pointing
from nicol_chat.judge import Judge
from nicol_chat.language.context import Context, Meaning
from nicol_chat.language.lessons import SKILLS
from nicol_chat.language.moods import Mood
from nicol_chat.language.names import choice, mentioned, spoken
from nicol_chat.language.referents import is_pronoun, resolve
from nicol_chat.language.request import Request, read_request
from nicol_chat.language.wishes import Exchange, Wish
from nicol_chat.language.words import listed, words_of
from nicol_chat.reply import Tag
from nicol_chat.robot import Robot
from nicol_chat.search import Search, invites_guessing
from nicol_chat.steer import Steer
from nicol_core.scene import TableObject, plain_name
from nicol_core.skills import Call, SkillError

_MOVED = 0.05  # m


class Guide:
    def __init__(self, robot: Robot, discourse: Discourse, judge: Judge | None) -> None:
        """Without a judge it gives no hints, and checks tags only against skills and table."""
        self.question: AmbiguousError | None = None  # what the user must be asked
        self.done: list[Call] = []
        self.outdated = False  # a look or its own words show that the reply is about another table
        self.scripted = False  # by an operator, who may teach names too
        self._robot, self._discourse, self._judge = robot, discourse, judge
        self._text, self._news, self._request = "", "", Request()
        self._table = robot.objects  # as the reply assumes it
        self._earlier: set[tuple[object, ...]] = set()  # done in replies before this one
        # Those that the model invents are added. "I have learned a lot" tells of no deed.
        self._verbs = {skill.name for skill in robot.skills} - SKILLS
        self._taught = False  # A lesson that has failed would only fail again.
        self._skill = ""  # the last one tried on an object

    async def begin(self, text: str, statuses: Sequence[str]) -> Steer:
        self._text, self._news = text, " ".join(statuses)
        context = await self._read()
        if self._judge and (steer := await self._search(text, self._judge)):
            return steer
        return await self._steer(self._request, context)

    @property
    def firm(self) -> bool:
        """Whether the words leave no doubt that something is to be done."""
        return any(wish.firm for wish in self._request.wishes)

    async def afresh(self) -> Steer:
        """For what is left of the request, at the table as it has turned out to be."""
        self.outdated, self._earlier = False, {_identity(call) for call in self.done}
        context = await self._read()
        left = replace(self._request, wishes=tuple(self._unfulfilled()))
        steer = await self._steer(left, context)
        if left.wishes or steer.notes:
            return steer
        return Steer(
            [f"I have looked, and say what I see. {contents(self._table)}"],
            grammar.rooted(grammar.WORDS),
        )

    async def onward(self, observation: str) -> Steer:
        """For what is left of the request after an action whose outcome the model must know."""
        self.outdated, self._earlier = False, {_identity(call) for call in self.done}
        left = replace(self._request, wishes=tuple(self._unfulfilled()))
        constraint = grammar.rooted(grammar.WORDS)
        if left.wishes:
            constraint = allowed.reply_grammar(left, self._robot.skills, self._labels(), "")
        return Steer([f"Observation: {observation}"], constraint)

    async def _read(self) -> Context:
        objects = self._table = self._robot.objects
        last, context = self._discourse.exchange(objects), self._discourse.context(objects)
        skills = self._robot.skills
        if (game := self._discourse.search) and not game.found:  # "No, it's my pen" gives it away.
            skills = [skill for skill in skills if skill.name != "learn"]
        self._request = await read_request(self._text, context, skills, last, self._judge)
        return context

    async def _steer(self, request: Request, context: Context) -> Steer:
        skills, shown = self._robot.skills, self._discourse.pointing
        notes = [pointing(context)] if shown and not shown.sentence else []
        if self._judge:
            for wish in request.wishes[:1]:
                if wish.meaning.ambiguous and (wish.firm or self._unclear(wish)):
                    return self.after(AmbiguousError(wish.skill, wish.meaning.objects))
            if self._asks_of_several(request):
                return self.after(AmbiguousError("", request.shown or ()))
            if answer := await count(self._text, request, context, self._judge):
                return Steer([answer.note], allowed.count_grammar(answer.words))
            notes += await hints(self._text, request, context)
            everything = inventory([thing.full_name for thing in context.labels])
            if everything and asks_for_everything(self._text) and not request.wishes:
                return Steer(notes, allowed.list_grammar(everything))
        constraint = allowed.reply_grammar(request, skills, self._labels(), self._news)
        acts = any(skill.aimed for skill in skills) and not self._lesson
        words = announcement(request.wishes, len(self._discourse.done)) if acts else ""
        return Steer(notes, constraint, words)

    def _asks_of_several(self, request: Request) -> bool:
        """ "What is this?", with a finger that could mean either."""
        asked = [each.text for each in request.clauses if each.mood is Mood.QUESTION]
        one = {"this", "that"} & set(words_of(" ".join(asked)))
        return bool(one and (request.shown or ())[1:] and not (request.wishes or request.mentioned))

    @property
    def _lesson(self) -> Wish | None:
        """One that has yet to work."""
        done = {call.name for call in self.done}
        return next((w for w in self._request.wishes if w.name and w.skill not in done), None)

    def greeting(self, waved: bool) -> Steer:
        note = "I say hello and wave back." if waved else "I say hello and wave."
        return Steer(
            [note] * any(s.name == "wave" for s in self._robot.skills),
            allowed.greeting_grammar(self._robot.skills),
        )

    def after(self, failure: SkillError, may_retry: bool = False) -> Steer:
        """Sends a failure back to the model."""
        self._earlier = {_identity(call) for call in self.done}
        if isinstance(failure, AmbiguousError):
            self.question, choices = failure, choice(failure.candidates)
            return Steer([f"I must ask which is meant: {choices}."], grammar.question(choices))
        missing = isinstance(failure, AbsentError)
        constraint = allowed.failure_grammar(
            allowed.NOT_THERE if missing else allowed.APOLOGIES,
            self._unfulfilled() if may_retry and not (missing or self._taught) else [],
            self._robot.skills,
            self._labels(),
        )
        return Steer([f"That failed, and I must say why: {failure}"], constraint)

    async def ground(self, tag: Tag) -> list[Call]:
        self._verbs.add(tag.name)
        try:
            calls = await ground(tag, self._robot.skills, self._resolve)
            if calls[0].name in SKILLS and not self.scripted:
                calls = [self._as_taught(calls[0])]
            for call in calls if self._judge else ():
                self._check_wanted(call)
        except SkillError as error:
            self._skill = "" if tag.name.lower() in SKILLS else tag.name.lower()
            self.question = error if isinstance(error, AmbiguousError) else self.question
            raise
        if calls := [call for call in calls if _identity(call) not in self._earlier]:
            return calls
        raise BadTagError("That was done already.")

    def tried(self, call: Call, ok: bool) -> str:
        if call.objects:
            self._discourse.recent, self._skill = call.objects, call.name
        self._taught = call.name in SKILLS and not ok
        if ok:
            if self._judge and call == Call("look", ("table",)):
                self.outdated = _differ(self._table, self._robot.objects)
            if self.question and call.objects and not self._earlier:
                self.question = None  # The model knew which was meant.
            self.done.append(call)
            self._discourse.done.append(call)
        labels = self._labels()
        words = [a if isinstance(a, str) else labels.get(a.id, a.name) for a in call.arguments]
        return str(Call(call.name, tuple(words)))

    def doubts(self, sentence: str) -> bool:
        if not self._judge:
            return False
        if sees_falsely(sentence, self._text, self._robot.objects):
            self.outdated = True
            return True
        untaught = self._lesson or (self._verbs & SKILLS - {call.name for call in self.done})
        if untaught and confirms(sentence):
            return True
        asked = [w for w in self._request.wishes if w.phrase and not w.place and not w.optional]
        owed = {wish.skill for wish in asked} or {self._skill} - {""}
        deeds = Deeds([*self._discourse.remembered, *self._discourse.done], self.done, owed)
        return unfounded(sentence, self._verbs, deeds, self._robot.objects)

    def end(self, said: Sequence[str]) -> None:
        """Leaves what the next turn may refer to."""
        discourse, objects = self._discourse, self._robot.objects
        if not any(call.objects for call in self.done):
            named = (
                self._request.mentioned or self._request.shown or mentioned(" ".join(said), objects)
            )
            if learned := [call.words[0] for call in self.done if call.name == "learn"]:
                named = [t for t in objects if plain_name(t.name) == plain_name(learned[0])]
            # After "Give me the hammer", which is not there, "it" is no earlier object.
            discourse.recent = named or (() if self._skill or learned else discourse.recent)
        waiting: list[Wish] = []
        if self.question and not self._asks_of_several(self._request):
            first, *rest = self._unfulfilled() or [Wish("")]
            meaning = Meaning(self.question.candidates)
            waiting = [replace(first, meaning=meaning, skill=self.question.skill), *rest]
        asked = said[-1] if said and said[-1].endswith("?") else ""
        lesson = self._lesson
        unlearned = lesson.name if lesson and lesson.skill == "learn" and self._taught else ""
        discourse.last = Exchange(
            tuple(waiting), self._skill, tuple(mentioned(asked, objects)), unlearned
        )
        discourse.known = objects
        if discourse.search:
            discourse.search.question, discourse.last = asked, Exchange()

    async def _search(self, text: str, judge: Judge) -> Steer | None:
        discourse, objects = self._discourse, self._robot.objects
        if discourse.search and not discourse.search.goes_on(text, self._request):
            discourse.search = None
        if not discourse.search and objects[1:] and invites_guessing(text) and not self.firm:
            discourse.search = Search()
        if not discourse.search:
            return None
        self._request = Request()
        await discourse.search.hear(text, objects, judge)
        note, constraint = discourse.search.steer(objects)
        free = allowed.reply_grammar(self._request, self._robot.skills, {}, "")
        return Steer([note], constraint or free)

    def _context(self) -> Context:
        context = self._discourse.context(self._robot.objects)
        refused = current([thing for _, thing in self._request.refused], self._robot.objects)
        return replace(context, ruled_out=refused)

    def _labels(self) -> dict[str | int, str]:
        labels = self._discourse.labels(self._robot.objects)
        return {thing.id: label for thing, label in labels.items()}

    async def _resolve(self, name: str) -> Meaning:
        refuse_furniture(name)
        context = self._context()
        if exact := [thing for thing, label in context.labels.items() if plain_name(label) == name]:
            return Meaning(tuple(exact))
        for wish in self._request.wishes:
            if name in (wish.phrase, wish.phrase.removeprefix("the ")):
                return await resolve(wish.phrase, context, self._judge)
        # Only the user's own descriptions are judged: a name that the model made up is absent.
        return await resolve(name, context)

    def _unclear(self, wish: Wish) -> bool:
        """Whether the user's words fit several objects alike."""
        return wish.meaning.ambiguous and not is_pronoun(wish.phrase)

    def _as_taught(self, call: Call) -> Call:
        """Only a name that the user has just given is learned or forgotten, as it was given."""
        for wish in self._request.wishes:
            if wish.name and wish.skill == call.name:
                if words_of(call.words[0])[-len(words_of(wish.name)) :] == words_of(wish.name):
                    return Call(call.name, (wish.name,))
                raise SkillError(f"The name that you said is {wish.name}.")
        raise BadTagError(f"The user has not asked me to {call.name} a name.")

    def _check_wanted(self, call: Call) -> None:
        """Holds a model that no grammar binds to what the user has said."""
        wishes = self._request.wishes
        meant = {thing.id for w in wishes if w.meaning.settled for thing in w.meaning.objects}
        for thing in call.objects:
            for skill, other in self._request.refused:
                if other.id == thing.id and (
                    skill == call.name or not (skill or thing.id in meant)
                ):
                    raise SkillError(f"You asked me not to do that with the {thing.full_name}.")
            if thing.id in meant:
                continue
            for wish in filter(self._unclear, wishes):
                if current([thing], wish.meaning.objects):
                    raise AmbiguousError(call.name, wish.meaning.objects)
            if wishes and all(wish.absent for wish in wishes):
                raise absent(wishes[0].phrase)
            open_wishes = self._unfulfilled()
            sure = all(wish.firm and wish.meaning.settled for wish in wishes)
            if (
                sure
                and open_wishes
                and open_wishes[0].skill == call.name
                and not current([thing], self._request.mentioned)
            ):
                wanted = listed(spoken(open_wishes[0].meaning.objects))
                raise SkillError(f"You asked for {wanted}, not the {thing.full_name}.")

    def _unfulfilled(self) -> list[Wish]:
        wishes = list(self._request.wishes)
        acted = [thing.id for call in self.done for thing in call.objects]
        while wishes:
            ids = [thing.id for thing in wishes[0].meaning.objects]
            if not wishes[0].phrase or wishes[0].place:
                met = any(call.name == wishes[0].skill for call in self.done)
            elif wishes[0].meaning.settled:
                met = acted[: len(ids)] == ids
                acted = acted[len(ids) * met :]
            else:
                met, acted = bool(acted), acted[1:]
            if not met and not wishes[0].optional:
                break
            wishes.pop(0)
        return wishes


def _differ(before: Sequence[TableObject], now: Sequence[TableObject]) -> bool:
    places = {(thing.id, thing.full_name): thing.position for thing in before}
    return places.keys() != {(thing.id, thing.full_name) for thing in now} or any(
        math.dist(places[thing.id, thing.full_name], thing.position) > _MOVED for thing in now
    )


def _identity(call: Call) -> tuple[object, ...]:
    """Unlike the call, it stays the same when the object has moved."""
    return (call.name, *call.words, *(thing.id for thing in call.objects))
