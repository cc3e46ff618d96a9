"""Who the robot is in each conversation, and what it knows of the place."""

import pickle

import pytest
from fakes import Robot, settings, speech, talk, turns

from nicol_chat.persona import load_persona, offered_personas
from nicol_chat.turns.session import new_session
from nicol_core.errors import NicolError
from nicol_core.paths import config_dir


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (path := tmp_path / f"{name}.yaml").write_text(text, encoding="utf-8")
        return str(path)

    return write


def test_a_persona_with_only_an_identity_has_nothing_of_ours(write):
    conversation, llm = talk(Robot(), "Hi.", persona=write("pia", "identity: You are Pia."))
    turns(conversation, "Who are you?")
    assert "Pia" in llm.prompts[0][0].content and "NICOL" not in str(llm.prompts[0])
    assert conversation.session.persona.name == ""


def test_nor_has_a_copy_of_ours_with_another_identity(write):
    text = (config_dir() / "personas/default.yaml").read_text()
    old = text[text.index("identity: >-") : text.index("# Facts about")]
    persona = load_persona(write("copy", text.replace(old, "identity: You are Unit 7.\n")))
    assert "NICOL" not in str(persona)


def test_one_that_keeps_our_identity_keeps_our_name(write):
    persona = load_persona(write("polite", "rules: Be polite."))
    assert persona.name == "NICOL" and persona.examples == load_persona("default").examples


def test_the_avatars_persona_inherits_no_arms(write):
    persona = load_persona(write("ada", "identity: You are Ada."), avatar=True)
    assert "TakeObject" in str(persona) and "<give" not in str(persona)


@pytest.mark.parametrize(
    "venue",
    ["|\n  The lift is left.\n  Wi-Fi: guest", "\n  - The lift is left.\n  - Wi-Fi: guest"],
)
def test_the_venue_is_read_as_people_write_it(write, venue):
    assert load_persona(write("a", f"venue: {venue}")).venue == (
        "The lift is left.",
        "Wi-Fi: guest",
    )


@pytest.mark.parametrize(("venue", "cause"), [("[Closes: 17:30]", "quotes"), ("x" * 3001, "3,000")])
def test_a_venue_that_would_be_misread_is_refused(write, venue, cause):
    with pytest.raises(NicolError, match=cause):
        load_persona(write("a", f"venue: {venue}"))


@pytest.mark.parametrize("plan", ["where(lift)", "count(lift)", "unknown", "recall(lift)"])
@pytest.mark.parametrize("covered", ["yes", "no"])
def test_what_the_table_cannot_answer_is_answered_from_the_venue_alone(write, plan, covered):
    def aside(asked):
        if asked.endswith("Any lift?"):  # The speaker is to pick a fact.
            return "The lift is by the stairs."
        return covered if asked.startswith("News: The lift is by the stairs.") else "no"

    persona = write("guide", "venue: We open at ten. The lift is by the stairs.")
    conversation, llm = talk(
        Robot("lemon"), "There is a lift.", plans=[plan], asides=aside, persona=persona
    )
    assert speech(turns(conversation, "Any lift?")) == "There is a lift."
    assert "by the stairs" in llm.prompts[0][0].content
    assert ("I don't know" in llm.grammars[0]) == (covered == "no")


def test_a_new_conversation_changes_the_persona_until_the_next_and_outlasts_a_restart(write):
    first = write("pia", "identity: You are Pia.")
    write("unit7", "identity: You are Unit 7.")
    write("scene", "objects: []")
    assert offered_personas(first).keys() >= {"pia", "unit7", "default"}
    assert "scene" not in offered_personas(first)
    conversation, _ = talk(Robot(), persona=first)
    conversation.reset(new_session(settings(persona=first), "P2", "terse", "unit7"))
    restarted, llm = talk(Robot(), "Yes.", "Yes.", persona=first)
    restarted.resume(pickle.loads(pickle.dumps(conversation.state())), 0)
    turns(restarted, "Hello")
    assert restarted.session.participant == "P2" and "Pia" not in str(llm.prompts[0])
    restarted.reset()
    turns(restarted, "Hello")
    assert restarted.session.participant == "" and "Unit 7" not in str(llm.prompts[1])
