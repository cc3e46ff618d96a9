"""A conversation with a memory, and what its model is told."""

import asyncio

from fakes import (
    Robot,
    ScriptedLlm,
    now,
    settings,
)

from nicol_chat.llm.port import Decision, Slot
from nicol_chat.memory.memory import Memory
from nicol_chat.turns.conversation import Conversation
from nicol_chat.understanding.asides import Asides


class Talker(ScriptedLlm):
    """Meets every turn with `plan` and `reply`. Asides take two seconds, and get `asides`."""

    def __init__(self, *asides):
        super().__init__(asides=asides)
        self.plan, self.reply, self.aside_prompts = "talk", "Fine.", []

    async def stream(self, messages, max_tokens=None, grammar="", temperature=None):
        self.prompts.append(list(messages))
        yield self.reply

    async def decide(self, messages, grammar, slot, temperature=0.0):
        if slot is Slot.PLAN:
            self.planning.append(list(messages))
            return Decision(self.plan)
        self.aside_prompts.append(list(messages))
        await asyncio.sleep(2)
        answer = self.asides.pop(0) if self.asides else ""
        if isinstance(answer, Exception):
            raise answer
        return Decision(answer)


def tell(memory, text, reply="Fine.", actions=(), ok=True, topics=""):
    """One turn, in which the model notes a fact under `topics`, unless they are None."""
    memory.begin(text)
    if topics is not None:
        memory.note(topics.split(", ") if topics else [])
    memory.follow({"event": "heard", "text": text})
    for name, *args in actions:
        ids = [each for each in args if not each.isdigit()]
        memory.follow({"event": "action", "name": name, "args": args, "object_ids": ids, "ok": ok})
    memory.follow({"event": "say", "text": reply})
    memory.follow({"event": "done", "reason": "finished"})


def told(*facts, llm=None, **changes):
    """Each fact is the user's words, or those and their topics."""
    memory = Memory(Asides(llm or Talker()), settings(**changes))
    for fact in facts:
        text, topics = (fact, "") if isinstance(fact, str) else fact
        tell(memory, text, topics=topics)
    return memory


def notes(memory, question, keywords=""):
    memory.begin(question)
    return memory.recall(keywords, question)


def texts(memory, kind):
    return [entry["text"] for entry in memory.entries() if entry["kind"] == kind]


def chat(robot=None, llm=None, **changes):
    llm = llm or Talker()
    return Conversation(settings(**changes), robot or Robot("lemon"), llm=llm, clock=now), llm


NOTHING = "I remember nothing about that."
