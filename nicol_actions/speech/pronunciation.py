"""Writes English numbers, sums, money and units out as a person would say them."""

import re

# WeText reads "$3.50" as "three point five dollars", and leaves the dash of a range unspoken.
_CENTS = re.compile(r"([$£€]\d[\d,]*)\.(\d[1-9]|[1-9]0)\b(?! [mb]illion)")
_RANGE = re.compile(r"(?<=\d)–(?=[$£€]?\d)")


class Pronunciation:
    def __init__(self) -> None:
        from wetext import Normalizer

        self._normaliser = Normalizer(lang="en", operator="tn")

    def __call__(self, text: str) -> str:
        if not any(map(str.isdigit, text)):
            return text
        return str(self._normaliser.normalize(_RANGE.sub(" to ", _CENTS.sub(r"\1 \2", text))))
