"""Interruptions, stops and overlap, on a virtual clock."""

import asyncio

import pytest
from fakes import Robot, of_kind, play, run_virtually, speech, talk, turns
from turn_rig import converse

from nicol_chat.llm.port import ContextError, LlmError
from nicol_chat.turns.activity import ActivityTracker
from nicol_chat.turns.spoken import SpokenTurns
from nicol_core.hearing import Heard, Kind, only_says_stop, says_stop
from nicol_perception.objects.schedule import LookSchedule


def remembered(llm, count):
    return [message.content for message in llm.prompts[-1][-1 - count : -1]]


def test_the_first_clause_is_spoken_while_the_rest_is_written_and_reported_with_it():
    robot = Robot()
    conversation, _ = talk(robot, ["Well,", 3, " it is 1,000 m. Far, far away."])
    events = turns(conversation, "How far?")
    assert robot.spoken == [(0, "Well,"), (3, "it is 1,000 m."), (4, "Far, far away.")]
    assert [e["text"] for e in of_kind(events, "say")] == ["Well, it is 1,000 m.", "Far, far away."]
    assert list(robot.prepared) == [text for _, text in robot.spoken]


@pytest.mark.parametrize(("overlap", "seconds"), [(True, 6), (False, 7)])
def test_the_arm_starts_with_the_sentence_before_it_but_not_with_the_one_after(overlap, seconds):
    robot = Robot("lemon")
    conversation, _ = talk(robot, "What a fine choice. <give(lemon)> Here.", overlap=overlap)
    events = turns(conversation, "Give me the lemon")
    assert [event["event"] for event in events] == ["heard", "say", "action", "say", "done"]
    assert robot.spoken[-1] == (seconds - 1, "Here.") and events[-1]["t"] == seconds


@pytest.mark.parametrize(
    ("plan", "announced"),
    [
        ("give(lemon)", ["The lemon, sure."]),
        ("give(lemon); give(pear)", ["The lemon and the pear, sure."]),
        ("give(hammer)", []),
        ("give(hammer); give(lemon)", []),
        ("after(60, seconds); give(lemon)", []),
        ("talk", []),
    ],
)
def test_only_what_will_be_acted_on_is_announced(plan, announced):
    robot = Robot("lemon", "pear")
    turns(talk(robot, "Well.", plans=[plan], hints=False)[0], "Well?")
    assert [said for _, said in robot.spoken if "sure" in said] == announced


@pytest.mark.parametrize(("overlap", "second"), [(True, 8), (False, 9)])
def test_a_planned_action_does_not_wait_for_the_model_that_speaks(overlap, second):
    robot, plans = Robot("lemon"), ["give(lemon)", "talk"]
    replies = [3, "Enj", "oy."], "Hello."
    conversation, llm = talk(robot, *replies, plans=plans, hints=False, overlap=overlap)
    events = turns(conversation, "Give me the lemon")
    assert robot.spoken == [(0, "The lemon, sure."), (second, "Enjoy.")]
    assert robot.calls == ["<give(lemon)>"] and events[-1]["reason"] == "finished"
    turns(conversation, "Hi")
    assert remembered(llm, 1) == ["Enjoy."]  # It would imitate the announcement.


def test_a_false_claim_after_a_spoken_clause_stays_unspoken():
    robot = Robot("lemon")
    conversation, _ = talk(robot, ["Sure,", 1, " here is the lemon,", 1, " enjoy."], retries=0)
    events = turns(conversation, "Give me the lemon")
    assert [text for _, text in robot.spoken] == ["Sure,", "I have not done that."]
    assert of_kind(events, "rejected")[0]["text"] == "here is the lemon, enjoy."


def test_a_first_sentence_is_spoken_at_its_stop_and_only_once():
    robot = Robot()
    events = turns(talk(robot, ["Ask Dr", ".", 1, " Who", ".", 2, "", ".. Now."])[0], "Whom?")
    assert robot.spoken == [(1, "Ask Dr. Who."), (3, "Now.")]
    assert speech(events) == "Ask Dr. Who... Now."


def test_a_stream_that_breaks_after_a_clause_reports_that_clause():
    events = turns(talk(Robot(), ["Well,", 0.1, LlmError("It broke.")])[0], "Hi")
    assert speech(events).startswith("Well, Sorry") and events[-1]["reason"] == "failed"


def test_speaking_over_the_robot_drops_the_rest_and_history_holds_what_was_heard():
    robot = Robot("lemon")
    reply = "One. Two is a number. Three. Four. <give(lemon)> Five."
    conversation, llm = talk(robot, reply, "Ten.")
    first, second = converse(conversation, "Count", 1.7, "What time is it?")
    assert [(e["text"], "cut" in e) for e in of_kind(first, "say")] == [
        ("One.", False),
        ("Two is", True),
    ]
    assert (first[-1]["reason"], first[-1]["t"]) == ("interrupted", 1.7)
    assert remembered(llm, 1) == ["One. Two is"] and not robot.calls and speech(second) == "Ten."


@pytest.mark.parametrize(
    ("words", "ok", "seconds", "reason"),
    [
        ("Thank you.", True, 5, "interrupted"),
        ("Don't take it.", False, 0.7, "interrupted"),
        ("That's the wrong one.", False, 0.7, "interrupted"),
        ("Actually, I don't want it.", False, 0.7, "interrupted"),
        ("No, the other one.", False, 0.7, "interrupted"),
        ("Stop, I said.", False, 0.7, "stopped"),
    ],
)
def test_a_running_action_goes_on_unless_the_user_objects(words, ok, seconds, reason):
    robot = Robot("lemon", "pear")
    reply = "What a fine choice. <give(lemon)> Here. <give(pear)>"
    conversation, _ = talk(robot, reply, *["Okay."] * 3)
    first, _ = converse(conversation, "Give me the lemon and the pear", 0.7, words)
    assert [(e["ok"], e["t"]) for e in of_kind(first, "action")] == [(ok, seconds)]
    assert [(e["text"], e["t"]) for e in of_kind(first, "say")] == [("What a", 0.7)]
    assert first[-1]["reason"] == reason and robot.calls == ["<give(lemon)>"]


@pytest.mark.parametrize("when", [0.5, 2.5])
def test_a_cough_leaves_a_pending_or_playing_reply_alone(when):
    conversation, _ = talk(Robot(), [2, "One. Two."])
    (events,) = converse(conversation, "Count", when, Heard(Kind.VOICE), 0.4, Heard(Kind.NOISE))
    assert speech(events) == "One. Two." and events[-1]["reason"] == "finished"


def test_a_sentence_that_goes_on_after_its_turn_has_begun_is_one_turn_in_history():
    conversation, llm = talk(Robot(), [2, "Never."], "Yes.", "Bye.")
    first, second, _ = converse(conversation, "Tell me a story.", 1, "With a fox.", 9, "Thanks.")
    assert (
        first[-1]["reason"] == "interrupted" and second[0]["text"] == "Tell me a story with a fox."
    )
    assert str(llm.prompts[-1]).count("Tell me a story") == 1


@pytest.mark.parametrize("when", [1, 3])
def test_words_that_turn_out_to_be_noise_lose_no_pending_request(when):
    conversation, _ = talk(Robot(), [4, "Never."], "Hello.")
    noise = Heard(Kind.VOICE), Heard(Kind.PARTIAL, "Cat."), 0.3, Heard(Kind.NOISE)
    assert speech(converse(conversation, "Hi.", when, *noise)[-1]) == "Hello."


@pytest.mark.parametrize(("pause", "words"), [(3, "Who are you?"), (1, "Stop!"), (1, "No, wait.")])
def test_a_request_that_was_overruled_does_not_come_back(pause, words):
    robot = Robot("lemon")
    conversation, llm = talk(robot, [4, "<give(lemon)>"], "Okay.")
    _, second = converse(conversation, "Give me the lemon.", pause, words)
    assert second[0]["text"] == words and not robot.calls
    assert words == "Stop!" or "Give me the lemon." in llm.prompts[-1][-3].content


def test_an_objection_also_drops_the_requests_that_wait():
    robot = Robot("lemon", "pear")
    conversation, _ = talk(robot, "<give(lemon)>", "Okay.")
    converse(conversation, "Give me the lemon.", 2, "Give me the pear.", 2, "Uh, no. Leave it.")
    assert robot.calls == ["<give(lemon)>"]


def test_the_stop_button_voids_a_request_that_is_still_being_spoken_but_not_the_next():
    conversation, _ = talk(Robot("lemon"), "Hello.")
    begun = Heard(Kind.VOICE), Heard(Kind.PARTIAL, "Give me")
    script = *begun, SpokenTurns.forget, Heard(Kind.FINAL, "Give me the lemon."), 1, "Hi."
    assert [events[0]["text"] for events in converse(conversation, *script)] == ["Hi."]


@pytest.mark.parametrize(("words", "ok"), [("Thank you.", True), ("No, the other one.", False)])
def test_words_over_a_planned_action_drop_the_other_steps(words, ok):
    robot, plans = Robot("lemon", "pear"), ["give(lemon); give(pear)", "talk"]
    conversation, llm = talk(robot, "Okay.", plans=plans, hints=False)
    first, _ = converse(conversation, "Give me the lemon and the pear", 2, words)
    assert [action["ok"] for action in of_kind(first, "action")] == [ok]
    assert first[-1]["reason"] == "interrupted" and robot.calls == ["<give(lemon)>"]
    assert ("Done: give(lemon)." in remembered(llm, 2)[0]) == ok


def test_an_action_that_the_user_has_talked_over_can_be_referred_to():
    robot, plans = Robot("lemon", "pear"), ["point(lemon)", "give(thing [same])"]
    conversation, _ = talk(robot, "Okay.", plans=plans, hints=False)
    converse(conversation, "Point at the lemon", 2, "Pass it over")
    assert robot.calls == ["<point(lemon)>", "<give(lemon)>"]


def test_a_turn_that_is_taken_back_leaves_the_planner_the_robots_question():
    robot, plans = Robot("red cup", "blue cup"), ["give(cup)", "talk", "give(blue cup)"]
    conversation, llm = talk(robot, [2, "Never."], "Enjoy.", plans=plans, hints=False)
    converse(conversation, "Give me the cup.", 5, "I think.", 1, "The second.")
    assert llm.planning[-1][:-1] == llm.planning[-2][:-1]
    assert "Do you mean the red cup or the blue cup?" in llm.planning[-1][-1].content


@pytest.mark.parametrize("overlap", [True, False])
def test_a_stop_silences_the_hello_that_code_says(overlap):
    conversation, _ = talk(Robot(), "Well.", plans=[], overlap=overlap)
    events, *_ = play((0, conversation.greet), (0.2, conversation.stop), (9, lambda: None))
    assert [event["event"] for event in events if event["event"] != "action"] == ["done"]


def test_an_overflow_after_an_action_repeats_nothing_and_makes_room():
    robot, overflow = Robot("lemon"), ["<give(lemon)> ", ContextError("Too long.")]
    conversation, llm = talk(robot, *["Yes."] * 9, overflow, "Fine.")
    events = turns(conversation, *(f"Sentence number {n}." for n in range(9)), "Give me the lemon")
    assert robot.calls == ["<give(lemon)>"] and events[-1]["reason"] == "finished"
    turns(conversation, "Hi")
    assert len(llm.prompts[-1]) < len(llm.prompts[-2]) and "On the table" in llm.asked[-1]


@pytest.mark.parametrize("recorded", [False, True])
def test_a_typed_or_recorded_stop_waits_neither_in_line_nor_for_the_model(recorded):
    conversation, llm = talk(Robot("lemon"), "<give(lemon)> Here.")

    async def recording():
        return "Stop!"

    async def scenario():
        first = asyncio.create_task(conversation.turn("Give me the lemon"))
        await asyncio.sleep(2)
        return await asyncio.gather(first, conversation.turn(recording if recorded else "Stop!"))

    first, second = run_virtually(scenario())
    assert (first[-1]["reason"], first[-1]["t"]) == ("stopped", 2) and len(llm.prompts) == 1
    assert [event["event"] for event in second] == ["heard", "done"]


@pytest.mark.parametrize(
    ("text", "stops", "nothing_else"),
    [
        ("STOP", True, True),
        ("Nicol, please stop moving!", True, True),
        ("Could you stop that?", True, True),
        ("That is wrong, stop. Give me the pear.", True, False),
        ("I want you to stop.", True, True),
        ("Oh my god stop-stop", True, False),
        ("And so on. " * 40 + "Stop!", True, False),
        ("Can you freeze it?", False, False),
        ("Where is the bus stop?", False, False),
        ("Stop signs are red.", False, False),
        ("Give me the stopwatch.", False, False),
        ("Okay.", False, False),
    ],
)
def test_an_order_to_stop_is_known_by_its_form(text, stops, nothing_else):
    assert (says_stop(text), only_says_stop(text)) == (stops, nothing_else)


def test_the_prompt_is_read_while_the_user_still_speaks():
    conversation, llm = talk(Robot("lemon"), "Paris.", warm_up=True)
    text = "I wonder what the capital of France is."
    converse(
        conversation, Heard(Kind.VOICE), Heard(Kind.PARTIAL, "I wonder what the cap."), 1, text
    )
    assert llm.read[0][-1].content == "[On the table now: lemon.] I wonder what the"
    assert llm.prompts[0][:-1] == llm.read[0][:-1] and len(llm.prompts) == 1


def test_the_planners_prompt_is_read_while_the_user_still_speaks():
    conversation, llm = talk(Robot("lemon"), "Paris.", plans=["talk"], hints=False, warm_up=True)
    begun = Heard(Kind.VOICE), Heard(Kind.PARTIAL, "I wonder what the cap.")
    converse(conversation, *begun, 1, "I wonder what the capital of France is.")
    (*known, last), (planned,) = llm.read[0], llm.planning
    assert last.content.endswith("I wonder what the")
    assert planned[:-1] == known and planned[-1].content.startswith(last.content)


def test_the_activity_follows_a_turn_and_sight_gives_way_but_not_for_ever():
    shown, looks, clock = [], [], [0.0]
    manners = LookSchedule(lambda: clock[0])

    def show(activity):
        manners.follow(activity)
        clock[0] += 1
        shown.append(activity)
        looks.append(manners.may_look())

    activity = ActivityTracker(show)
    activity.hear_voice(True)
    activity.follow({"event": "heard", "turn": 1, "text": "Give me the lemon"})
    activity.hear_voice(False)
    activity.speak()
    with activity.acting():
        activity.speak()
    activity.follow({"event": "done", "turn": 1})
    assert shown == ["idle", "listening", "thinking", "speaking", "acting", "idle"]
    assert looks == [True, False, False, False, True, True]
    activity.hear_voice(True)
    for _ in range(20):  # People talk, with gaps too short for a look.
        manners.follow("idle")
        activity.hear_voice(True)
        manners.follow("listening")
        clock[0] += 3
        looks.append(manners.may_look())
    assert looks[-20:].count(True) == 2
