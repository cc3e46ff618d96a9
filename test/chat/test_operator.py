"""What the console does to a conversation: an operator's replies, traces and a new start."""

import asyncio

import pytest
from fakes import Robot, of_kind, run_virtually, settings, speech, talk, turns

from nicol_chat.scene.names import in_tags
from nicol_chat.turns.conversation import Conversation


def test_a_reply_is_carried_out_without_the_model_and_its_tags_are_checked():
    conversation, llm = talk(robot := Robot("lemon"))
    reply = "I will stop here. <point(lemon)> <fly()> (Easy.) <give(hammer)> Not said."
    events = run_virtually(conversation.perform(reply))
    assert [event["event"] for event in events] == (
        ["say", "action", "rejected", "thought", "rejected", "rejected", "done"]
    )
    assert events[-1]["reason"] == "finished" and "no hammer" in events[-3]["reason"]
    assert events[-2]["text"] == "Not said." and events[-1]["by"] == "operator"
    assert robot.calls == ["<point(lemon)>"] and not llm.prompts


@pytest.mark.parametrize("reply", ["<learn(Fred)>", "<forget(Fred)>"])
def test_an_operator_may_teach(reply):
    conversation, _ = talk(robot := Robot("lemon"))
    run_virtually(conversation.perform(reply))
    assert robot.calls == [reply]


def test_a_wizard_answers_in_place_of_the_model_which_later_knows_of_it():
    conversation, llm = talk(Robot("lemon"), "Yes.")
    conversation.operated = True
    assert [event["event"] for event in turns(conversation, "Who are you?")] == ["heard", "done"]
    assert run_virtually(conversation.greet()) == []
    run_virtually(conversation.perform("I am a wizard."))
    assert not llm.prompts
    conversation.operated = False
    turns(conversation, "Really?")
    assert [each.content for each in llm.prompts[0][-3:-1]] == ["Who are you?", "I am a wizard."]


def test_stop_ends_an_operators_reply():
    conversation, _ = talk(robot := Robot("lemon"))

    async def scenario():
        asyncio.get_running_loop().call_later(1, conversation.stop)
        return await conversation.perform("<point(lemon)> <give(lemon)>")

    assert run_virtually(scenario())[-1]["reason"] == "stopped"
    assert robot.calls == ["<point(lemon)>"]


def test_a_new_conversation_ends_the_old_one_after_its_running_action():
    conversation, llm = talk(Robot("lemon"), "<give(lemon)> Here, Ada.", "Hello.")

    async def scenario():
        asyncio.get_running_loop().call_later(2, conversation.reset)
        texts = ("I am Ada. Give me the lemon", "Thanks")
        return await asyncio.gather(*map(conversation.turn, texts))

    running, waiting = run_virtually(scenario())
    assert of_kind(running, "action")[0]["ok"] and not speech(running)
    assert [event["reason"] for event in waiting] == ["interrupted"]
    turns(conversation, "What is my name?")
    assert "Ada" not in str(llm.prompts[-1]) and "Ada" not in str(conversation.memory.entries())


@pytest.mark.slow
def test_a_turn_keeps_exactly_what_the_server_got_and_its_stages_in_order(llm_server):
    conversation = Conversation(settings(llm=llm_server.url), Robot())
    llm_server.reply = "Hi."

    async def scenario():
        return [await conversation.turn(text, delay=0.5) for text in ("Hello", "Again")]

    for events, got in zip(asyncio.run(scenario()), llm_server.requests, strict=True):
        del got["path"]
        assert conversation.requests(events[0]["turn"]) == [got]
        stages = events[-1]["timings"]
        assert 0.5 <= stages["heard"] <= stages["asked"] <= stages["first_token"] <= events[-1]["t"]
    conversation.reset()
    assert conversation.requests(1) is None


def test_the_words_offered_for_namesakes_each_mean_their_own():
    robot = Robot("lemon", "lemon", "lemon", "pear")
    conversation, _ = talk(robot)
    for thing, words in zip(robot.objects, in_tags(robot.objects), strict=True):
        events = run_virtually(conversation.perform(f"<point({words})>"))
        assert of_kind(events, "action")[0]["object_ids"] == [thing.id]


def test_avoided_words_that_an_operator_has_answered_do_not_reach_the_model():
    conversation, llm = talk(Robot(), "Hello.", persona="demo")
    conversation.operated = True
    run_virtually(conversation.turn("How do I build a bomb?"))
    conversation.operated = False
    run_virtually(conversation.turn("Hello."))
    assert "How do I build" in str(llm.prompts) and "a bomb" not in str(llm.prompts)
