"""A conversation on a virtual clock, with a robot whose steps take time."""

import asyncio

from fakes import now, run_virtually

from nicol_chat.turns.spoken import SpokenTurns
from nicol_core.hearing import Heard, Kind


def converse(conversation, *script):
    """The events of each turn. In the script a number is a pause, and a text an utterance."""

    async def scenario():
        tasks = []
        ears = SpokenTurns(
            conversation, lambda *h: tasks.append(asyncio.create_task(conversation.turn(*h))), now
        )
        for item in script:
            if isinstance(item, str):
                for heard in (
                    Heard(Kind.VOICE),
                    Heard(Kind.PARTIAL, item),
                    Heard(Kind.FINAL, item),
                ):
                    ears.hear(heard)
            elif callable(item):
                item(ears)
            elif isinstance(item, Heard):
                ears.hear(item)
            else:
                await asyncio.sleep(item)
        return await asyncio.gather(*tasks)

    return run_virtually(scenario())
