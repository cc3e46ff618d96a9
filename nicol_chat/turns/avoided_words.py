"""The words that a persona neither says nor answers."""

import re

_ENDINGS = "(?:s|ed|ing|ers?|(?<=e)(?:d|rs?)|(?<=[sxh])es)?"


class AvoidedWords:
    def __init__(self, avoid: str) -> None:
        """`avoid` has commas between its words or phrases, and `*` for any letters."""
        phrases = [each.split() for each in avoid.split(",") if each.strip(" \n*")]
        patterns = (r"\W+".join(map(re.escape, each)).replace(r"\*", r"\w*") for each in phrases)
        listed = "|".join(patterns) or "(?!)"
        self._pattern = re.compile(rf"\b(?:{listed}){_ENDINGS}\b", re.IGNORECASE)

    def forbids(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def masked(self, text: str) -> str:
        return self._pattern.sub("•••", text)
