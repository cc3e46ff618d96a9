"""`nicol study export`: from logs to a table."""

import csv
import io
import shutil

import pytest
from fakes import CASES, Robot, ScriptedLlm, now, play, settings

from nicol_app.study.export import read_study, run_export
from nicol_app.study.journal import Journal
from nicol_chat.turns.conversation import Conversation
from nicol_core.errors import NicolError
from nicol_core.settings.conversation import LogSettings


def rows(folder):
    text = read_study(folder, print).csv().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture
def logged(tmp_path):
    """A conversation of the participant P1, which is logged into `tmp_path`."""
    journal = Journal(LogSettings(str(tmp_path), "", "", ""), pytest.fail, now)
    journal.label("a", "P1", "warm", "/lab/pia.yaml")
    llm = ScriptedLlm("Gladly. <give(lemon)>")
    return Conversation(settings(), Robot("lemon"), journal.event, llm, now)


def test_a_models_turn_is_a_row_with_its_labels(logged, tmp_path):
    play((0, lambda: logged.turn("Die Zitrone, bitte schön")))
    (row,) = rows(tmp_path)
    assert list(row.values())[2:12] == [
        *("P1", "warm", "pia", "1", "0.0", "model"),
        *("Die Zitrone, bitte schön", "Gladly.", "give(lemon)", "finished"),
    ]


def test_a_wizards_replies_are_joined_to_the_question_and_timed_from_it(logged, tmp_path):
    logged.operated = True
    play(
        (0, lambda: logged.perform("Welcome.")),
        (10, lambda: logged.turn("Hello?")),
        (20, lambda: logged.turn("The lemon, please")),
        (26, lambda: logged.perform("Sure. <give(lemmon)> Here.")),
        (30, lambda: logged.perform("<give(lemon)>")),
    )
    table = rows(tmp_path)
    assert [(r["answered_by"], r["user_text"], r["robot_text"], r["outcome"]) for r in table] == [
        ("wizard", "", "Welcome.", "finished"),
        ("nobody", "Hello?", "", "unanswered"),
        ("wizard", "The lemon, please", "Sure.", "finished"),
    ]
    assert table[2]["actions"] == "give(lemon)" and "lemmon" in table[2]["problems"]
    assert float(table[2]["done_s"]) == 15


@pytest.mark.parametrize("text", ["=1+1", "+49 40", "-5 is cold", "@SUM(A1)"])
def test_no_text_becomes_a_formula(logged, tmp_path, text):
    logged.operated = True
    play((0, lambda: logged.turn(text)))
    assert rows(tmp_path)[0]["user_text"] == f"'{text}"


def test_quotes_commas_and_line_breaks_stay_in_their_cell(logged, tmp_path):
    logged.operated = True
    play((0, lambda: logged.turn('a, "b"\n=c')))
    assert [row["user_text"] for row in rows(tmp_path)] == ['a, "b"\n=c']


def test_logs_of_version_1_export_and_a_broken_file_is_named(tmp_path, capfd):
    for name in ("log-version-1.jsonl", "log-version-1-chat.jsonl"):
        shutil.copy(CASES / name, tmp_path)
    (tmp_path / "notes.jsonl").write_text("{}")
    assert run_export(tmp_path) == 1
    out, err = capfd.readouterr()
    assert "notes.jsonl" in err and "log-version-1-chat.jsonl" in out
    assert {row["answered_by"] for row in rows(tmp_path)} == {"model", "wizard"}
    assert {row["persona"] for row in rows(tmp_path)} == {"default"}


def test_a_folder_without_logs_is_refused(tmp_path):
    with pytest.raises(NicolError, match="holds no log"):
        run_export(tmp_path)
