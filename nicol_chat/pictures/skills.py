"""The skill `describe`. Importing it needs neither ROS nor a model."""

from typing import Protocol

from nicol_core.skills import skill

NO_PICTURE = "I have no picture of that, so I don't know."


class Viewer(Protocol):
    async def answer(self, question: str) -> str: ...


@skill(example="<describe(What is written on the cup?)>")
async def describe(viewer: Viewer, question: str) -> str:
    """Answer a question from your camera's picture."""
    return await viewer.answer(question)
