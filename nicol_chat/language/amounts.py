"""Numbers as people say them, and the lengths, angles and factors that they stand for."""

import math
import re

from nicol_chat.language.words import COLOURS, plain

NUMBER = r"-?\d+(?:\.\d+)?"

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_WORD = "|".join(sorted(_VALUES, key=len, reverse=True))
_SPELLED = re.compile(
    rf"\b(?:(?:(?:an?|{_WORD}) )?hundred(?: and(?= (?:{_WORD})\b))?|(?:{_WORD})\b)"
    rf"(?: (?:{_WORD})\b){{0,2}}"
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_METRES = {
    r"m|met(?:er|re)s?|units?": 1.0,
    r"cm|centimet(?:er|re)s?": 0.01,
    r"mm|millimet(?:er|re)s?": 0.001,
    r"km|kilomet(?:er|re)s?": 1000.0,
    r"ft|foot|feet": 0.3048,
    r"inch(?:es)?": 0.0254,
    r"yards?|yds?": 0.9144,
    r"steps?|paces?|strides?": 0.75,
}
_LENGTH = "|".join(_METRES)
_CIRCLE = r"(?:turn|rotation|revolution|circle|spin|roll)s?"
_UNIT = rf"(?:{_LENGTH}|{_CIRCLE}|degrees?|percent|times?|point|and a half|{'|'.join(_PARTS)})\b"

_SYMBOLS = {
    r"(?<=[a-z])(?=[A-Z][a-z])": " ",
    r"\n|\s(?:-+>|=>|>)\s|→": ", ",
    r"(?<![\d,])(\d{1,3}),(\d{3})\b": r"\1\2",
    r"(?<=\d)\.(?=\d)|(?<=\d),(?=\d\d? ?[a-zA-Z])": " point ",
    r"(?<![\w.])\.(?=\d)": "0 point ",
    r"(?<![\w)])[-−](?=\d)": " minus ",
    r"(?<![\w)])\+(?=\d)": " plus ",
    r"(?<=[a-z\d])-?fold\b": " times ",
    r"(?<=\d) ?/ ?(?=\d)": " over ",
    r"[°º]|(?<=\d) ?degs?\b": " degrees ",
    r"%|\bper cent\b": " percent ",
    r"(?<=\d) ?[x×](?![\w-]| axis)": " times ",
    r"(?<!\w)[x×] ?(?=\d(?!\d))": " times ",
    r"(?<=\d)(?=(?!st|nd|rd|th)[a-zA-Z])": " ",
    "&": " and ",
    "½": " half ",
    "¼": " a quarter ",
}
_IDIOMS = {
    r"\b(?:counter|anti) ?clock ?wise\b|\bccw\b": "counterclockwise",
    r"\bclock wise\b|\bcw\b": "clockwise",
    r"\b1st\b": "first",
    r"\b2nd\b": "second",
    r"\b3rd\b": "third",
    r"\b4th\b": "fourth",
    r"\b(?:a|1) right angle\b": "90 degrees",
    r"\bu turn\b|\babout (?:face|turn)\b(?! \w)": "180 degrees turn",
    r"\bhalf ?way a?round\b": "180 degrees",
    rf"\b(?:(?:an?|1|one) )?(?:full|complete|whole) {_CIRCLE}\b": "360 degrees turn",
    r"\ball the way a?round\b": "360 degrees",
    r"\ba couple(?: of)?\b": "2",
    r"\ba few\b": "3",
    rf"\ban? (?=(?:{_LENGTH})\b)": "1 ",
}


def with_digits(text: str) -> str:
    """Like `plain`, with every amount in digits: "a quarter turn" is "90 degrees turn"."""
    for pattern, spelling in _SYMBOLS.items():
        text = re.sub(pattern, spelling, text)
    text = _SPELLED.sub(_spelled, plain(text))
    for pattern, spelling in _IDIOMS.items():
        text = re.sub(pattern, spelling, text)
    text = re.sub(r"\b(\d+) point (\d+)\b", r"\1.\2", text)
    text = re.sub(r"\b(\d+)( \w+)? and a half\b", lambda m: f"{m[1]}.5{m[2] or ''}", text)
    text = re.sub(
        r"\b(\d{1,3}) over ([1-9]\d{0,2})\b", lambda m: digits(int(m[1]) / int(m[2])), text
    )
    text = re.sub(
        rf"\b(?:(\d{{1,3}}|an?) )?({'|'.join(_PARTS)})s?\b(?: of\b)?(?: (?:an?|1|the way)\b)?"
        rf"(?: (360 degrees turn|a?round|{_CIRCLE}|{_LENGTH})\b)?",
        _fraction,
        text,
    )
    text = re.sub(
        rf"\b(0\.\d+)(?: of)?(?: an?)? ({_CIRCLE})\b",
        lambda m: f"{digits(round(360 * float(m[1]), 1))} degrees {m[2]}",
        text,
    )
    return re.sub(r"\b(?:minus|negative) (?=\d)", "-", text)


def digits(value: float) -> str:
    """As a skill takes it: no exponent, and no more than three decimals."""
    return f"{round(value, 3) + 0.0:.3f}".rstrip("0").rstrip(".")


def length_in(text: str) -> float | None:
    """In m. This and the others read what `with_digits` has written."""
    for match in re.finditer(rf"({NUMBER}) (?:more |\w+ (?=steps|paces))?(\w+)", text):
        for unit, metres in _METRES.items():
            if re.fullmatch(unit, match[2]):
                return float(match[1]) * metres
    return None


def angle_in(text: str) -> float | None:
    """In degrees; only one that has its unit."""
    match = re.search(rf"({NUMBER}) (?:more )?(degrees?|rad(?:ians?)?)\b", text)
    if not match:
        return None
    return math.degrees(float(match[1])) if match[2].startswith("rad") else float(match[1])


def bare_number_in(text: str) -> float | None:
    match = re.search(rf"(?<![\w.])({NUMBER})(?![\w.])(?! {_UNIT})", text)
    return float(match[1]) if match else None


def without_amount(phrase: str) -> str:
    """Makes "the cup" of "the cup by five centimetres"."""
    said = with_digits(phrase)
    amount = re.search(rf" (?:(?:by|about|for|to) )*{NUMBER}(?: {_UNIT}.*)?$", said)
    return said[: amount.start()] if amount else phrase


def _spelled(match: re.Match[str]) -> str:
    """ "The red one" counts nothing, and "one eighty" is 180."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    named = re.search(rf"\b(?:(?:the|this|that)(?: \w+)?|{'|'.join(COLOURS)}) $", before)
    counts = re.match(f" {_UNIT}", after) and (not named or re.match(f" (?:{_LENGTH})\\b", after))
    if match[0] == "one" and not counts and not before.endswith("point "):
        return match[0]
    total = 0
    for word in match[0].split():
        if word == "hundred":
            total = 100 * max(total, 1)
        elif word in _VALUES:
            total = total * (100 if 0 < total < 10 <= _VALUES[word] else 1) + _VALUES[word]
    return str(total)


def _fraction(match: re.Match[str]) -> str:
    count, part, unit = match.groups()
    if not count and (part not in ("half", "quarter") or match[0].endswith("the way")):
        return match[0]  # "the third corridor"
    value = (int(count) if count and count.isdigit() else 1) / _PARTS[part]
    if unit and not re.fullmatch(_LENGTH, unit):
        return f"{digits(360 * value)} degrees {'roll' if unit == 'roll' else 'turn'}"
    if count in ("a", "an") and re.match(r" (?:cube|block|one|time)", match.string[match.end() :]):
        return match[0]
    return f"{digits(value)} {unit or ''}".strip()
