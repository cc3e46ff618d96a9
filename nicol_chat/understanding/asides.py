"""Small questions to the language model, which are no part of the conversation."""

import functools
from collections.abc import Mapping, Sequence

from nicol_chat.llm.port import Llm, Message, Slot
from nicol_chat.understanding.plan import one_of
from nicol_chat.wording import inert
from nicol_core.files import read_yaml
from nicol_core.paths import config_dir
from nicol_core.scene import TableObject

SUMMARY_BEGINS = "We talked about "
MOST_JUDGED = 12  # objects for one question; each takes two cores most of a second
LONGEST_QUOTED = 300  # characters of anybody's words

USER, TABLE, NOTHING = "user", "table", "none"  # subjects of a question, beside an object

_MOST_REMEMBERED = 2000
_IS_SUCH = 0.7  # the least chance


@functools.cache
def opening(towers: bool = False, translations: bool = False) -> list[Message]:
    content = read_yaml(config_dir() / "prompts/asides.yaml")
    messages = [Message("system", content["system"])]
    examples = [*content["examples"], *(content["towers"] if towers else [])]
    for asked, answer in [*examples, *(content["translations"] if translations else [])]:
        messages += [Message("user", asked), Message("assistant", answer)]
    return messages


class Asides:
    def __init__(self, llm: Llm, avatar: bool = False, translates: bool = False) -> None:
        self._llm = llm
        self.opening = opening(towers=avatar, translations=translates)
        self._known: dict[tuple[str, str], float] = {}

    def forget(self) -> None:
        self._known.clear()

    async def holds_for(self, question: str, name: str) -> float:
        """The chance that the answer is yes: "Is it sour?", for a lemon."""
        if (question, name) not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self.forget()
            asked = f"Question: {_line(question)}\nThing: {_line(name)}"
            self._known[question, name] = await self._yes(asked)
        return self._known[question, name]

    async def of_kind(
        self, kind: str, names: Mapping[TableObject, str], least: float = _IS_SUCH
    ) -> list[TableObject]:
        """The objects that, going by these names, count as one of a kind, such as "fruit"."""
        question = f"Does it count as {kind}?"
        return [t for t, name in names.items() if await self.holds_for(question, name) > least]

    async def splitting_question(self, names: Sequence[str]) -> str:
        asked = f"Ask what tells these apart: {_line(', '.join(names))}"
        return await self._ask(asked, '"Is it" (" " [a-z]+){1,3} "?"')

    async def asks_for(self, text: str, deed: str) -> float:
        """The chance that the words alone ask for a deed, such as "point at the cup"."""
        asked = f"User: {_line(text)}\nDoes the user ask the robot to {_line(deed)} now?"
        return await self._yes(asked)

    async def names_a_side(self, text: str) -> bool:
        """Whether the words name the left or the right. Asked for a yes, it misses many."""
        asked = f"User: {_line(text)}\nWhich side does the user name: left, right or none?"
        return await self._ask(asked, one_of(["left", "right", NOTHING])) != NOTHING

    async def subject(self, question: str, names: Sequence[str]) -> str:
        """What must be looked at to answer: one of the names, USER, TABLE or NOTHING."""
        asked = f"On the table: {_line(', '.join(names))}\nWhat to look at for: {_line(question)}"
        return await self._ask(asked, one_of([*names, USER, TABLE, NOTHING]))

    async def tower_facts(self, text: str, names: Sequence[str], rule: str) -> str:
        """What the words say of a tower, in the GBNF of `rule`. `names` run from left to right."""
        asked = f"From left to right: {_line(', '.join(names))}\nTower: {_line(text)}"
        return await self._ask(asked, rule)

    async def is_time(self, condition: str, news: Sequence[str]) -> float:
        """The chance that the news meets the condition."""
        asked = f"Waiting until: {_line(condition)}\nNews: {_line(' '.join(news))}\nIs it time?"
        return await self._yes(asked)

    async def is_answered_by(self, question: str, news: Sequence[str]) -> float:
        """The chance that the news holds the answer."""
        told = " ".join(map(_line, news))
        asked = f"News: {told}\nUser: {_line(question)}\nIs the news about what the user asks?"
        return await self._yes(asked)

    async def summary(self, exchanges: Sequence[tuple[str, str]], in_pieces: bool) -> str:
        """Each exchange is the user's words and the robot's."""
        asked = "Summarise."
        for heard, said in exchanges:
            asked += f"\nUser: {_line(heard)}\nRobot: {_line(said)}"
            if in_pieces:
                # llama.cpp reads a prompt to its end even if nobody waits for it any more. Given
                # in pieces, it holds up a turn that cuts in for one piece at most.
                await self._llm.read_ahead([*self.opening, Message("user", asked)], Slot.ASIDE)
        return await self._ask(asked, rf'"{SUMMARY_BEGINS}" [^<>\[\]\n.]+ "."')

    async def translation(self, text: str, language: str) -> str:
        asked = f"Into {language}: {inert(' '.join(text.split()))}"
        return " ".join(inert(await self._ask(asked, r"[^<>\[\]\n]+")).split())

    async def _yes(self, asked: str) -> float:
        messages = [*self.opening, Message("user", asked)]
        decision = await self._llm.decide(messages, 'root ::= "yes" | "no"\n', Slot.ASIDE)
        chance = max(decision.chance, 0.5)  # It has preferred this word to the other.
        return chance if decision.text.lower().startswith("yes") else 1 - chance

    async def _ask(self, asked: str, rule: str) -> str:
        messages = [*self.opening, Message("user", asked)]
        return (await self._llm.decide(messages, f"root ::= {rule}\n", Slot.ASIDE)).text


def _line(text: str) -> str:
    return inert(" ".join(text.split())[:LONGEST_QUOTED])
