"""Orders to rotate and to scale an object."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from nicol_chat.language.amounts import NUMBER, angle_in, bare_number_in, length_in
from nicol_chat.spatial.view import attribute, called
from nicol_chat.xr.names import ANY, Names
from nicol_chat.xr.sights import adjustable
from nicol_chat.xr.step import Plan, UnclearError, action
from nicol_chat.xr.verbs import PARTS, RESIZING
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError

Array = NDArray[np.float64]

# Directions are in the viewer's frame: ahead, left, up.
_AHEAD, _LEFT, _UP = np.eye(3)
_SLIGHT, _TILT = 15.0, 30.0  # degrees
_BIT, _SOME = 1.25, 1.5  # factors
_WAYS = {
    r"(?:away|ahead|forwards?)(?: from (?:me|us|you))?": _AHEAD,
    r"me|us|you|myself|(?:the )?(?:user|viewer|camera|observer|avatar)"
    r"|(?:my|this) (?:way|direction)|backwards?": -_AHEAD,
    r"left(?:wards?)?": _LEFT,
    r"right(?:wards?)?": -_LEFT,
    r"up(?:wards?)?|ceiling|sky|skywards?|top": _UP,
    r"down(?:wards?)?|floor|ground": -_UP,
}
_WAY = re.compile(rf"\b(?:{'|'.join(f'({way})' for way in _WAYS)})\b(?! wing| side\b(?! of))")
_PART = re.compile(
    rf"\b(?:(left|right) (?:wing(?: ?tip)?|side)"
    r"|(?:its|the) (?:front|back|rear|top|bottom)\b(?! of)"
    rf"|(?!wing)(?:{PARTS})|wheels)\b"
)
_FACING = re.compile(
    r"\b(?:fac(?:e|es|ing)|point(?:s|ing|ed)?|look(?:s|ing)"
    r"|head(?:s|ing)|aim\w*|fl(?:y|ies|ying))\b"
)
_AXES = {
    "yaw": r"\byaw\w*|\b(?:vertical|up|upright|y) axis|\baxis (?:: )?(?:y|vertical)\b"
    r"|horizontally|horizontal plane"
    r"|from (?:above|the top)|(?:on|about|around) y\b|\by :? ?-?\d",
    "roll": r"\b(?:roll|bank)\w*|\b(?:long\w*|z|forward|depth|length) axis|\baxis :? ?z\b"
    r"|line of sight|lengthwise|fuselage|(?:on|about|around) z\b|\bz :? ?-?\d",
    "pitch": r"\bpitch\w*|\b(?:lateral|transverse|x|horizontal|wing) axis|\baxis :? ?x\b"
    r"|(?:on|about|around) x\b|\bx :? ?-?\d",
}
_SMALLER = re.compile(r"\b(?:shr[iu]nk|small|tini|reduc|decreas|down|less|divid|minus)\w*")
_LARGER = re.compile(r"\b(?:enlarg|bigg|larger|grow|increas|up\b|more|magnif|expand|plus|again)\w*")
_MULTIPLES = {"twice|doubl": 2.0, "thrice|tripl|trebl": 3.0, "quadrupl": 4.0, "halv": 0.5}


async def rotate(text: str, names: Names) -> Plan:
    thing = await _object(text, names)
    turn = _rotation(text, thing, names.sights.view.heading)
    if turn is not None and re.search(r"\btwice$", text):
        turn = 2 * turn
    if turn is not None and np.abs(turn).max() > 0.5:
        yield action("RotateObject", thing, *_angles(turn))
    if re.search(rf"\b(?:{RESIZING})", text) and not re.search(r"\b(?:same|keep\w*|chang)", text):
        sized = re.sub(rf"{NUMBER} degrees", "", text)
        yield action("ScaleObject", thing, _factor(sized, thing))


async def scale(text: str, names: Names) -> Plan:
    thing = await _object(text, names)
    if re.match(r"(?:keep|leave)|.*\b(?:stays?|remains?|unchanged|the same)\b", text):
        return
    if abs((factor := _factor(text, thing)) - 1) > 1e-3:
        yield action("ScaleObject", thing, factor)


async def _object(text: str, names: Names) -> TableObject:
    named = names.mentions(text)
    # "The size" and "the left" are no objects.
    noun = re.search(
        rf"\b(?:the|this|that) (?!(?:{PARTS}|left|right|size|scale|same|front|back|rear|top|bottom"
        r"|\w+ (?:axis|size)|ceiling|floor|ground|sky|user|viewer|camera|other|opposite|side|way"
        r"|factor|it|is|its|you|i|the|clock|direction|line|length|horizontal)\b)[a-z]+.*",
        text,
    )
    if named:
        thing = await names.one(named[0], adjustable)
    elif noun and not re.search(r"\bits?\b", text[: noun.start()]):
        generic = set(noun[0].split()[1:3]) & ANY
        thing = await names.find("the object" if generic else noun[0], adjustable)
    else:
        thing = await names.find("", adjustable)
    names.sights.recent = thing
    return thing


def _rotation(text: str, thing: TableObject, heading: float) -> Array | None:
    """As a vector along its axis, in degrees. None if the words ask for no change."""
    front, top = (
        _direction(thing, key, heading, way) for key, way in (("front", _AHEAD), ("top", _UP))
    )
    text = re.sub(r"\b(?:as )?(?:seen|viewed|looking) from (?!above|the top)\w+(?: \w+)?", "", text)
    text = re.sub(
        r"\b(?:for|from|in front of) (?:me|us)\b|\bright (?=at|now|tow)"
        r"|\b(?:can|could|would) you\b",
        "",
        text,
    )
    degrees = angle_in(text := " ".join(text.split()))
    if degrees is None and (degrees := bare_number_in(text)) and 0 < degrees < 1:
        degrees *= 360  # "by a quarter"
    text = re.sub(r"\bfrom (?:the )?(?:left|right) (?=to)", "", text)
    text = re.sub(
        r"\b(climb|dive)\b", lambda m: f"{m[1]} {'up' if m[1] == 'climb' else 'down'}", text
    )
    if re.match(r"(?:keep|leav)|.*\b(?:stays?|remains?|still)\b", text) and degrees is None:
        return None
    main = re.split(r" (?:so|such|until|till) ", text)[0]
    axis = next((name for name, words in _AXES.items() if re.search(words, text)), "")
    slight = bool(re.search(r"\b(?:bit|little|slightly)\b", text))
    tilts = bool(re.search(r"\b(?:tilt|tip|lean|rais|lift|lower|dip|drop|climb|dive)\w*", main))
    over = re.search(r"upside down|\b(?:on|onto) its back\b|\binvert|\bover\b(?! to)", text)
    if over and degrees in (None, 180) and not re.search(r"\b[xyz]\b", text):
        return 180 * (np.cross(top, front) if axis == "pitch" else front)
    stated = _stated(main, axis, tilts, front) if degrees is not None else None
    if stated is not None and degrees is not None and not _PART.search(main):
        return abs(degrees) * stated
    if aim := _aim(text, front, top):
        part, goal = aim
        partly = (
            (tilts or axis)
            and not _FACING.search(text)
            and not re.search("straight|vertical", text)
        )
        amount = abs(degrees) if degrees else _SLIGHT if slight else _TILT if partly else None
        return _towards(part, goal, amount, front if abs(part @ top) > 0.9 else top)
    if degrees is None and (stated := _stated(main, axis, tilts, front)) is not None:
        return (_SLIGHT if slight else _TILT if tilts or axis == "pitch" else 90) * stated
    if stated is not None and degrees is not None:
        return abs(degrees) * stated
    if degrees is None and re.search(
        r"\b(?:a?round|opposite|other way|reverse)\b(?! its| the \w+ axis)", text
    ):
        degrees = 180.0
    elif degrees is None and re.search(r"\bflip", text):
        degrees, axis = 180.0, axis or "roll"
    lettered = re.search(r"\b[xyz]\b", text)
    if degrees is None or not (degrees < 0 or not degrees % 180 or lettered or "plus" in text):
        ways = "up or down" if axis == "pitch" or (tilts and not axis) else "left or right"
        raise UnclearError(f"Which way should I rotate the {called(thing)}, {ways}?")
    axis = axis or ("roll" if "flip" in text or "upside" in text else "pitch" if tilts else "yaw")
    if lettered:
        return degrees * {"yaw": -_UP, "roll": _AHEAD, "pitch": -_LEFT}[axis]
    return degrees * {"yaw": -_UP, "roll": front, "pitch": np.cross(front, top)}[axis]


def _stated(text: str, axis: str, tilts: bool, front: Array) -> Array | None:
    """The unit axis of a turn whose sense is given, as in "clockwise" or "tilt it back"."""
    text = re.sub(r"\b(?:up|forward) axis\b|upside down", "", text)
    side = re.search(r"\b(counterclockwise|clockwise|left|right)(?:wards?)?\b", text)
    slope = re.search(r"\b(up|down|back|forward|away|towards? (?:me|you|us))(?:wards?|s)?\b", text)
    if side and axis != "pitch":
        sign = 1 if side[1] in ("clockwise", "right") else -1
        if axis == "roll" or (tilts and not axis):
            as_seen = re.search(r"\bz\b|line of sight", text)
            return sign * (_AHEAD if as_seen else front)
        return -sign * _UP
    if slope and (axis == "pitch" or tilts or slope[1] in ("up", "down")):
        wing = np.cross(front, _UP)  # About it, the nose rises.
        own = slope[1] in ("up", "down", "back", "forward") and np.linalg.norm(wing) > 0.1
        wing = wing / np.linalg.norm(wing) if own else -_LEFT
        return -wing if slope[1] in ("down", "forward", "away") else wing
    return None


def _aim(text: str, front: Array, top: Array) -> tuple[Array, Array] | None:
    """A part of the object, and the way that it is to point."""
    part, facing = _PART.search(text), _FACING.search(text)
    if not part:
        if re.search(r"\b(?:level|upright|right side up)\b", text):
            return top, _UP
        seen = re.search(
            r"\b(?:see|show|view|look at)\b.* from (?:the )?(above|top|below|behind|back|front)",
            text,
        )
        if seen:
            sides = {"above": top, "top": top, "behind": -front, "back": -front, "front": front}
            return sides.get(seen[1], -top), -_AHEAD
        way = _WAY.search(text, facing.end() if facing else 0)
        if not way or not (facing or way.lastindex == 2 or "straight" in text):
            return None
        return front, _way(way)
    name, left = part[0].split()[-1], np.cross(top, front)
    vectors = {"tail": -front, "back": -front, "rear": -front}
    vectors |= dict.fromkeys(("top", "fin", "roof"), top)
    vectors |= dict.fromkeys(("belly", "underside", "bottom", "wheels"), -top)
    vector = (left if part[1] == "left" else -left) if part[1] else vectors.get(name, front)
    before = text[: part.start()]
    if re.search(r"\b(?:on|onto) (?:its |the )?$", before):
        return vector, -_UP
    if re.search(r"\b(?:see|show (?:me|us)|look\w* at|view)\b", before):
        return vector, -_AHEAD
    if way := _WAY.search(text, part.end()):
        return vector, _way(way)
    if moved := re.search(r"\b(?:(rais|lift|pull up)|lower|dip|drop)", before):
        return vector, _UP if moved[1] else -_UP
    return None


def _way(match: re.Match[str]) -> Array:
    """ "Away and to the left" lies between the two."""
    way = list(_WAYS.values())[(match.lastindex or 1) - 1]
    joint = re.match(r" (?:and )?(?:to the )?", match.string[match.end() :])
    if joint and (other := _WAY.match(match.string, match.end() + joint.end())):
        second = _way(other)
        way = way + second if way @ second == 0 else way
    return np.asarray(way / np.linalg.norm(way), float)


def _towards(part: Array, goal: Array, degrees: float | None, otherwise: Array) -> Array:
    """The shortest turn, or `degrees` of it. A half turn is about `otherwise`."""
    axis = np.cross(part, goal)
    sine = float(np.linalg.norm(axis))
    whole = math.degrees(math.atan2(sine, part @ goal))
    if whole < 0.5:
        return np.zeros(3)
    return (whole if degrees is None else degrees) * (axis / sine if sine > 1e-2 else otherwise)


def _direction(thing: TableObject, key: str, heading: float, default: Array) -> Array:
    try:
        x, y, z = map(float, attribute(thing, key).split())
    except ValueError:
        return default
    cos, sin, length = math.cos(heading), math.sin(heading), math.hypot(x, y, z)
    if not 0 < length < math.inf:
        return default
    return np.asarray(np.array([x * cos + y * sin, y * cos - x * sin, z]) / length, float)


def _angles(turn: Array) -> list[float]:
    """RotateObject's x, y and z: about the viewer's right, down and ahead, in that order."""
    if (np.abs(turn) > 0.05).sum() == 1:  # It may be more than half a turn.
        return [round(float(each), 1) for each in (-turn[1], -turn[2], turn[0])]
    # Rodrigues' formula, since the conversation runs without SciPy.
    angle = float(np.linalg.norm(turn))
    cross = np.cross(np.eye(3), turn / angle)
    angle = math.radians(angle)
    m = np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    y = math.asin(np.clip(m[0, 1], -1, 1))
    x, z = -math.atan2(m[0, 2], m[0, 0]), math.atan2(m[2, 1], m[1, 1])
    if abs(m[0, 1]) > 1 - 1e-6:
        x, z = 0.0, math.atan2(-m[1, 2], m[2, 2])
    return [round(math.degrees(each), 1) for each in (x, y, z)]


def _factor(text: str, thing: TableObject) -> float:
    smaller, larger = bool(_SMALLER.search(text)), bool(_LARGER.search(text))
    try:
        now = float(attribute(thing, "scale") or 1) or 1.0
    except ValueError:
        now = 1.0
    of_first = 1 / now if re.search(r"\b(?:original|initial|first|normal|starting) s", text) else 1
    if (metres := length_in(text)) is not None and max(thing.size) > 0:
        extent = thing.size[2] if re.search(r"\b(?:tall|high|height)\b", text) else max(thing.size)
        if re.search(rf"\bby {NUMBER}|\b(?:bigg|larg|small)er\b", text):
            metres = extent + (-metres if smaller else metres)
        return _positive(metres / extent)
    amount = re.search(
        rf"(?:\b(to|by|factor|times)(?: :| of| about| an?)* )?({NUMBER})( \w+)?", text
    )
    multiple = next((v for k, v in _MULTIPLES.items() if re.search(rf"\b(?:{k})", text)), None)
    if not amount and multiple:
        return (1 / multiple if smaller and multiple > 1 else multiple) * of_first
    if not amount:
        if re.search(r"\b(?:original|initial|first|normal|reset|back)\b", text):
            return 1 / now
        if smaller == larger:
            raise UnclearError(f"How big should the {called(thing)} be?")
        factor = _BIT if re.search(r"\b(?:bit|little|slightly)\b", text) else _SOME
        return 1 / factor if smaller else factor
    word, value, unit = amount[1], float(amount[2]), (amount[3] or "").strip()
    following = text[amount.end(2) :]
    compared = re.match(
        r"(?: percent| as \w+)? (?:bigger|larger|smaller|more|less|again)", following
    )
    change = compared or (word == "by" and (smaller or larger) and (unit == "percent" or value < 1))
    value /= 100 if unit == "percent" else 1
    if change and unit != "times" and (unit == "percent" or value < 1):
        return _positive(1 - value if smaller else 1 + value)
    return _positive(1 / value if smaller and value > 1 and word != "to" else value) * of_first


def _positive(factor: float) -> float:
    if factor < 0.001:
        raise SkillError("That would leave nothing of it.")
    return factor
