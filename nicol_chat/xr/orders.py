"""Splits an instruction into orders of one kind each, in the sequence in which they are meant."""

import re
from collections.abc import Collection
from dataclasses import replace

from nicol_chat.language.amounts import NUMBER, angle_in
from nicol_chat.language.conditions import Stage, stages
from nicol_chat.language.words import DETERMINERS
from nicol_chat.xr import verbs
from nicol_chat.xr.kinds import OPENING, Reader
from nicol_chat.xr.names import Names
from nicol_chat.xr.step import TALK, Kind, Order

MOST_WORDS = 300

_VERB = re.compile(
    rf"\b(?:{verbs.GOING}|{verbs.TURNING}|{verbs.TILTING}|{verbs.TAKING}|{verbs.PUTTING}"
    rf"|{verbs.SCALING}|{verbs.FINDING}|(?:look|make|increase|decrease|reduce)\b)"
)
_JOINT = re.compile(
    r"(?:^| )([.!?;,]|and|then|but|(?:after|before) that|afterwards|followed by|as well as|while"
    r"|(?:before|after)(?= you| \w+ing))(?= |$)"
)
_AGAIN = re.compile(r"(?:do (?:the same|that|it)(?: thing)?|repeat(?: that| this| it)?)(?: again)?")
_SENSE = r"\b(?:left|right|up|down|\w*clockwise|around|me|away|over|back\w*|forwards?|[xyz])\b|-\d"
_AMOUNT = rf"{NUMBER}|\b(?:twice|double|triple|quadruple|halve|original|bit|little|slightly)\b"


def orders(said: str, names: Names, other_verbs: Collection[str] = ()) -> list[Order]:
    """`said` is as `with_digits` writes it. `other_verbs` belong to skills without rules."""
    found: list[Order] = []
    reader, conditional = Reader(said, names, other_verbs), stages(said)
    for stage in conditional if any(stage.test for stage in conditional) else [Stage(said)]:
        acts = _orders(f"{stage.text} . {stage.otherwise}", reader)
        if stage.test and any(each.kind not in TALK for each in acts):
            found.append(Order(Kind.OPEN, stage.text, True, stage.test, stage.otherwise))
        else:
            found += [Order(Kind.QUESTION, stage.test)] if stage.test else acts
    return found


def _orders(said: str, reader: Reader) -> list[Order]:
    found: list[Order] = []
    later: list[Order] = []  # "Before you go, ..."
    for joint, piece in _pieces(said):
        opens = not (found or later) or bool(set(joint) & set(".!?;"))
        if opens:
            found, later = found + later, []
        last = found[-1] if found else None
        if _AGAIN.fullmatch(piece) and last:
            walks = [each for each in found if each.kind is Kind.WALK]
            found.append(walks[-1] if walks and last.kind is Kind.TURN else last)
            continue
        order = reader.read(piece, last, continues=not opens and "then" not in joint)
        sooner = "before that" in joint or (
            re.search(r"after$", joint) and not opens and not re.search("and|then", joint)
        )
        more = (
            order and last and order.kind is last.kind and re.search(r"\b(?:another|more)\b", piece)
        )
        if order and last and more and not re.search(_SENSE, piece):
            order = replace(order, text=" ".join([order.text, *re.findall(_SENSE, last.text)[:1]]))
        if order and last and _is_heading(last, order):
            found[-1] = last = replace(last, kind=Kind.REMARK)
        if order is None and last:
            found[-1] = replace(last, text=f"{last.text} {joint or ','} {piece}")
        elif order and last and _completes(order, last):
            found[-1] = Order(last.kind, f"{last.text} , {piece}", last.has_verb or order.has_verb)
        elif order and joint.endswith("before") and opens:
            later.append(order)
        elif order:
            found.insert(len(found) - bool(sooner), order)
    return _towers_joined(found + later)


def _towers_joined(found: list[Order]) -> list[Order]:
    """A remark in between does not make two towers of one."""
    joined: list[Order] = []
    for order in found:
        acts = [index for index, each in enumerate(joined) if each.kind is not Kind.REMARK]
        if order.kind is Kind.HANDLE and acts and (last := joined[acts[-1]]).kind is Kind.HANDLE:
            text = f"{last.text} , {order.text}"
            joined[acts[-1]] = Order(Kind.HANDLE, text, last.has_verb or order.has_verb)
        else:
            joined.append(order)
    return joined


def _is_heading(last: Order, order: Order) -> bool:
    """As in "Adjust the model: rotate it ..."."""
    bare = last.kind is Kind.OPEN and not re.search(rf"{_AMOUNT}|{_SENSE}|\bto\b", last.text)
    return bare and (order.kind in (Kind.ROTATE, Kind.SCALE) or "follow" in last.text)


def _completes(order: Order, last: Order) -> bool:
    """A tower is one order, and so is "Turn it. Its nose should point left"."""
    if order.kind is not last.kind:
        return False
    if order.kind is Kind.SCALE:
        restates = re.search(r"\b(?:should|must|making|doubling|halving)\b", order.text)
        return bool(restates or not order.has_verb or not re.search(_AMOUNT, last.text))
    if order.kind is Kind.ROTATE:
        undirected = not re.search(_SENSE, last.text) and (angle_in(last.text) or 90) % 180
        own = order.has_verb and angle_in(order.text) and angle_in(last.text)
        return bool(undirected and not own and "flip" not in last.text)
    return order.kind in (Kind.HANDLE, Kind.QUESTION)


def _pieces(said: str) -> list[tuple[str, str]]:
    """Each with the words that join it to the one before. Speech may come without any."""
    if re.search(r"(?:^|[.:] )(?:step )?1 [.:] ", said):
        said = re.sub(r"(?:^|(?<= ))(?:step )?(?<!by )(?<!factor )[1-9] [.:] (?=[a-z])", ". ", said)
    said = re.sub(r"^right [,.] (?!\d|left|right|straight|forward|then)(?=\w)", "", said)
    said = re.sub(r"\b(the (?:left|right)most)(?= [,.;]| and| then| on\b|$)", r"\1 one", said)
    said = re.sub(r"\b(between (?:\w+ ){1,3}?)and\b", r"\1plus", said)
    said = re.sub(rf" : (?=(?:first |please )?(?:{_VERB.pattern}|straight|forward))", " . ", said)
    parts, pieces, joint = _JOINT.split(said), [], ""
    for word, part in zip(["", *parts[1::2]], map(str.strip, parts[::2]), strict=True):
        joint = f"{joint} {'then' if word in ('after that', 'afterwards') else word}".strip()
        if word == "before":  # What follows is to be done too, and is no remark.
            part = part.removeprefix("you ")
        if OPENING.fullmatch(part):
            joint += " then" * bool(re.search(r"next|finally|lastly", part))
            continue
        for piece in _by_verbs(part):
            pieces.append((joint, piece))
            joint = "then"
        joint = ""
    return pieces


def _by_verbs(part: str) -> list[str]:
    cuts, end = [0], None
    for verb in _VERB.finditer(part):
        before, after = part[: verb.start()].split(), part[verb.end() :].strip()
        noun = not after or verb[0] in ("position", "step", "stack", "pile", "point", "tip")
        noun = noun or bool(before and before[-1] in DETERMINERS | {"to", "you", "not", "of"})
        noun = noun or (verb[0] in ("turn", "spin", "roll") and before[-1:] == ["degrees"])
        noun = noun or (verb[0] in ("scale", "yaw", "pitch", "roll") and before[:1] == ["set"])
        bound = re.search(r"\b(?:so|until|till|make|have|let|where|can|should)\b", " ".join(before))
        apart = end is not None and part[end : verb.start()].strip()
        if apart and not (noun or bound or verb[0].endswith("ing")):
            cuts.append(verb.start())
        end = verb.end()
    return [part[a:b].strip() for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
