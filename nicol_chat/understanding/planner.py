"""Has the language model turn words and their context into a plan."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nicol_chat.llm.port import ContextError, Llm, Message, Slot
from nicol_chat.understanding.plan import Plan, one_of, parse_plan, plan_grammar, step
from nicol_chat.understanding.prompts import Example, Prompts, declarations
from nicol_chat.understanding.quick import FirstStepChances
from nicol_chat.understanding.sureness import chance_of_more, sureness
from nicol_chat.wording import inert
from nicol_core.skills import Skill

_LEAST_CHANCE = 0.02  # of the usual step, so that a sure prior can bring in what the model misses
_VOTING_TEMPERATURE = 0.7
_LONGEST = 1200  # characters of an utterance that are read: its beginning and its end
_QUOTED = 200  # characters of the robot's last reply
_MOST_TURNS, _KEPT_TURNS = 8, 3  # Old turns go several at a time, since that voids the cache.


@dataclass(frozen=True)
class Context:
    """What the planner is told beside the user's words."""

    scene: str  # the names of the objects
    facts: str = ""  # that the user has stated, for the turns that the dialogue no longer holds
    news: Sequence[str] = ()


@dataclass
class Dialogue:
    """The latest turns, as the planner has read them."""

    turns: list[tuple[Context, str, str, str]] = field(default_factory=list)
    said: str = ""  # by the robot, since the last of them

    def add(self, context: Context, text: str, plan: Plan) -> None:
        self.turns.append((context, self.said, text, str(plan) or "talk"))
        self.said = ""

    def words(self) -> str:
        """All that was said and planned."""
        return " ".join([*(part for _, *parts in self.turns for part in parts), self.said])

    def shorten(self, conditions: Sequence[str]) -> None:
        """It keeps the requests that wait for these, so that the planner still knows its cue."""
        if len(self.turns) > _MOST_TURNS:
            old = self.turns[:-_KEPT_TURNS]
            waiting = [turn for turn in old if any(f"({each})" in turn[3] for each in conditions)]
            self.turns[:-_KEPT_TURNS] = waiting


class Planner:
    def __init__(self, llm: Llm, prompts: Prompts, skills: Sequence[Skill], steps: Sequence[Skill]):
        """`skills` are the body's, and `steps` the conversation's own."""
        self._llm, self.skills, self.intents = llm, skills, prompts.intents
        self.opening = _opening(prompts, tuple(skills), tuple(steps))
        self.offered = [*skills, *steps]
        self._final = prompts.final
        self._grammar = plan_grammar(self.offered, final=self._final)

    async def plan(
        self,
        dialogue: Dialogue,
        context: Context,
        text: str,
        votes: int = 1,
        prior: Mapping[str, FirstStepChances] | None = None,
    ) -> Plan:
        """`prior` is another model's view of each step that may be the first."""

        async def attempt() -> Plan:
            messages = self.messages(dialogue, context, text)
            return await (
                self._elect(messages, votes)
                if votes > 1
                else self._weigh(messages, context.scene, prior)
            )

        try:
            plan = await attempt()
        except ContextError:
            del dialogue.turns[:]
            plan = await attempt()
        # What was left unread may take the request back.
        return plan if len(text) <= _LONGEST else Plan(plan.steps, 0.0)

    async def continued(self, dialogue: Dialogue, context: Context, text: str, plan: Plan) -> Plan:
        """The plan with at least one more step."""
        grammar = plan_grammar(self.offered, plan, self._final)
        messages = self.messages(dialogue, context, text)
        decision = await self._llm.decide(messages, grammar, Slot.PLAN)
        chance = sureness(decision.tokens, context.scene, [skill.name for skill in self.offered])
        return parse_plan(decision.text, min(chance, plan.chance))

    async def chosen(
        self, dialogue: Dialogue, context: Context, text: str, plans: Iterable[Plan]
    ) -> Plan:
        """The one of these plans that the model prefers."""
        grammar = f"root ::= {one_of(map(str, plans))}\n"
        decision = await self._llm.decide(
            self.messages(dialogue, context, text), grammar, Slot.PLAN
        )
        return parse_plan(decision.text)

    def messages(self, dialogue: Dialogue, context: Context, text: str) -> list[Message]:
        messages, told = list(self.opening), None
        for earlier, said, words, plan in dialogue.turns:
            messages += [_asked(told, earlier, said, words), Message("assistant", plan)]
            told = earlier
        return [*messages, _asked(told, context, dialogue.said, text)]

    async def _weigh(
        self, messages: Sequence[Message], scene: str, prior: Mapping[str, FirstStepChances] | None
    ) -> Plan:
        """The first step is the one that both models together find likeliest."""
        decision = await self._llm.decide(messages, self._grammar, Slot.PLAN)
        steps = [skill.name for skill in self.offered]
        plan = parse_plan(decision.text, sureness(decision.tokens, scene, steps))
        if not (prior and plan.steps and decision.tokens and decision.tokens[0].rivals):
            return plan
        rivals = decision.tokens[0].rivals

        def score(skill: Skill) -> float:
            begun = (p for text, p in rivals.items() if text and f"{skill.name}(".startswith(text))
            lead = prior.get(skill.name, FirstStepChances(0.0))
            return lead.possibly * sum(begun) + lead.usually * _LEAST_CHANCE

        best = max(self.offered, key=score)
        chance = score(best) / sum(map(score, self.offered))
        if best.name != plan.steps[0].name:
            if not best.parameters:
                return Plan((step(best.name),), chance)
            grammar = plan_grammar(self.offered, best, self._final)
            decision = await self._llm.decide(messages, grammar, Slot.PLAN)
        first = "".join(token.text for token in decision.tokens[:1])
        rest = sureness(decision.tokens[1:], scene, steps, first)
        plan = parse_plan(decision.text, min(chance, rest))
        return replace(plan, goes_on=chance_of_more(decision.tokens))

    async def _elect(self, messages: Sequence[Message], votes: int) -> Plan:
        """The commonest sample. It stops once the rest cannot change that."""
        counts: Counter[str] = Counter()
        for left in reversed(range(votes)):
            sample = await self._llm.decide(messages, self._grammar, Slot.PLAN, _VOTING_TEMPERATURE)
            counts[sample.text] += 1
            first, second, *_ = [*sorted(counts.values(), reverse=True), 0]
            if first - second > left:
                break
        line, count = counts.most_common(1)[0]
        return parse_plan(line, count / counts.total())


def _asked(told: Context | None, context: Context, said: str, text: str) -> Message:
    """Each part is one line, so that nobody's words can pass for another part."""
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
    parts = [
        ("Scene", context.scene if told is None or told.scene != context.scene else ""),
        ("Known", context.facts if told is None else ""),
        ("Robot", said[-_QUOTED:]),
        *(("News", sentence) for sentence in context.news),
        ("User", text),
    ]
    lines = (f"{title}: {inert(' '.join(words.split()))}" for title, words in parts if words)
    return Message("user", "\n".join(lines))


@functools.lru_cache(maxsize=8)
def _opening(
    prompts: Prompts, skills: tuple[Skill, ...], steps: tuple[Skill, ...]
) -> list[Message]:
    """A skill that no example uses comes last, so that announcing it keeps the cache."""
    offered = {skill.name for skill in (*skills, *steps)}
    messages: list[Message] = []
    shown: set[str] = set()
    for scene, examples in prompts.examples:
        told, said = None, ""
        for example in examples:
            names = {each.name for each in parse_plan(example.plan).steps}
            if names <= offered and example.unless not in offered:
                context = Context(scene, news=[example.news])
                messages += [
                    _asked(told, context, said, example.user),
                    Message("assistant", example.plan),
                ]
                told, said, shown = context, example.robot, shown | names
    known = [skill for skill in skills if skill.name in shown]
    system = prompts.planning.format(skills=declarations(known), steps=declarations(steps))
    for skill in skills:
        if skill not in known:
            example = _from_declaration(skill)
            introduction = f"New skill: {declarations([skill])}\nUser: {example.user}"
            messages += [Message("user", introduction), Message("assistant", example.plan)]
    return [Message("system", system), *messages]


def _from_declaration(skill: Skill) -> Example:
    return Example(skill.description.partition("\n")[0], skill.example.strip("<>"))
