import asyncio
import itertools
import json
import math
import socket

import pytest
from fakes import sse

from nicol_chat.llm import client
from nicol_chat.llm.client import LlmClient
from nicol_chat.llm.port import ContextError, Decision, LlmError, Message, Slot

STREAM, JSON = "text/event-stream", "application/json"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "_RETRY_DELAYS", (0, 0))


def ask(url, timeout=30):
    async def collect():
        llm = LlmClient(url, "some-model", 0.0, 50, timeout)
        return "".join([piece async for piece in llm.stream([Message("user", "Hi")])])

    return asyncio.run(collect())


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_base_url_may_be_written_as_people_write_it(llm_server, ending):
    assert ask(llm_server.url.removesuffix("/v1") + ending) == "Hello."
    assert llm_server.requests[0]["path"] == "/v1/chat/completions"
    assert llm_server.requests[0]["model"] == "some-model"


def test_only_content_is_taken_from_the_stream(llm_server):
    noise = (
        ': ping\r\n\r\ndata: {"choices": []}\n\ndata:{"choices":[{"delta":{"reasoning":"x"}}]}\n\n'
    )
    llm_server.raw = [(200, STREAM, noise + sse("Grü", None, "ße"))]
    assert ask(llm_server.url) == "Grüße"


def test_a_server_that_does_not_stream_works(llm_server):
    llm_server.raw = [(200, JSON, '{"choices": [{"message": {"content": "Whole."}}]}')]
    assert ask(llm_server.url) == "Whole."


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, STREAM, sse("Half", end="")), "broke off"),
        ((200, STREAM, sse(end='data: {"error": {"message": "no memory"}}\n\n')), "no memory"),
        ((200, JSON, '{"error": "no model"}'), "no model"),
        ((200, STREAM, "data: [1]\n\n"), "reported"),
        ((200, STREAM, sse(*["x" * 1000] * 30)), "20,000"),
        ((404, "text/plain", "not here"), "404: not here"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_the_cause(llm_server, answer, cause):
    llm_server.raw = [answer]
    with pytest.raises(LlmError, match=cause):
        ask(llm_server.url)
    assert len(llm_server.requests) == 1


def test_a_busy_server_is_asked_three_times(llm_server):
    llm_server.raw = [(503, JSON, "{}"), (429, JSON, "{}")]
    assert ask(llm_server.url) == "Hello."
    llm_server.raw = [(503, JSON, "{}")] * 3
    with pytest.raises(LlmError, match="503"):
        ask(llm_server.url)


def test_an_absent_or_silent_server_is_named(dead_url):
    with pytest.raises(LlmError, match="cannot be reached: Connection refused"):
        ask(dead_url)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(LlmError, match="silent"):
        ask(f"http://127.0.0.1:{mute.getsockname()[1]}", timeout=0.2)


def test_the_key_is_sent_but_never_shown(llm_server, monkeypatch):
    monkeypatch.setenv("NICOL_LLM_KEY", "sk/secret")
    llm_server.raw = [(401, JSON, '{"error": "sk/secret, sk\\/secret is wrong"}')]
    with pytest.raises(LlmError, match="is wrong") as caught:
        ask(llm_server.url)
    assert llm_server.keys == ["Bearer sk/secret"] and "secret" not in str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize("noise", [": ping\n\n", 'data: {"choices": []}\n\n'])
def test_keep_alive_lines_do_not_put_off_the_timeout(llm_server, noise):
    llm_server.raw = [(200, STREAM, itertools.repeat(noise))]
    with pytest.raises(LlmError, match="silent"):
        ask(llm_server.url, timeout=0.3)


CHAT = [Message("system", "Be brief."), Message("user", "A"), Message("user", "B")]


def ask_twice(url):
    async def collect():
        llm = LlmClient(url, "", 0.0, 50, 30)
        return [[piece async for piece in llm.stream(CHAT, grammar="g")] for _ in range(2)]

    return ["".join(pieces) for pieces in asyncio.run(collect())]


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        ("temperature", "Unsupported value: 'temperature' does not support 0.0 with this model."),
        ("grammar", "Unrecognized request argument supplied: grammar"),
    ],
)
def test_a_refused_parameter_is_dropped_for_good(llm_server, parameter, message):
    llm_server.raw = [(400, JSON, json.dumps({"error": {"message": message}}))]
    assert ask_twice(llm_server.url) == ["Hello.", "Hello."]
    assert [parameter in request for request in llm_server.requests] == [True, False, False]
    assert (llm_server.requests[-1].get("max_completion_tokens") == 50) == ("max" in parameter)


def test_a_server_that_refuses_everything_is_not_asked_forever(llm_server):
    llm_server.raw = [
        (400, JSON, "grammar temperature max_tokens max_completion_tokens system")
    ] * 9
    with pytest.raises(LlmError, match="400"):
        ask_twice(llm_server.url)
    assert len(llm_server.requests) == 5


@pytest.mark.parametrize(
    "refusal", ["System role not supported", "Conversation roles must alternate"]
)
@pytest.mark.parametrize("status", [400, 500])
def test_roles_are_merged_for_a_strict_template(llm_server, status, refusal):
    llm_server.raw = [(status, JSON, json.dumps({"error": refusal}))]
    ask_twice(llm_server.url)
    first, _, last = (request["messages"] for request in llm_server.requests)
    assert [message["role"] for message in first] == ["system", "user"]
    assert last == [{"role": "user", "content": "Be brief.\n\nA\n\nB"}]


@pytest.mark.parametrize(
    "answer",
    [
        (400, JSON, "This model's maximum context length is 4096 tokens; reduce max_tokens."),
        (400, JSON, '{"error": {"type": "exceed_context_size_error"}}'),
        (500, JSON, "the request exceeds the available context size"),
        (200, STREAM, 'data: {"error": {"message": "Context size has been exceeded."}}\n\n'),
    ],
)
def test_an_overflow_is_told_from_other_refusals(llm_server, answer):
    llm_server.raw = [answer]
    with pytest.raises(ContextError):
        ask(llm_server.url)


@pytest.mark.parametrize(
    ("maker", "sent"),
    [("llamacpp", {"grammar": "g"}), ("vllm", {"structured_outputs": {"grammar": "g"}})],
)
def test_each_server_gets_the_grammar_in_its_own_field(llm_server, maker, sent):
    llm_server.maker = maker
    ask_twice(llm_server.url)
    fields = {"grammar", "structured_outputs"}
    assert {key: value for key, value in llm_server.requests[0].items() if key in fields} == sent


def decide(url, times=1):
    async def collect():
        llm = LlmClient(url, "", 0.5, 50, 30)
        return [await llm.decide(CHAT, "g", Slot.PLAN) for _ in range(times)]

    return asyncio.run(collect())[-1]


def choice(field, *tokens):
    """Each token is its text and its probability."""
    logprobs = {"content": [{"token": text, "logprob": math.log(p)} for text, p in tokens]}
    text = "".join(text for text, _ in tokens)
    return json.dumps({"choices": [{field: {"content": text}, "logprobs": logprobs}]})


TOKENS = (("give(", 0.9), ("lemon", 0.4), (")\n", 0.8))
STREAMED = "".join(f"data: {choice('delta', token)}\n\n" for token in TOKENS)


@pytest.mark.parametrize(
    "answer",
    [(200, STREAM, sse(None, end="") + STREAMED + sse()), (200, JSON, choice("message", *TOKENS))],
)
def test_a_decision_is_as_sure_as_its_least_likely_token(llm_server, answer):
    llm_server.maker, llm_server.raw = "llamacpp", [answer]
    decision = decide(llm_server.url)
    assert (decision.text, decision.chance) == ("give(lemon)", pytest.approx(0.4))
    (request,) = llm_server.requests
    assert (request["logprobs"], request["temperature"], request["grammar"]) == (True, 0, "g")


def test_a_plain_server_is_not_asked_for_log_probabilities_and_its_reasoning_is_dropped(llm_server):
    llm_server.reply = ["<think>give(pear)?</think>", " talk"]
    assert decide(llm_server.url) == Decision("talk", [])
    assert "logprobs" not in llm_server.requests[0]


@pytest.mark.parametrize("logprobs", [None, {}, {"content": []}, {"content": [{"logprob": None}]}])
def test_log_probabilities_of_another_shape_cast_no_doubt(llm_server, logprobs):
    answer = {"choices": [{"message": {"content": "talk"}, "logprobs": logprobs}]}
    llm_server.maker, llm_server.raw = "vllm", [(200, JSON, json.dumps(answer))]
    assert decide(llm_server.url) == Decision("talk", [])


def test_refused_log_probabilities_are_not_asked_for_again(llm_server):
    llm_server.maker, llm_server.raw = "llamacpp", [(400, JSON, "logprobs is not supported")]
    assert decide(llm_server.url, times=2) == Decision("Hello.", [])
    assert ["logprobs" in request for request in llm_server.requests] == [True, False, False]
    assert all("grammar" in request for request in llm_server.requests)


def test_a_decision_that_is_broken_off_is_none(llm_server):
    llm_server.raw = [(200, STREAM, STREAMED)]
    with pytest.raises(LlmError, match="broke off"):
        decide(llm_server.url)


def test_one_bad_grammar_does_not_switch_grammars_off(llm_server):
    llm_server.maker, llm_server.raw = "llamacpp", [(400, JSON, "Failed to parse grammar")]
    assert ask_twice(llm_server.url) == ["Hello.", "Hello."]
    assert ["grammar" in request for request in llm_server.requests] == [True, False, True]


@pytest.mark.parametrize(("own", "slots"), [(True, [0, 1, 2]), (False, [None] * 3)])
def test_on_our_own_server_talk_plans_and_asides_keep_their_slots(llm_server, own, slots):
    async def ask_all():
        llm = LlmClient(llm_server.url, "", 0.0, 50, 30, own_server=own)
        async for _ in llm.stream(CHAT):
            pass
        for slot in (Slot.PLAN, Slot.ASIDE):
            await llm.decide(CHAT, "g", slot)

    llm_server.maker = "llamacpp"
    asyncio.run(ask_all())
    assert [request.get("id_slot") for request in llm_server.requests] == slots
