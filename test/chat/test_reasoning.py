"""Reasoning is never spoken or acted on. The real client reads a scripted server."""

import asyncio
import json
import time

import pytest
from fakes import of_kind, settings, speech, sse, table

from nicol_app.start.text_chat import ImaginedRobot
from nicol_chat.llm.reasoning import ReasoningFilter
from nicol_chat.turns.conversation import Conversation

THOUGHT = "One option is <give(lemon)>. But no. "
MARKED = [
    f"<think>{THOUGHT}</think>I would rather not.",
    f"{THOUGHT}\n</think>\n\nI would rather not.",
    f"[THINK]{THOUGHT}[/THINK]I would rather not.",
    f"◁think▷{THOUGHT}◁/think▷I would rather not.",
    f"<seed:think>{THOUGHT}</seed:think><answer>I would rather not.</answer>",
    f"<|channel|>analysis<|message|>{THOUGHT}<|end|><|start|>assistant<|channel|>final<|message|>"
    "I would rather not.<|return|>",
]


def answer(*deltas, finish="stop"):
    choices = [*({"delta": each} for each in deltas), {"delta": {}, "finish_reason": finish}]

    def paced():
        for choice in choices:
            yield f"data: {json.dumps({'choices': [choice]})}\n\n"
            time.sleep(0.005)
        yield sse()

    return 200, "text/event-stream", paced()


def streamed(text, finish="stop"):
    return answer(*({"content": text[i : i + 4]} for i in range(0, len(text), 4)), finish=finish)


def converse(server, *texts):
    async def run():
        robot = ImaginedRobot(table("lemon", "banana"))
        conversation = Conversation(settings(llm=server.url), robot)
        return [await conversation.turn(text) for text in texts]

    return asyncio.run(run())


@pytest.mark.parametrize("reply", MARKED)
def test_the_answer_is_the_same_wherever_the_reply_is_cut(reply):
    for cut in range(len(reply)):
        reasoning = ReasoningFilter(wary=True)
        pieces = [reasoning.feed(reply[:cut]), reasoning.feed(reply[cut:]), reasoning.finish(False)]
        assert "".join(pieces).strip() == "I would rather not."


@pytest.mark.slow
@pytest.mark.parametrize("reply", MARKED)
def test_only_the_answer_is_performed_from_the_first_turn_on(llm_server, reply):
    llm_server.raw = [streamed(reply), streamed(reply)]
    for events in converse(llm_server, "Give me the lemon", "Please"):
        assert speech(events) == "I would rather not." and not of_kind(events, "action")


def test_reasoning_that_is_cut_off_ends_in_an_apology(llm_server):
    llm_server.raw = [streamed(MARKED[1]), streamed(THOUGHT, "length")]
    _, events = converse(llm_server, "Hello", "Give me the lemon")
    assert "max_tokens" in of_kind(events, "error")[0]["text"]
    assert speech(events).startswith("Sorry") and not of_kind(events, "action")


def test_a_model_whose_reasoning_uses_up_the_tokens_gets_more(llm_server):
    llm_server.raw = [answer({"reasoning": THOUGHT}, finish="length")]
    assert [speech(events) for events in converse(llm_server, "Hi", "Hi")] == ["Hello."] * 2
    assert [request["max_tokens"] for request in llm_server.requests] == [200, 4200, 4200]


def test_content_may_come_as_a_list_of_parts(llm_server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "A plain request."}]}
    parts = [[thinking], [{"type": "text", "text": "<give(lemon)>"}], " Here is the lemon."]
    llm_server.raw = [answer(*({"content": part} for part in parts))]
    (events,) = converse(llm_server, "Give me the lemon")
    assert speech(events) == "Here is the lemon." and of_kind(events, "action")[0]["ok"]


@pytest.mark.slow
@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "[{}]", "<tool_call>\n{}</tool_call>"])
def test_json_is_not_spoken_and_the_model_is_asked_again(llm_server, form):
    call = json.dumps({"name": "give", "parameters": {"object": "lemon"}}, indent=1)
    llm_server.raw = [streamed(form.format(call)), streamed("<give(lemon)> Here is the lemon.")]
    (events,) = converse(llm_server, "Give me the lemon")
    assert speech(events) == "Here is the lemon." and len(of_kind(events, "action")) == 1


def test_a_content_filter_is_named(llm_server):
    llm_server.raw = [answer(finish="content_filter")]
    (error,) = of_kind(converse(llm_server, "Hi")[0], "error")
    assert "content filter" in error["text"] and "max_tokens" not in error["text"]
