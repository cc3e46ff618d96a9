"""Entries as the model is told them."""

import re

from nicol_chat.language.words import AUXILIARIES, capitalised, word_class
from nicol_chat.memory.entry import Entry
from nicol_chat.memory.facts import name_in

_ADVERBS = r"(?: (?:\w+ly(?<! fly)|also|always|never|often|just|still|now|sometimes|once|even))*"
_THIRD = {"am": "is", "have": "has", "do": "does", "don't": "doesn't", "haven't": "hasn't"}
_SHORT = {"m": "is", "ve": "has", "d": "would", "ll": "will"}
_UNCHANGED = AUXILIARIES | word_class(
    "cannot ate became began bought broke brought built came chose drank drove fell felt flew "
    "forgot found gave got grew heard hid kept knew left lent lost made met paid put ran rode said "
    "sang sat saw sent slept sold spent spoke swam taught thought told took went won wore wrote"
)
_PRONOUNS = {
    "my|our|mine|ours": "the user's",
    "me|myself|us": "the user",
    "we": "the user and others",
    "your|yours": "my",
}


def retold(entry: Entry) -> str:
    """In the third person: given "My name is Jo" as a quotation, a small model says just that."""
    if entry.kind not in ("fact", "remark"):
        return entry.text
    if entry.about == "name" and (name := name_in(entry.text)):
        rest = entry.text[entry.text.rindex(name) :]
        text = "my name is " + re.sub(
            r"(?i)(?:,? (?:please|instead|(?:from )?now(?: on)?))+", "", rest
        )
    else:
        text = entry.text
    for pronouns, replacement in _PRONOUNS.items():
        text = re.sub(rf"\b(?!US\b)(?i:{pronouns})\b", replacement, text)
    text = re.sub(r"(?i)\bi'(m|ve|d|ll)\b|\bim\b", _expanded, text)
    text = re.sub(rf"(?i)\bi({_ADVERBS}) ([\w']+)", _conjugated, text)
    # Another's claim, such as "The door is open", is not what the robot knows.
    text = f"The user said: {text}" if entry.kind == "remark" else capitalised(text)
    return text if text.endswith((".", "!", "…")) else f"{text.rstrip(',;')}."


def _expanded(match: re.Match[str]) -> str:
    return f"the user {_SHORT[(match[1] or 'm').lower()]}"


def _conjugated(match: re.Match[str]) -> str:
    verb = match[2].lower()
    if verb in _THIRD:
        verb = _THIRD[verb]
    elif verb not in _UNCHANGED and not re.search(r"(?<!e)ed$|n't$", verb):
        verb = (
            re.sub(r"(?<=[^aeiou])y$", "ie", verb) + "e" * bool(re.search("[sxzho]$", verb)) + "s"
        )
    return f"the user{match[1]} {verb}"
