"""Questions that are answered from a picture, and things that sight cannot name."""

import asyncio
import base64
from dataclasses import replace

import pytest
from fakes import CASES, Robot, ScriptedLlm, settings, talk, turns
from rig import Rig

from nicol_chat.pictures.skills import NO_PICTURE
from nicol_chat.pictures.smolvlm import SmolVlm
from nicol_chat.pictures.viewer import PictureReader, picture_server
from nicol_chat.scene.nameless import described
from nicol_chat.understanding.asides import Asides
from nicol_core.scene import DOUBTFUL, TableObject
from nicol_core.skills import HaltError

PURPLE = described(TableObject("7", "", (0.6, 0.1, 0.83), (0.05,) * 3, ("colour: purple",)))


def ask(question, aside=None, server=None, jpeg=b"JPEG", local=None):
    """The answer, and what pictures were asked for."""
    subjects = []

    async def picture_of(subject):
        subjects.append(subject)
        return jpeg

    asides = Asides(ScriptedLlm(asides=[aside]))
    local = local or (lambda: ScriptedLlm("Local."))
    viewer = PictureReader(Robot("red bowl", "book"), asides, picture_of, server, local)
    return asyncio.run(viewer.answer(question)), subjects


@pytest.mark.parametrize(
    ("question", "aside", "subject"),
    [
        ("Is there anything in the bowl?", None, "red-bowl-1"),
        ("What does the cover say?", "book", "book-1"),
        ("What am I wearing?", "user", "user"),
        ("Is the book in the bowl?", None, "table"),
        ("What does the cover say?", "Sorry?", "table"),
    ],
)
def test_the_picture_is_of_what_the_question_is_about(question, aside, subject):
    assert ask(question, aside) == ("Local.", [subject])


@pytest.mark.parametrize(
    ("question", "jpeg", "words"),
    [
        ("What is written on the bottle?", b"JPEG", NO_PICTURE),
        ("Is the book open?", b"", NO_PICTURE),
    ],
)
def test_without_a_picture_it_says_so_and_loads_no_model(question, jpeg, words):
    with pytest.raises(HaltError, match=words):
        ask(question, "none", jpeg=jpeg, local=pytest.fail)


def test_a_server_that_takes_pictures_answers_and_one_that_does_not_is_stood_in_for(llm_server):
    llm_server.reply = "It is open."
    server = settings(llm=llm_server.url)
    assert (
        ask("Is the book open?", server=picture_server(server), local=pytest.fail)[0]
        == "It is open."
    )
    picture, text = llm_server.requests[0]["messages"][0]["content"]
    assert picture["image_url"]["url"].endswith(base64.b64encode(b"JPEG").decode())
    assert text["text"].startswith("Is the book open?")
    llm_server.raw = [(400, "application/json", '{"error": "no images"}')]
    assert ask("Is the book open?", server=picture_server(server))[0] == "Local."
    llm_server.reply = "NO_IMAGE"
    assert ask("Is the book open?", server=picture_server(server))[0] == "Local."
    assert not picture_server(replace(server, model="qwen3-vl:235b-cloud"))


@pytest.mark.parametrize(
    ("host", "pictures", "sent"),
    [
        ("127.0.0.1", "auto", True),
        ("llm.invalid", "auto", False),
        ("llm.invalid", "server", True),
        ("localhost", "local", False),
    ],
)
def test_a_picture_leaves_the_machine_only_by_choice(host, pictures, sent):
    assert bool(picture_server(settings(llm=f"http://{host}/v1", pictures=pictures))) == sent


@pytest.mark.models
def test_the_local_model_tells_what_someone_wears():
    model = SmolVlm()
    try:
        jpeg = (CASES / "astronaut.jpg").read_bytes()
        answer, _ = ask("What am I wearing?", "user", jpeg=jpeg, local=model.open)
    finally:
        model.close()
    assert "suit" in answer.lower()


def test_a_question_on_a_label_is_planned_as_describe_and_its_answer_is_not_withheld():
    class Reader(Robot):
        async def act(self, call):
            return "There is a coin in it."

    plans = ["describe(What is in the mug?)"]
    conversation, llm = talk(robot := Reader("mug"), "There is a coin in the mug.", plans=plans)
    turns(conversation, "Is there anything inside the mug?")
    assert "Observation: There is a coin in it." in llm.asked[-1]
    assert robot.spoken[-1][1] == "There is a coin in the mug."


def said(things, plan, *texts, replies=("Here.",)):
    robot = Robot("lemon")
    robot.objects = [*robot.objects, *things]
    conversation, _ = talk(robot, *replies, plans=[plan] * len(texts), asides=lambda _: "no")
    turns(conversation, *texts)
    return " ".join(sentence for _, sentence in robot.spoken), robot.calls


def test_a_thing_without_a_name_is_counted_and_can_be_asked_for():
    words, _ = said([PURPLE], "count(thing)", "How many things are there?")
    assert words == "I count 2: the lemon and something small and purple that I don't know."
    assert said([PURPLE], "give(purple thing)", "Give me the purple thing.")[1] == [
        "<give(small purple thing)>"
    ]


def test_an_absent_thing_may_be_the_one_without_a_name_but_nothing_moves_unasked():
    words, calls = said([PURPLE], "give(stapler)", "Give me the stapler.")
    assert "no stapler on the table, but there is something small and purple" in words and not calls
    words, calls = said([PURPLE], "give(purple ball)", "Give me the purple ball.")
    assert words == "Do you mean the small purple thing?" and not calls


def test_a_doubtful_name_is_said_as_doubtful_once():
    egg = TableObject("8", "egg", (0.6, 0.3, 0.83), attributes=(DOUBTFUL,))
    assert "what may be an egg" in said([egg], "count(thing)", "How many things are there?")[0]
    replies = ["The egg is white.", "The egg is small."]
    words, _ = said([egg], "talk", "Tell me a joke.", "Tell me a story.", replies=replies)
    assert words == "The egg is white. I am not sure that it is an egg. The egg is small."


def test_an_arm_gives_a_thing_that_sight_has_no_name_for():
    rig = Rig(("stress ball", 0.5, 0.0))
    rig.objects = list
    rig.unnamed = lambda: [replace(thing, name="") for thing in rig.world.boxes()]
    rig.run(rig.arms.push(described(rig.unnamed()[0])))
    assert rig.world.boxes()[0].position[0] > 0.6
