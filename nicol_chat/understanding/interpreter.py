"""Translates at the edge of the conversation, so that plans and checks all work in English."""

from nicol_chat.understanding.asides import Asides
from nicol_core.languages import ENGLISH, find_language

_LONGEST = 400  # characters; a longer text's translation might be cut off before a "not"


class Interpreter:
    def __init__(self, asides: Asides, language: str) -> None:
        self.translates = language != ENGLISH
        self._asides, self._language = asides, find_language(language).name

    async def to_english(self, text: str) -> str:
        return await self._translate(text, "English")

    async def from_english(self, text: str) -> str:
        return await self._translate(text, self._language)

    async def _translate(self, text: str, into: str) -> str:
        if not self.translates or len(text) > _LONGEST:
            return text
        return await self._asides.translation(text, into) or text
