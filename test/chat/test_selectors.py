"""Selectors: their syntax, the names in them, and the objects that they pick from a scene."""

import contextlib
import random
from dataclasses import replace

import pytest

from nicol_app.start.text_chat import in_a_row
from nicol_chat.scene.names import Labels, choice, in_tags, mentioned, spoken
from nicol_chat.scene.resolve import AbsentError, AmbiguousError, Referents
from nicol_chat.scene.selector import ANCHORED, Filter, Relation, Selector, parse_selector
from nicol_chat.scene.table import ROBOT, USER
from nicol_core.scene import TableObject

# From the user's right to their left.
DESK = in_a_row(["pen", "key", "red cup", "blue cup", "phone", "soup can", "plum"])


def thing(identity, x, y, name="box", width=0.0, attributes=()):
    """x grows towards the user, and y to the user's right."""
    return TableObject(identity, name, (x, y, 0.8), (width,) * 3, attributes)


def scene(objects=DESK, **keys):
    return Referents(Labels()(objects), USER, ROBOT, "on the table", **keys)


def ids(things):
    return [each.id for each in things]


@pytest.mark.parametrize(
    ("text", "selector"),
    [
        ("The Red_Cup", Selector("red cup")),
        ("cup [on my left]", Selector("cup", (Filter(Relation.USERS_LEFT),))),
        ("cup on my left", Selector("cup", (Filter(Relation.USERS_LEFT),))),
        ("cup [third from your right]", Selector("cup", (Filter(Relation.ROBOTS_RIGHT, rank=2),))),
        (
            "cup [between the pen and a key] [closest to me]",
            Selector(
                "cup",
                (Filter(Relation.BETWEEN, ("pen", "key")), Filter(Relation.NEAREST, ("user",))),
            ),
        ),
        ("ball", Selector("ball")),
        ("all purpose cleaner", Selector("all purpose cleaner")),
        ("cup [pretty]", None),
        ("cup [behind]", None),
        ("cup [biggest pen]", None),
        ("cup [on my left] []", None),
    ],
)
def test_a_selector_is_a_name_with_filters_from_a_closed_set(text, selector):
    assert parse_selector(text) == selector


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("keys", "key"),
        ("can", "soup can"),
        ("soupcan", "soup can"),
        ("red one", "red cup"),
        ("blue-cup-1", "blue cup"),
        ("cup [on my left]", "blue cup"),
        ("cup [on your left]", "red cup"),
        ("thing [on your right]", "plum"),
        ("object [second from my right]", "key"),
        ("thing [in the middle]", "blue cup"),
        ("thing [between pen and red cup]", "key"),
        ("thing [left of phone]", "soup can"),
        ("thing [right of phone]", "blue cup"),
        ("thing [nearest to pen]", "key"),
        ("thing [second nearest to pen]", "red cup"),
        ("thing [farthest from pen]", "plum"),
        ("thing [next to plum]", "soup can"),
        ("thing [next to phone] [on my left]", "soup can"),
        ("thing [in front of me]", "blue cup"),
    ],
)
def test_a_selector_picks_one_of_a_row(text, name):
    assert [each.name for each in scene().resolve(text)] == [name]


@pytest.mark.parametrize(
    ("wanted", "identity"),
    [
        ("nearest to me", "near"),
        ("nearest to you", "far"),
        ("farthest from you", "near"),
        ("behind bowl", "far"),
        ("in front of bowl", "near"),
        ("alone", "aside"),
    ],
)
def test_depth_is_seen_from_the_users_side(wanted, identity):
    boxes = [thing("near", 0.7, 0), thing("far", 0.5, 0), thing("aside", 0.6, 0.3)]
    table = scene([*boxes, thing("bowl", 0.6, 0, "bowl")])
    assert ids(table.resolve(f"box [{wanted}]")) == [identity]


@pytest.mark.parametrize(
    ("objects", "text", "found"),
    [
        ([thing("a", 0.5, 0, width=0.05), thing("b", 0.5, 0.3, width=0.1)], "box [biggest]", "b"),
        ([thing("a", 0.5, 0, width=0.05), thing("b", 0.5, 0.3, width=0.1)], "box [smallest]", "a"),
        ([thing("a", 0.5, 0, width=0.1), thing("b", 0.5, 0.3, width=0.105)], "box [biggest]", "ab"),
        ([thing("a", 0.5, 0, attributes=("size: large",)), thing("b", 0.5, 0.3)], "large one", "a"),
    ],
)
def test_size_is_measured_or_an_attribute_and_a_near_tie_decides_nothing(objects, text, found):
    assert ids(scene(objects).matches(text)) == list(found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hammer", "I see no hammer on the table."),
        ("green cup", "I see no green cup on the table."),
        ("cup [third from my left]", "I see no such cup on the table."),
        ("cup [next to hammer]", "I see no such cup on the table."),
        ("thing [left of plum]", "I see nothing like that on the table."),
        ("pen [pretty]", "I see nothing like that on the table."),
    ],
)
def test_nothing_stands_in_for_what_is_absent(text, message):
    with pytest.raises(AbsentError) as error:
        scene().resolve(text)
    assert str(error.value) == message


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("cup", "Do you mean the red cup or the blue cup?"),
        ("thing [next to key]", "Do you mean the pen or the red cup?"),
        ("soup", "Do you mean the soup can?"),
        ("phone charger", "Do you mean the phone?"),
        ("thing", "Do you mean the pen, the key, the red cup, the blue cup or another?"),
    ],
)
def test_several_objects_or_a_mere_resemblance_give_a_question(text, question):
    with pytest.raises(AmbiguousError) as error:
        scene().resolve(text)
    assert str(error.value) == question


def test_a_plural_needs_all_and_a_resemblance_needs_trust():
    assert scene().resolve("cups [all]") == DESK[2:4]
    assert scene().resolve("soup", trusting=True) == [DESK[5]]


def test_a_pointing_chooses_among_those_that_fit_but_overrules_no_name():
    table = scene(pointed=[DESK[3]])
    assert table.resolve("thing [pointed at]") == table.resolve("cup") == [DESK[3]]
    assert table.resolve("pen") == [DESK[0]]
    assert table.matches("pen [pointed at]") == scene(pointed=[]).matches("one [pointed at]") == []


def test_same_and_other_go_by_what_was_last_handled():
    table = scene(handled=["red-cup-1"])
    assert ids(table.resolve("thing [same]") + table.resolve("cup [other]")) == ids(DESK[2:4])


@pytest.mark.parametrize("name", ["ship on top of waves", 'the "best" \\ é', "tea (green)", "漢字"])
def test_an_odd_name_is_still_a_name(name):
    assert ids(scene([*DESK, thing("odd", 0.7, 0, name)]).resolve(name)) == ["odd"]


def test_a_name_is_mentioned_only_as_whole_words():
    assert mentioned("Open the soup can with my keys.", DESK) == [DESK[1], DESK[5]]


def test_namesakes_keep_their_numbers():
    labels, boxes = Labels(), [thing(n, 0.5, y) for n, y in enumerate((0.3, -0.3, 0.0))]
    assert list(labels(boxes).values()) == ["box 1", "box 2", "box 3"]
    assert list(labels(boxes[:0:-1]).values()) == ["box 3", "box 2"]
    assert spoken(boxes)[1] == "the box on your left"
    assert choice(boxes[::2], boxes) == "the box on your right or the box second from your left"


@pytest.mark.parametrize(
    "boxes",
    [
        [thing(f"b{n}", 0.5, y) for n, y in enumerate((0.3, -0.3, 0.0, 0.1))],
        [thing("near", 0.7, 0), thing("far", 0.4, 0.02)],
        [thing(c, 0.5, 0, attributes=(f"colour: {c}",)) for c in ("red", "orange")],
    ],
)
def test_namesakes_can_be_said_back(boxes):
    for box, words in zip(boxes, in_tags(boxes), strict=True):
        assert scene(boxes).resolve(words) == [box]


def test_no_jumble_of_filters_crashes_or_invents_an_object():
    chance, names = random.Random(0), ["thing", "cup", "pen", "hammer", "me", "you", "é 漢", ""]
    names += ["pen and key", "me and cup", "cup and you", "[", "s"]
    for _ in range(600):
        text = chance.choice(names)
        for relation in chance.choices(list(Relation), k=chance.randint(0, 3)):
            anchor = f" {chance.choice(names)}" if relation in ANCHORED else ""
            text += f" [{chance.choice(['', '', 'second '])}{relation.value}{anchor}]"
        objects = DESK[: chance.randint(0, len(DESK))]
        if chance.random() < 0.2:
            objects = [replace(each, position=DESK[0].position) for each in objects]
        with contextlib.suppress(AbsentError, AmbiguousError):
            found = scene(objects).resolve(text)
            assert found and set(found) <= set(objects), text
