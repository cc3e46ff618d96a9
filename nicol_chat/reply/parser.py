"""Splits a streamed reply into speech, tags and thoughts, the same way however it is chunked."""

from collections.abc import Iterable
from dataclasses import dataclass

import regex


@dataclass(frozen=True)
class Say:
    text: str  # one sentence, without markup


@dataclass(frozen=True)
class Clause:
    text: str  # the reply's first sentence up to a comma or stop; a Say follows with all of it


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class Tag:
    """Well formed, but not yet checked against the skills."""

    text: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Rejected:
    text: str
    reason: str
    ends_reply: bool = False  # It was the model's way to act, and the model must try another.


Step = Say | Clause | Thought | Tag | Rejected

_END = "\0"  # appended when the reply is over, so that patterns can match the end
_LONG_SENTENCE = 300  # characters; a longer one is cut at the next space, or at twice this
_ABBREVIATION = regex.compile(
    r"(?:^|\W)(?i:dr|mr|mrs|ms|prof|st|vs|approx|(?:[a-z]\.)+[a-z])$|(?:^|\s)[A-HJ-Z]$|^\s*\d+$"
)
_MARKUP = regex.compile(
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\uFE0F\u200D\u20E3`\[\]]"
    r"|(?<!\w)_+|_+(?!\w)|(?<![\s\d)])\*|\*(?![\s\d(])|[\p{Cc}--\s]",
    regex.V1,
)
_BARED_TAG = regex.compile(r"</?[A-Za-z](?:[^<>]|(?R))*>")  # once the markup in it has gone
_CALL = r"<\s*(?P<name>[A-Za-z_]\w*)\s*\((?P<arguments>(?:[^<>()\0]++|\([^<>()\n\0]*+\))*+)\)\s*/?>"
# Tells "*nods*" from emphasis such as "*very*" where the place in the sentence does not.
_GESTURE = regex.compile(
    r"(?i)(?:smil|grin|nod|wav|wink|laugh|chuckl|giggl|sigh|shrug|frown|blink|paus|point|look)"
    r"(?:e?s|[dgn]?ing)\b"
)


class ReplyParser:
    """Each rule ends on a character that settles it, so a match never depends on what follows.

    While a rule could still match, the text waits for more. A rule that can fail looks only a
    short way ahead, or not past its own next beginning, so that no reply takes quadratic time.
    """

    def __init__(self, skill_names: Iterable[str], clauses: bool = False) -> None:
        names = "|".join(map(regex.escape, skill_names)) or "(?!)"
        rules = {
            "json": r"(?:```\w{0,9}\s{0,9})?(?:\[\s{0,9})?\{\s{0,9}[\"'][^\0]*+\0",
            "quoted": rf"`{{1,9}}(?:\w*+\n)?{_CALL}",
            "tag": _CALL,
            "malformed": r"<[*`\[]*/?[A-Za-z_|][^<>\n\0]*>",
            "inverted": rf"(?i)(?<!\w)(?:{names})(?:<[\w ]+>|\([^<>()\n\0]{{2,}}\)>?)",
            "unclosed": r"<[A-Za-z_]\w*(?:\([^()<>\n\0]*[)\n\0]|\0)",
            "aside": r"(?<![\w:;])\((?P<text>(?:[^()\0]++|\([^()\0]*+\))*+)[)\0]",
            "bold": r"\*\*",
            "starred": r"(?<![\w*])\*(?P<text>[^\s*\0][^*\n\0]*)\*(?P<next> ?[^ ]| {2})",
            "bracketed": r"\[(?P<text>[^\[\]\0]*+)\]",
            "bullet": r"(?<=^[ \t]{0,16}|\n[ \t]{0,16})(?:[-*•+>]|#{1,6})[ \t]",
            "stop": r"[.!?…]{1,9}[\"'”’]{0,3}\*{0,3}[\s\0]|[。！？]",
            "clause": r"(?<=\pL)[,;]",
            "line": r"[\n\0]",
        }
        self._rules = [(name, regex.compile(pattern)) for name, pattern in rules.items()]
        self._text = ""
        self._position = 0
        self._sentence = ""
        self._clauses = clauses  # Later sentences are written while the first is spoken.

    @property
    def blank(self) -> bool:
        return not self._text.removesuffix(_END).strip()

    def feed(self, chunk: str) -> list[Step]:
        self._text += regex.sub(r"[\0\p{Cs}]", "", chunk)  # Neither can be sent over ROS.
        steps = self._parse(more=True)
        # Whether the sentence ends here shows only with the next token, but its words are certain.
        waiting = self._text[self._position :]
        if (
            self._clauses
            and waiting in (".", "!", "?")
            and regex.search(r"\pL{2}$", self._sentence)
            and not _ABBREVIATION.search(self._sentence)
        ):
            steps.append(Clause(speakable(self._sentence + waiting)))
        return steps

    def finish(self) -> list[Step]:
        self._text += _END
        return self._parse(more=False) + self._flush()

    def _parse(self, more: bool) -> list[Step]:
        steps: list[Step] = []
        while self._position < len(self._text):
            for name, pattern in self._rules:
                match = pattern.match(self._text, self._position, partial=more)
                if match and match.partial:
                    return steps
                if match and (found := self._apply(name, match)) is not None:
                    steps += found
                    self._position = match.start("next") if name == "starred" else match.end()
                    break
            else:
                character = self._text[self._position]
                self._sentence += character
                self._position += 1
                if len(self._sentence) >= _LONG_SENTENCE * (1 if character.isspace() else 2):
                    steps += self._flush()
        return steps

    def _apply(self, rule: str, match: regex.Match[str]) -> list[Step] | None:
        """The steps that a match completes, or None if it is plain text after all."""
        text = match[0].strip(_END + "\n")
        match rule:
            case "tag":
                return [*self._flush(), Tag(text, match["name"], match["arguments"])]
            case "malformed" | "inverted":
                return [*self._flush(), Rejected(text, "A tag must look like <name(argument)>.")]
            case "json":
                return [*self._flush(), Rejected(text, "JSON is not carried out.", ends_reply=True)]
            case "unclosed":
                return [*self._flush(), Rejected(text, "The tag was never closed.")]
            case "aside":
                return _thought(match["text"]) if regex.search(r"\pL\pL", match["text"]) else None
            case "starred":
                in_sentence = speakable(self._sentence) or regex.search(
                    r"[\p{Ll},!?]", match["next"]
                )
                emphasis = in_sentence and not _GESTURE.match(match["text"])
                return None if emphasis else _thought(match["text"])
            case "bracketed":  # "[laughs]", or an echo of the status
                return None if speakable(self._sentence) else _thought(match["text"])
            case "quoted":
                return [*self._flush(), Rejected(text, "A tag quoted as code is not carried out.")]
            case "stop":
                if text.rstrip() == "." and _ABBREVIATION.search(self._sentence):
                    return None
                self._sentence += text
                return self._flush()
            case "clause":
                self._sentence += text
                return [Clause(speakable(self._sentence))] if self._clauses else []
            case "line":
                return self._flush()
        return []

    def _flush(self) -> list[Step]:
        text, self._sentence = speakable(self._sentence), ""
        self._clauses &= not text
        return [Say(text)] if text else []


def _thought(text: str) -> list[Step]:
    """A tag in a thought is reported, or the robot would seem to have ignored it."""
    reason = "A tag inside a thought is not carried out."
    tags = [Rejected(tag[0], reason) for tag in regex.finditer(_CALL, text)]
    return [Thought(" ".join(text.split())), *tags] if text.strip() else []


def speakable(text: str) -> str:
    """Speakable text, or nothing if there is not a letter or digit in it."""
    text = " ".join(_BARED_TAG.sub(" ", _MARKUP.sub("", text)).split())
    text = regex.sub(r"^[.,;:!?]+ | (?=[.,;:!?](?: |$))", "", text)
    return text if any(map(str.isalnum, text)) else ""
