"""How namesakes are told apart for a reader, and ids kept out of speech."""

import pytest

from nicol_chat.scene.names import argument_labels
from nicol_chat.scene.view import without_ids
from nicol_core.scene import TableObject
from nicol_core.skills import Call

RED = TableObject("red-cube", "cube", (0.5, 0.0, 0.8), attributes=("red",))
BLUE = TableObject("blue-cube", "cube", (0.5, 0.2, 0.8), attributes=("blue",))
TABLE = TableObject("table", "table", (0.5, 0.0, 0.4))
NUMBERED = TableObject(2, "cup", (0.6, 0.0, 0.8))


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("I took the red-cube.", "I took the red cube."),
        ("The cube (blue-cube) is on the table.", "The cube is on the table."),
        ("There are 2 cubes.", "There are 2 cubes."),
    ],
)
def test_an_id_is_not_spoken(written, spoken):
    assert without_ids(written, [RED, BLUE, TABLE, NUMBERED]) == spoken


def test_a_step_shows_which_of_two_cubes_it_means():
    call = Call("put", (RED, "on", TABLE))
    assert argument_labels(call, [RED, BLUE, TABLE]) == ["red cube", "on", "table"]
