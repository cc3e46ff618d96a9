"""How sure the language model was of a plan, from the chances of its tokens."""

import re
from collections.abc import Sequence

from nicol_chat.llm.port import Token
from nicol_chat.scene.selector import ROBOT, USER
from nicol_chat.wording import words_of

_VIEWPOINTS = (USER, ROBOT)  # Taking one for the other picks the opposite object.
_WORDED = ("when", "note", "recall", "remind")  # steps whose argument is right in many wordings
_SPELLINGS = 5  # about how many a filter has, among which its chance is spread
_RIVAL_WEIGHT = 5  # so that another object with over a third of the chance is cause to ask


def sureness(tokens: Sequence[Token], scene: str, steps: Sequence[str], written: str = "") -> float:
    """The probability of a plan's weakest word.

    `scene` has the objects' names, with commas between them.

    `steps` are the names that the grammar allows, and `written` is what came before the tokens.
    """
    names = scene.partition(";")[0].split(",")  # What is held or contained may follow them.
    meanings = [words_of(name) for name in (*names, *_VIEWPOINTS)]
    unique = tuple(f"{name.strip()} [" for name in names)  # Namesakes have a count.
    chances = [1.0]
    for index, token in enumerate(tokens):
        # A token such as "(the" is part of the argument that it opens.
        begun = f"{written}(" if token.text.startswith("(") else written
        name, opened, arguments = begun.rpartition(";")[2].strip().partition("(")
        begins_step = written.rstrip().endswith(";") and token.text.strip()
        written += token.text
        if begins_step and token.rivals:
            chances.append(_among_steps(token, steps))
            continue
        if name in _WORDED and opened and ")" not in arguments:
            continue
        selector = re.split(r"[(,;] ?", written)[-1]
        filtering = selector.count("[") > selector.count("]")
        if words_of(token.text) and not (filtering and selector.startswith(unique)):
            ahead = "".join(each.text for each in tokens[index:]).lstrip("(")
            alike, others = _rivals(token, meanings, re.split(r"[,;()\[\]]", ahead)[0])
            chance = token.chance + alike
            chances.append(chance * (_SPELLINGS if filtering else 1))
            chances.append(chance / (chance + _RIVAL_WEIGHT * others) if others else 1.0)
    return min(chances)


def chance_of_more(tokens: Sequence[Token]) -> float:
    """The probability that the model would have written a further step, where it closed the last
    one.
    """
    closing = [token for token in tokens if ")" in token.text][-1:]
    return sum(p for token in closing for text, p in token.rivals.items() if ";" in text)


def _among_steps(token: Token, steps: Sequence[str]) -> float:
    """A word that the grammar forbids, such as the user's "push" for `give`, casts no doubt."""
    allowed = sum(
        chance
        for text, chance in token.rivals.items()
        if text != token.text and text.strip()
        if any(name.startswith(text.strip()) for name in steps)
    )
    return token.chance / (token.chance + allowed)


def _rivals(token: Token, meanings: Sequence[Sequence[str]], name: str) -> tuple[float, float]:
    """The chances of those that mean the same, as "bowl" and "red" may, and something else.

    `name` runs from the token to the end of its argument.
    """

    def meant(text: str, shortest: int = 2) -> set[int]:
        begun = "".join(words_of(text))
        return {
            index
            for index, words in enumerate(meanings)
            if len(begun) >= shortest and any(word.startswith(begun) for word in words)
        }

    own, words = meant(token.text), set(words_of(name))
    chosen = {index for index, meaning in enumerate(meanings) if words and words <= set(meaning)}
    rivals = {text: p for text, p in token.rivals.items() if text != token.text}
    alike = sum(
        p
        for text, p in rivals.items()
        if (own and meant(text) == own) or (chosen and meant(text, shortest=1) == chosen)
    )
    return alike, sum(
        p for text, p in rivals.items() if own and meant(text) and not meant(text) & own
    )
