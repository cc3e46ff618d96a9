import functools
import random
from itertools import pairwise

import pytest
from fakes import ScriptedLlm, cases, of_kind, run_virtually, settings, table

from nicol_app.start.llm import offered_skills
from nicol_app.start.text_chat import ImaginedRobot
from nicol_chat.reply.parser import Rejected, ReplyParser, Say, Tag, Thought
from nicol_chat.turns.conversation import Conversation
from nicol_chat.understanding.encoder import encoder

SETTINGS = settings()
SKILLS = offered_skills()


def parse(chunks):
    parser = ReplyParser(["express", "look", "point", "give"])
    return [step for chunk in chunks for step in parser.feed(chunk)] + parser.finish()


def chunkings(text, rng, count):
    yield [text]
    yield list(text)
    for _ in range(count):
        cuts = [0, *sorted(rng.choices(range(len(text) + 1), k=rng.randint(1, 6))), len(text)]
        yield [text[start:end] for start, end in pairwise(cuts)]


@pytest.mark.slow
@pytest.mark.parametrize("case", cases("replies.jsonl"), ids=lambda case: case["id"])
def test_reply_case_holds_under_any_chunking(case, monkeypatch):
    # Each chunking has the same sentences read again.
    monkeypatch.setattr(encoder(), "read", functools.cache(encoder().read))
    reply = case["reply"]
    halves = [[reply[:cut], reply[cut:]] for cut in range(len(reply))]
    for chunks in [*halves, *chunkings(reply, random.Random(0), 30)]:
        robot = ImaginedRobot(table("banana", "lemon", "red bowl"), SKILLS)
        conversation = Conversation(SETTINGS, robot, llm=ScriptedLlm(chunks))
        events = run_virtually(conversation.turn(case["user"]))
        spoken = " ".join(event["text"] for event in of_kind(events, "say"))
        actions = [f"{e['name']}({', '.join(e['args'])})" for e in of_kind(events, "action")]
        assert (spoken, actions) == (case["spoken"], case["actions"]), chunks
        assert events[-1]["reason"] == "finished"


@pytest.mark.slow
def test_chunking_never_changes_the_steps():
    rng = random.Random(1)
    pieces = [
        *'<>()*.!?\n -_:"3[]`',
        *["give", "<give(lemon)>", "<think>", "</think>", "**", "Dr", "word", "nods", "🍌", "\r\n"],
    ]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 20)))
        for chunks in chunkings(text, rng, 2):
            assert parse(chunks) == parse([text]), chunks


@pytest.mark.parametrize(
    ("reply", "sentences"),
    [
        ("It is 3.5 cm. Dr. Lee knows! Really?", ["It is 3.5 cm.", "Dr. Lee knows!", "Really?"]),
        ("So do I. You too.", ["So do I.", "You too."]),
        ("A *very* **ripe** `pear` 👍🏽.", ["A very ripe pear."]),
        ("**Yes.** It is.", ["Yes.", "It is."]),
        ("3 < 5, and (3 + 4) * 2 is 14.", ["3 < 5, and (3 + 4) * 2 is 14."]),
        ("3*4 is 12, and 2*5 is 10.", ["3*4 is 12, and 2*5 is 10."]),
        ("Oh no :( That is sad.", ["Oh no :( That is sad."]),
        ("# Fruit\r\n* a pear\r\n1. a lemon", ["Fruit", "a pear", "1. a lemon"]),
        (
            "That is *amazing*! I love *bananas* a lot.",
            ["That is amazing!", "I love bananas a lot."],
        ),
        ("*Hamlet* is a play.", ["Hamlet is a play."]),
        ("(2+3)*4 at 5 p.m. in the U.S. is 20.", ["(2+3)*4 at 5 p.m. in the U.S. is 20."]),
        ("Good point(s) there.", ["Good point(s) there."]),
        ("I see [pear, lemon].", ["I see pear, lemon."]),
        ("你好。再见。", ["你好。", "再见。"]),
        ("🎉", []),
    ],
)
def test_speech_is_cut_into_clean_sentences(reply, sentences):
    assert parse(reply) == [Say(sentence) for sentence in sentences]


def test_steps_keep_their_order():
    assert parse("Sure. (I like it.) <point(banana)> *smiles* Here.") == [
        Say("Sure."),
        Thought("I like it."),
        Tag("<point(banana)>", "point", "banana"),
        Thought("smiles"),
        Say("Here."),
    ]


@pytest.mark.parametrize(
    "tag",
    [
        "<pass>",
        "give(lemon)",
        "give<lemon>",
        "<give(lemon)",
        "<give lemon>",
        "<**give**(lemon)>",
        "`<give(pear)>`",
        "(<give(pear)>)",
    ],
)
def test_a_malformed_tag_is_rejected_and_the_speech_goes_on(tag):
    steps = [step for step in parse(f"One. {tag} Two.") if not isinstance(step, Thought)]
    assert [type(step) for step in steps] == [Say, Rejected, Say]


def test_a_sentence_comes_out_before_the_reply_is_over():
    assert ReplyParser([]).feed("Hello. How") == [Say("Hello.")]


def test_endless_sentences_are_cut_and_nothing_is_lost():
    steps = parse(["word " * 500])
    assert max(len(step.text) for step in steps) < 320
    assert " ".join(step.text for step in steps) == ("word " * 500).strip()


@pytest.mark.parametrize("aside", ["[the table]", "(the table\ud83d)", "*the table*"])
def test_an_aside_before_a_sentence_is_a_thought(aside):
    assert parse(f"{aside} Hello.") == [Thought("the table"), Say("Hello.")]


def test_a_gesture_in_mid_sentence_is_not_spoken():
    assert parse("Hello *waves* there.") == [Thought("waves"), Say("Hello there.")]
