"""Splits an utterance at its conditions: "if there is a lemon, give it to me, or else ..."."""

import re
from dataclasses import dataclass, replace

from nicol_chat.language.words import plain

_MOST_STAGES = 12
_LONGEST = 1500  # characters of an utterance that is split
_VERBS = (
    r"please|then|(?:can|could|would) you|give|pass|hand|bring|show|point|look|tell|say|wave|smile"
    r"|let me|go|walk|move|turn|rotate|take|pick|put|place|make|scale|face"
)
# "If you can" and "if I ask" are about the two who talk, and no look settles them.
_IF = (
    r"(?<!what )(?<!even )(?<!as )(?<!wondering )(?<!wonder )(?<!mind )(?<!know )(?<!me )"
    r"\b(?:only |but only )?(?P<word>if|unless|in case|provided(?: that)?) "
    r"(?=there (?:is|are)\b|you (?:can |do |still |not )*(?:see|find|spot)\b"
    r"|(?:the|my|an?|any|one of) (?:\w+ ){1,5}?(?:is|are|looks?|lies)\b"
    r"|it is (?:still |not )*(?:t?here|gone|on the table))"
)
_ELSE = re.compile(
    r"(?: [.,;!])?(?: and| but| or)? (?:otherwise|(?:or )?(?<!thing )else|if not"
    r"|if (?:there|it) (?:is|are) (?:not(?: one| any| there)?|none)(?= ,| (?:"
    + _VERBS
    + r"))|if you (?:do|can) not(?= ,)) (?:, )?"
)
_LEADING = re.compile(rf"{_IF}(?P<test>.+?) (?:, |(?=(?:{_VERBS})\b))(?:then )?(?P<then>.+)")
_TRAILING = re.compile(rf"(?P<then>.+?) (?:, )?{_IF}(?P<test>[^,]+?)(?: , (?P<rest>.+))?")
_CHECK = re.compile(
    r"\b(?:(?:can|could|would) you |please )*(?:(?:look (?:and |to ))?(?:check|see|find out)"
    r"|have a look|verify|confirm|make sure) (?:again |for me |first )?(?:if|whether|that) "
    r"(?P<test>.+?)(?: or not)?(?: (?:[,;] )?(?:and |, )(?:then )?(?P<rest>(?:if|"
    + _VERBS
    + r")\b.+))?$"
)
_IF_SO = re.compile(
    r"(?:and )?if (?:so|yes|(?:it|there) (?:is|are)(?: one)?|you do) "
    rf"(?:, |(?=(?:{_VERBS})\b))(?:then )?(?P<then>.+)"
)
_ASKED = re.compile(r"(?:(?P<be>is|are) there|(?:do|can) you see) (?P<thing>.+)")
_JOINT = re.compile(r"(?:^| )(?:(?:[,;]|and|then|but|first|now|please|also|afterwards) ?)*$")
_NO = r"(?P<no>not? |not any |nothing like )?"
_WHERE = r"(?: (?:still|left|t?here|anywhere|somewhere|around|now|on (?:the|this) table))*"
_PRESENCE = [
    re.compile(rf"there (?:is|are) (?:still )?{_NO}(?P<thing>.+?){_WHERE}"),
    re.compile(rf"you (?:can |do |still )*{_NO}(?:see|find|spot) (?P<thing>.+?){_WHERE}"),
    re.compile(
        rf"(?P<thing>.+?) (?:is|are) (?:still |really |now )?{_NO}(?:(?P<gone>gone|missing)"
        rf"|t?here|present|available|visible|in sight|on the table){_WHERE}"
    ),
]


@dataclass(frozen=True)
class Stage:
    """With a `test`, `text` is done only if that holds. A test alone asks for a report."""

    text: str
    test: str = ""
    otherwise: str = ""


@dataclass(frozen=True)
class Waiting:
    """What is left of a task that has stopped at a question."""

    stages: tuple[Stage, ...]
    question: str = ""  # if it is about the first of them


def gives_up(text: str) -> bool:
    return bool(re.search(r"\b(?:never mind|forget (?:it|that)|cancel|leave it)\b", plain(text)))


def stages(said: str) -> list[Stage]:
    """`said` is plain, with spaces around its punctuation."""
    if len(said) > _LONGEST:
        return [Stage(said)]
    found: list[Stage] = []
    while said.strip(" .,;!?") and len(found) < _MOST_STAGES:
        sentence, said = _first_sentence(said)
        sentence, *otherwise = _ELSE.split(sentence, 1)
        added = _read(sentence, found)
        if otherwise and added and added[-1].test:
            last = added.pop()
            free = "text" if last.otherwise else "otherwise"  # "Unless" has filled the other.
            added.append(replace(last, **{free: otherwise[0]}))
        elif otherwise:
            added.append(Stage(f"otherwise {otherwise[0]}"))
        for stage in added:
            if found and not (stage.test or found[-1].test):
                stage = Stage(f"{found.pop().text} . {stage.text}")
            found.append(stage)
    return found + [Stage(said)] * bool(said.strip(" .,;!?"))


def presence(test: str) -> tuple[str, bool] | None:
    """The phrase whose presence is tested, and whether the test holds if it is there."""
    for pattern in _PRESENCE:
        if match := pattern.fullmatch(test):
            wanted = bool(match["no"]) == bool(match.groupdict().get("gone"))
            return re.sub(r"^any ", "a ", match["thing"]), wanted
    return None


def _first_sentence(said: str) -> tuple[str, str]:
    """One that begins with "otherwise" belongs to the sentence before it."""
    for stop in re.finditer(r" [.!?;](?: |$)", said):
        if not _ELSE.match(said, stop.start()):
            return said[: stop.start()], said[stop.end() :]
    return said, ""


def _read(sentence: str, found: list[Stage]) -> list[Stage]:
    """An "if so" takes its test from the end of `found`."""
    if (so := _IF_SO.match(sentence)) and found and (test := _last_test(found)):
        return [Stage(so["then"], test)]
    if check := _CHECK.search(sentence):
        read = [*_before(sentence[: check.start()]), Stage("", check["test"])]
        if check["rest"] and re.fullmatch(r"tell me|let me know", check["rest"]):
            return read
        rest = _read(check["rest"], read) if check["rest"] else []
        return read + rest
    leading = _LEADING.search(sentence)
    before = sentence[: leading.start()] if leading else ""
    if leading and (not _before(before) or re.search(r"(?:and|then|but) $", before)):
        return [*_before(before), _branch(leading)]
    if trailing := _TRAILING.fullmatch(sentence):
        return [_branch(trailing), *_before(trailing["rest"] or "")]
    return [Stage(sentence)]


def _last_test(found: list[Stage]) -> str:
    last = found[-1]
    if last.test and not last.text:
        return found.pop().test
    earlier, _, sentence = last.text.rpartition(" . ")
    if last.test or not (asked := _ASKED.fullmatch(sentence)):
        return ""
    found[-1:] = _before(earlier)
    return f"there {asked['be'] or 'is'} {asked['thing']}"


def _before(words: str) -> list[Stage]:
    words = _JOINT.sub("", words.strip())
    return [Stage(words)] * bool(words)


def _branch(match: re.Match[str]) -> Stage:
    if match["word"] == "unless":
        return Stage("", match["test"], match["then"])
    return Stage(match["then"], match["test"])
