from typing import Literal

import pytest

from nicol_chat.agent.prompt import opening
from nicol_chat.persona import load_persona
from nicol_core.scene import TableObject
from nicol_core.skills import Parameter, skill


def test_one_declaration_gives_the_parameters_and_the_prompt():
    @skill(example="<tap(cup, softly)>")
    async def tap(arm, target: TableObject | Literal["table"], how: str):
        """Tap on something."""

    assert tap.parameters == (Parameter("target", True, ("table",)), Parameter("how"))
    system = opening(load_persona("default"), [tap])[0].content
    assert "<tap(object|table, how)> Tap on something." in system.splitlines()


def test_a_parameter_of_another_type_is_refused():
    async def count(arm, times: int):
        """Count."""

    with pytest.raises(TypeError, match="Annotate times"):
        skill(example="<count(3)>")(count)
