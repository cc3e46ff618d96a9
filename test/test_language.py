"""What the rules read from an utterance, with no model or with a scripted judge."""

import asyncio
import random

import pytest
from fakes import ScriptedLlm
from nicol_chat.counting import count
from nicol_chat.discourse import Discourse
from nicol_chat.hints import hints
from nicol_chat.judge import Judge
from nicol_chat.language.referents import resolve
from nicol_chat.language.request import read_request
from nicol_chat.language.wishes import Exchange

from nicol_actions.catalogue import all_skills
from nicol_app.bodiless import in_a_row
from nicol_chat.scene.names import Labels, spoken
from nicol_core.scene import TableObject

SKILLS = all_skills()
# From the user's right to their left.
DESK = in_a_row(["pen", "key", "red cup", "blue cup", "phone", "soup can", "plum"])
FACTS = ["pen write", "plum fruit", "cup container", "can container", "hammer physical"]
FACTS += ["fruit physical", "container physical", "charger physical"]


def read(text, objects=DESK):
    judge, context = Judge(ScriptedLlm(facts=FACTS)), Discourse().context(objects)
    request = asyncio.run(read_request(text, context, SKILLS, Exchange(), judge))
    counted = asyncio.run(count(text, request, context, judge))
    return request, [counted.note] if counted else asyncio.run(hints(text, request, context))


def wishes(text):
    """`?` stands for a skill that is left to the model, and `|` for candidates."""
    found = []
    for wish in read(text)[0].wishes:
        names = ("," if wish.meaning.plural else "|").join(o.name for o in wish.meaning.objects)
        found.append(f"{wish.skill or '?'}({wish.place or names})")
    return " ".join(found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PASS THE SOUP", "give(soup can)"),
        ("I was wondering if you could show me the keys", "point(key)"),
        ("Um, let me have the pen, will you?", "?(pen)"),
        ("Would you mind sliding the key over to me?", "?(key)"),
        ("can you point towards the phone real quick", "point(phone)"),
        ("Take a good look at the key", "look(key)"),
        ("Use your left hand to point at the key", "point(key)"),
        ("Look at me", "look(user)"),
        ("Which is the key? Show me.", "point(key)"),
        ("My phone is ringing, hand it over", "give(phone)"),
        ("Wave goodbye", "wave()"),
        ("Give me the cup", "give(red cup|blue cup)"),
        ("Give me the cup, the red one", "give(red cup)"),
        ("Give me both cups", "give(red cup,blue cup)"),
        ("Point at the red and the blue cup", "point(red cup) point(blue cup)"),
        ("Give me the pen, my friend", "give(pen)"),
        ("Give me the pen. No wait, the key", "give(key)"),
        ("Give me the pen and tell me about the key", "give(pen)"),
        ("Three things: point to the pen, look at the key", "point(pen) look(key)"),
        ("Before pointing at the key, look at the phone", "look(phone) point(key)"),
        ("Hand me the pen after you've pointed to the key", "point(key) give(pen)"),
        ("Point at the key, and once you've done that, pass the pen", "point(key) give(pen)"),
        ("Give me the key, but first show me the pen", "point(pen) give(key)"),
        ("Don't point at the key, give it to me", "give(key)"),
        ("Give me the pen, quick", "give(pen)"),
        ("Pass the pen, thanks a lot", "give(pen)"),
        ("Can't you give me the pen?", "give(pen)"),
        ("Don't forget to give me the pen.", "give(pen)"),
        ("I asked you to give me the pen!", "give(pen)"),
        ("If you don't mind, give me the can of soup", "give(soup can)"),
        ("Give me the pen or the key", "give(pen|key)"),
        ("Give me the phone charger cable", "give()"),
        ("Where's my razor? Point it out", "point()"),
        ("One of these is a fruit. Point it out.", "point(plum)"),
        ("I can't reach the thing that is furthest to my left. Pass it", "give(plum)"),
        ("Hand me the leftmost thing, your left I mean", "give(pen)"),
        ("Pass me the pen and the key. Key first, though.", "give(key) give(pen)"),
        ("Point to where I'm sitting", "point(user)"),
        ("Hand me whatever is in the middle of the row", "give(blue cup)"),
        ("Give me the hammer", "give()"),
        ("Give me the green cup", "give()"),
        ("Give me the phone charger", "give()"),
        ("Give me something to write with", "give(pen)"),
        ("I have to write a note. Hand me the right tool", "give(pen)"),
        ("Which of these is a fruit? Point at it", "point(plum)"),
        ("Give me the container", "give(red cup|blue cup|soup can)"),
        ("Give me the cup on the left", "give(blue cup)"),
        ("Give me the cup on your left", "give(red cup)"),
        ("From where you are, which is the rightmost? Point to it", "point(plum)"),
        ("Point at the second object from the right", "point(key)"),
        ("Point at the one in the middle", "point(blue cup)"),
        ("Point at the thing between the pen and the red cup", "point(key)"),
        ("Point at what is to the left of the phone", "point(soup can)"),
        ("Point at the closest thing to the pen", "point(key)"),
        ("Point at the thing right next to the fruit", "point(soup can)"),
    ],
)
def test_a_request_is_read(text, expected):
    assert wishes(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Never give me the phone",
        "I don't need the pen anymore",
        "Give me the pen, actually never mind",
        'He said, "Give me the pen."',
        "If I asked you to give me the pen, would you?",
        "When you point at the pen, which arm do you use?",
        "Can you point at things?",
        "Can you see the pen?",
        "Yesterday my neighbour handed me a key.",
        "Thanks for giving me the key",
        "Tell me about the plum",
        "Give me a fact about plums",
        "Give me a hint",
        "Never, ever give me the pen.",
        "Do not, under any circumstances, give me the pen.",
        "Give me the pen. Cancel that.",
        "Give me the pen, just kidding",
        'Say "give me the pen".',
        "Translate into German: give me the pen.",
        "Repeat after me: point at the pen.",
        "If I say yes, give me the pen.",
        "Give me the pen later, not now.",
        "Can I give you the pen?",
        "Let me show you the key.",
        "Would you give the plum to a child?",
        "Give me the colour of the plum",
        "Is that a fruit? And the key?",
        "Let's play a game",
        "Show me your happy face",
    ],
)
def test_other_talk_allows_no_move(text):
    assert wishes(text) == ""


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("How many things are there?", "The count is 7"),
        ("Count everything lying here", "The count is 7"),
        ("How many cups do you see?", "The count is 2: red cup and blue cup."),
        ("If I take away all containers, how many are left?", "make 4: pen, key, phone and plum."),
        ("Say I add two more things. How many would there be?", "would make 9"),
        ("What is furthest to my left?", "The plum is furthest to your left."),
        ("Where is the pen?", "The pen is right of the key."),
        ("Tell me the number of containers in front of you", "The count is 3"),
        ("How many tools are on the table?", "The count is 0"),
        ("How many legs has a cat?", ""),
        ("How many calories are there in a plum?", ""),
        ("How many arms do you have?", ""),
        ("Count to ten", ""),
        ("Where is Hamburg?", ""),
    ],
)
def test_code_counts_and_locates_for_the_model(text, hint):
    notes = " ".join(read(text)[1])
    assert hint in notes and bool(hint) == bool(notes)


def thing(identity, y, width=0.0, *attributes):
    return TableObject(identity, "box", (0.5, y, 0.8), (width,) * 3, attributes)


@pytest.mark.parametrize(
    ("objects", "ids"),
    [
        ([thing("a", 0, 0.05), thing("b", 0.3, 0.1)], ["b"]),
        ([thing("a", 0, 0, "size: large"), thing("b", 0.3, 0, "small")], ["a"]),
        ([thing("a", 0, 0.1), thing("b", 0.3, 0.105)], ["a", "b"]),
    ],
)
def test_the_big_one_is_told_by_size_or_attribute(objects, ids):
    meaning = asyncio.run(resolve("the big one", Discourse().context(objects)))
    assert [each.id for each in meaning.objects] == ids


def test_namesakes_keep_their_numbers_and_can_be_said_back():
    labels, boxes = Labels(), [thing(n, y) for n, y in enumerate((0.3, -0.3, 0.0))]
    assert list(labels(boxes).values()) == ["box 1", "box 2", "box 3"]
    assert list(labels(boxes[:0:-1]).values()) == ["box 3", "box 2"]
    assert spoken(boxes)[1] == "the box on your left"
    for box, words in zip(boxes, spoken(boxes), strict=True):
        said = words.replace("your", "my")
        assert asyncio.run(resolve(said, Discourse().context(boxes))).objects == (box,)


def test_no_jumble_of_words_crashes_the_rules():
    words = (
        "give me the a not one and , . ? of to left between my your it that cup red pen how many"
        " all big you pointed new if but before after which is where other from no 3 é 漢 can"
    )
    chance = random.Random(0)
    for _ in range(600):
        text = " ".join(chance.choices(words.split(), k=chance.randint(1, 12)))
        objects = DESK[: chance.randint(0, len(DESK))]
        for wish in read(text, objects)[0].wishes:
            assert set(wish.meaning.objects) <= set(objects)
