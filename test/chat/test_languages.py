"""A conversation in another language, with a scripted translator."""

import pytest
from fakes import Robot, of_kind, speech, talk, turns

from nicol_actions.speech import voice
from nicol_app.start.llm import chosen_profile
from nicol_app.start.models import prepare_models
from nicol_core.errors import NicolError
from nicol_core.hearing import only_says_stop, says_stop
from nicol_core.models import DownloadError

TRANSLATIONS = {
    "Into English: Gib mir die Zitrone.": "Give me the lemon.",
    "Into English: Gib mir den Hammer.": "Give me the hammer.",
    "Into German: The lemon, sure.": "Die Zitrone, gern.",
    "Into German: Well, here it is.": "Bitte sehr.",
    "Into German: I see no hammer on the table.": "Ich sehe keinen Hammer.",
}


def german(robot, *replies, plans=()):
    return talk(robot, *replies, plans=plans, asides=TRANSLATIONS.get, language="de")


def test_it_plans_and_remembers_in_english_and_speaks_only_german():
    robot = Robot("lemon")
    conversation, llm = german(robot, ["Well,", 1, " here it is."])
    events = turns(conversation, "Gib mir die Zitrone.")
    assert robot.calls == ["<give(lemon)>"] and events[0]["text"] == "Gib mir die Zitrone."
    assert [text for _, text in robot.spoken] == ["Die Zitrone, gern.", "Bitte sehr."]
    assert of_kind(events, "say")[-1]["english"] == "Well, here it is."
    assert "Give me the lemon." in llm.asked[0] and "Zitrone" not in str(
        conversation.memory.entries()
    )


def test_what_code_has_worded_is_translated_too():
    conversation, _ = german(Robot("lemon"), plans=["give(hammer)"])
    assert speech(turns(conversation, "Gib mir den Hammer.")) == "Ich sehe keinen Hammer."


@pytest.mark.parametrize("words", ["Stopp!", "Halt!", "Bitte hör auf.", "Nein, halt", "Anhalten!"])
def test_german_orders_to_stop(words):
    assert only_says_stop(words)


def test_halt_as_a_filler_is_no_order():
    assert not says_stop("Das ist halt eine Birne.")


@pytest.mark.parametrize(
    ("served", "speech"),
    [(True, ("de_DE-thorsten-medium", "")), (False, ("", "de"))],
)
def test_one_setting_chooses_hearing_and_voice(monkeypatch, served, speech):
    def fetch(settings):
        if settings.voice and not served:
            raise DownloadError("It is not there.")

    monkeypatch.setattr(voice, "fetch_voice", fetch)
    prepare_models(profile := chosen_profile({"language": "de"}, avatar=False), ["speech"])
    assert (profile["asr"]["language"], profile["asr"]["translate"]) == ("de", False)
    assert (profile["speech"]["voice"], profile["speech"]["language"]) == speech


def test_an_unknown_language_is_refused_with_those_that_there_are():
    with pytest.raises(NicolError, match=r"no language 'Deutsch'.* de,"):
        chosen_profile({"language": "Deutsch"}, avatar=False)
