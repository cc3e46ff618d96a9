"""Small helpers for the sentences that code words, and for comparing names."""

import re
from collections.abc import Sequence


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """Join names, as in `a, b and c`."""
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def words_of(text: str) -> list[str]:
    """The words in lower case, without punctuation."""
    return re.findall(r"[^\W_]+", text.casefold())


def inert(text: str) -> str:
    """The text without square brackets, a tag, or anything that a template could take for a control
    token.

    A model that repeats such text has then written no tag either.
    """
    text = text.replace("[", "(").replace("]", ")")
    text = re.sub(r"<(?=\s*\w+\s*\()", "‹", text)
    return re.sub(r"<(?=[|｜]|/?(?:s|think|bos|eos|\w+_of_\w+)>)", "< ", text)


def with_article(name: str) -> str:
    """The name with "a" or "an", by the spelling, which is right for most names of things."""
    if name.endswith("s") and not name.endswith("ss"):
        return name
    return f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}"
