"""Writes English numbers, sums, money and units out as a person would say them."""

import re

# What WeText would read wrongly or leave unspoken, and how it is given it instead.
_REWRITES = (
    (r"\$0\.0?(\d\d?)\b(?<=\.\d\d)", r"\1 cents"),
    (r"€0\.0?(\d\d?)\b(?<=\.\d\d)", r"\1 cents"),
    (r"£0\.0?(\d\d?)\b(?<=\.\d\d)", r"\1 pence"),
    (r"([$£€]\d[\d,]*)\.(\d[1-9]|[1-9]0)\b(?! [mb]illion)", r"\1 \2"),  # not "three point five"
    (r"(?<=\d)–(?=[$£€]?\d)", " to "),
    (r"(?<=\d) [/÷] (?=\d)", " divided by "),  # not a fraction
    (r"(?<![\d.,$£€])([$£€]?1,\d{3}|[$£€]1\d{3})\b(?!,\d)", r"one \1"),  # It drops the "one".
    (r"(?<=\d) m/s\b", " metres per second"),
    (r"(?<![\d.,])1 m\b(?![/²³])", "1 metre"),  # not minutes
    (r"(?<=\d) m\b(?![/²³])", " metres"),
    (r"(?<=\d)¢", " cents"),
    (r"(?<=\d)\^(?=\d)", " to the power of "),
    (r"\bNo\. (?=\d)", "number "),
    (r"(?<=\d) > (?=\d)", " is more than "),
    (r"(?<=\d) < (?=\d)", " is less than "),
    (r"\bvs\.", "versus"),
    (r"\bi\.e\.,?", "that is,"),
    (r"\bapprox\.", "approximately"),
    (r"\bProf\.", "Professor"),
)


class Pronunciation:
    def __init__(self) -> None:
        from wetext import Normalizer

        self._normaliser = Normalizer(lang="en", operator="tn")

    def __call__(self, text: str) -> str:
        """Other abbreviations without a number are left to eSpeak, which knows the common ones."""
        for pattern, replacement in _REWRITES:
            text = re.sub(pattern, replacement, text)
        if not any(map(str.isdigit, text)):
            return text
        try:
            return str(self._normaliser.normalize(text))
        except AssertionError:  # WeText's answer to a sign that it does not know
            return text
