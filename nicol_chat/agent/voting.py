"""Self-consistency: of several samples of one step, the one with the commonest action is taken."""

from collections import Counter
from collections.abc import Sequence

from nicol_chat.agent.executor import ASK
from nicol_chat.llm.port import Llm, Message
from nicol_chat.reply.parser import ReplyParser, Tag
from nicol_core.scene import plain_name

_TEMPERATURE = 0.7


async def elect(llm: Llm, messages: Sequence[Message], grammar: str, votes: int) -> str:
    """The first sample of the winning action. It stops once the rest cannot change that."""
    samples: dict[tuple[str, ...], str] = {}
    counts: Counter[tuple[str, ...]] = Counter()
    for left in reversed(range(votes)):
        pieces = llm.stream(messages, grammar=grammar, temperature=_TEMPERATURE)
        sample = "".join([piece async for piece in pieces])
        samples.setdefault(action := _action(sample), sample)
        counts[action] += 1
        first, second, *_ = [*sorted(counts.values(), reverse=True), 0]
        if first - second > left:
            break
    return samples[counts.most_common(1)[0][0]]


def _action(reply: str) -> tuple[str, ...]:
    """Thoughts differ in every sample, and so do the words of a question."""
    parser = ReplyParser(())
    for step in [*parser.feed(reply), *parser.finish()]:
        if isinstance(step, Tag):
            arguments = [] if step.name.lower() == ASK.lower() else step.arguments.split(",")
            return (step.name.lower(), *map(plain_name, arguments))
    return ()
