"""Writes GBNF, the grammar format of llama.cpp and vLLM."""

import itertools
import json
import re
from collections.abc import Iterable, Sequence

from nicol_core.skills import Parameter, Skill

WORDS = "words"  # the rule for speech and thoughts: anything but a tag or a line break

# Any text is let through, so that an absent object is named and refused, not swapped for another.
_TEXT = r"[^<>(),\n]+"
NUMBER = '"-"? [0-9]{1,6} ("." [0-9]{1,3})?'
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|\{[^}]*\}|[a-z]+|[()|?*+]')
_ASKING = ("Do you mean", "Did you mean", "Would you like", "Which one do you want,", "Is it")


def rooted(*options: str) -> str:
    return f"root ::= {' | '.join(options)}\n{WORDS} ::= " + r"[^<>\[\] \n] [^<>\[\]\n]*" + "\n"


def opened(opening: str, grammar: str) -> str:
    """One of our grammars, whose replies must now begin with `opening`."""
    root, _, rules = grammar.partition("\n")
    return f"root ::= {opening} ({root.removeprefix('root ::= ')})\n{rules}"


def forced(grammar: str) -> str:
    """The text with which every reply under one of our grammars begins."""
    root = grammar.partition("\n")[0].removeprefix("root ::= ")
    groups: list[list[str | None]] = [[]]  # in each, the parts so far; None is open to choice
    for token in _TOKEN.findall(root):
        if token == "(":
            groups.append([])
        elif token == ")":
            inner = groups.pop()
            groups[-1].append(None if None in inner else "".join(filter(None, inner)))
        elif token == "|":
            groups[-1].insert(0, None)
        elif token[0] in "?*+{":
            groups[-1][-1] = None
        else:
            groups[-1].append(json.loads(token) if token[0] == '"' else None)
    return "".join(filter(None, itertools.takewhile(lambda part: part is not None, groups[0])))


def either(options: Iterable[str]) -> str:
    return f"({' | '.join(options)})"


def literal(*texts: str) -> str:
    """Exactly one of the texts."""
    printable = ("".join(filter(str.isprintable, text)) for text in texts)
    return either(json.dumps(text, ensure_ascii=False) for text in printable)


def tag(skill: Skill, target: str = "") -> str:
    """`target` fixes the first argument that can be an object or any text."""
    subject = next(
        (p for p in skill.parameters if p.objects or not (skill.aimed or p.choices or p.number)),
        None,
    )

    def argument(parameter: Parameter) -> str:
        if parameter is subject and target:
            return literal(target)
        if parameter.number:
            return NUMBER
        closed = parameter.choices and (parameter is subject or not parameter.objects)
        return literal(*parameter.choices) if closed else _TEXT

    arguments = ' ", " '.join(map(argument, skill.parameters))
    return f'{literal(f"<{skill.name}(")} {arguments} ")>"'


def invented_tag(verb: str) -> str:
    return f'{literal(f"<{verb}(")} ({_TEXT})? ")>"'


def question(choices: str) -> str:
    """A question that offers the choices."""
    return rooted(f"{literal(*_ASKING)} {literal(f' {choices}?')}")


def yes_no_question(names: Sequence[str] = ()) -> str:
    """Whether it is one of the names, or else any question about "it"."""
    if names:
        return rooted(f'"Is it " {literal(*names)} "?"')
    return rooted('("Is it" | "Does it") (" " [a-z]+){1,10} "?"')
