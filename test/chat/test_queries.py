"""The internal queries: before the reply in `paper`, and only in idle time in `default`."""

import asyncio

from fakes import Robot, run_virtually, speech, table, talk, turns

from nicol_chat.persona import load_persona

PAPER = load_persona("paper")


def test_the_papers_protocol():
    robot = Robot("lemon")
    internal = ["Say <give(lemon)>.", "Lemons are sour.", "Understood."]
    reply = ["Sure. (Odd.) ", 7, "<point(lemon)>"]
    conversation, llm = talk(
        robot, *internal, reply, "Two.", *internal[1:], "Three.", profile="paper"
    )
    conversation.add_status("The user waves.")
    events = turns(conversation, "Show me the lemon")
    assert (speech(events), events[1]["t"], robot.calls) == ("Sure.", 8, ["<point(lemon)>"])
    turns(conversation, "Again")
    robot.objects = table("lemon", "pear")
    turns(conversation, "And now?")
    assert llm.asked[:6] == [
        PAPER.priming,
        PAPER.facts.format(objects="lemon"),
        f"On the table now: lemon.\nThe user waves.\n{PAPER.acknowledge}",
        PAPER.wrapper.format(text="Show me the lemon"),
        PAPER.wrapper.format(text="Again"),
        PAPER.facts.format(objects="pear"),
    ]
    kept = [message.content for message in llm.prompts[-1] if message.role == "assistant"]
    assert kept[:4] == [*internal, "Sure. (Odd.) <point(lemon)>"] and not any(llm.grammars)


def test_a_new_conversation_reuses_only_answers_that_hold_nobodys_words():
    replies = ["Primed.", "Facts.", "Ok.", "Hello, Ada.", "Who?"]
    conversation, llm = talk(Robot("lemon"), *replies, profile="paper")
    turns(conversation, "I am Ada")
    conversation.reset()
    assert speech(turns(conversation, "Who am I?")) == "Who?"
    assert "Facts." in str(llm.prompts[-1]) and "Ada" not in str(llm.prompts[-1])


def test_idle_queries_never_delay_the_user():
    replies = [[60, "Too late."], "Hello.", "Lemons are sour.", "Yes."]
    conversation, llm = talk(Robot("lemon"), *replies, facts_query=True)

    async def scenario():
        turns = []
        for text in ("Hi", "Sour?"):
            conversation.rest()
            await asyncio.sleep(5)
            turns.append(await conversation.turn(text))
        return turns

    assert [(speech(turn), turn[-1]["t"]) for turn in run_virtually(scenario())] == [
        ("Hello.", 1),
        ("Yes.", 1),
    ]
    assert "Lemons are sour." in str(llm.prompts[-1]) and "Too late" not in str(llm.prompts[-1])


def test_a_change_is_read_ahead_once_and_begins_the_next_prompt():
    conversation, llm = talk(Robot("lemon"), "Hello.", warm_up=True)

    async def scenario():
        for _ in range(3):
            conversation.rest()
            await asyncio.sleep(5)
        await conversation.turn("Hi")

    run_virtually(scenario())
    assert [prompt[-1].content for prompt in llm.read] == ["[On the table now: lemon.]"]
    assert llm.asked == ["[On the table now: lemon.] Hi"]
