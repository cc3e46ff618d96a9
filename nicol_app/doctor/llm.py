"""The user's LLM server, asked in the way that a turn asks it."""

import asyncio
import os
import re

from nicol_app.doctor.checkup import Absent, Checkup
from nicol_core.errors import NicolError

_PATIENCE = 30.0  # s; a server may first have to load the model
_WORD = "lemonade"  # which only a grammar would make it say
_MOST_NAMED = 8  # models


def check_server(visit: Checkup) -> str:
    if visit.local_llm:
        raise Absent("None is named, so llama.cpp is started here; --llm URL names one.")
    chat = visit.profile["chat_manager"]
    return asyncio.run(_ask(chat["llm"], chat["model"]))


async def _ask(url: str, model: str) -> str:
    from nicol_chat.llm.client import KEY_VARIABLE, LlmClient, check_url
    from nicol_chat.llm.port import LlmError, Message

    client, key = (
        LlmClient(url, model, 0.0, 64, _PATIENCE),
        os.environ.get(KEY_VARIABLE, "").strip(),
    )
    chunks = client.stream([Message("user", "Say hello.")], grammar=f'root ::= "{_WORD}"')
    try:
        reply = "".join([chunk async for chunk in chunks])
    except LlmError as error:
        if not (status := re.search(r"answered (\d+)", str(error))):
            reached = "cannot be reached" not in str(error)
            remedy = "See the server's log." if reached else "Start the server, or correct --llm."
        elif status[1] in ("401", "403"):
            remedy = f"{'Correct the' if key else 'Put its'} key in {KEY_VARIABLE}."
        elif (names := await client.model_names()) and model not in names:
            remedy = f"Name one of its models with --model: {', '.join(names[:_MOST_NAMED])}."
        elif status[1] == "404":
            remedy = "Correct --model, or --llm, which mostly ends in /v1."
        else:
            remedy = "See the server's log, and try again."
        raise NicolError(f"{str(error).rstrip('.')}. {remedy}") from None
    if not reply.strip():
        raise NicolError("Its reply is empty. Check --model, and see the server's log.")
    words = f"{check_url(url).origin()} answers"
    if model and (names := await client.model_names()) and model not in names:
        words += f", though it lists only {', '.join(names[:_MOST_NAMED])},"
    if reply.strip() == _WORD:
        return f"{words} and keeps to a grammar."
    return f"{words} but takes no grammar. Its tags are still checked before anything moves."
