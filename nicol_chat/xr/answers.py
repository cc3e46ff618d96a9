"""Questions either way: the facts for the user's, and the answers to the avatar's."""

import re
from dataclasses import replace

from nicol_chat.language.amounts import NUMBER
from nicol_chat.language.request import answer_in
from nicol_chat.spatial.view import called, distance, entry, whereabouts
from nicol_chat.xr.names import Names
from nicol_chat.xr.step import Kind, Order, Unfinished

_RAYS = {
    "left": r"(?:to|on) (?:the|my|your|our) left\W*$",
    "right": r"(?:to|on) (?:the|my|your|our) right\W*$",
    "back": r"behind (?:me|us|you)\b",
    "up": r"above (?:me|us|you)\b|\bceiling\b",
    "forward": r"\bwall\b|straight ahead|(?:am i|are (?:we|you)) looking at"
    r"|\bwhat is th(?:is|at)\W*$",
}
_MOST_TOLD = 3  # things that a question names


def direction_asked(text: str) -> str:
    """The ray that would answer a question such as "What is behind me?", if any."""
    if not re.match(
        r"(?:.* )?(?:what (?:is|am|are|lies)|how (?:far|high)|is there a wall)\b", text
    ):
        return ""
    return next((ray for ray, words in _RAYS.items() if re.search(words, text)), "")


def facts(text: str, names: Names) -> list[str]:
    """About what a question names, which the scene's text may leave out."""
    sights, told = names.sights, []
    for mention in names.mentions(text)[:_MOST_TOLD]:
        visible = [thing for thing in mention.things if thing.id in sights.visible]
        if re.search(r"\bhow many\b", text):
            told.append(f"I count {len(visible)} in view for: {mention.phrase}.")
        elif not mention.things:
            told.append(f"I have not seen {mention.phrase}.")
        elif not mention.plural:
            thing = min(visible or mention.things, key=lambda each: distance(sights.view, each))
            sights.recent, where = thing, whereabouts(sights.view, thing)
            if thing.id == sights.view.held:
                told.append(f"I hold the {called(thing)}.")
            else:
                told.append(f"I {'see' if visible else 'saw earlier'}: {entry(thing, where)}.")
    return told


def answered(waiting: Unfinished, said: str, found: list[Order], names: Names) -> list[Order]:
    """The orders that were waiting, completed by the answer; or `found`, if that is no answer."""
    first, *rest = waiting.orders
    asked, reply = waiting.question, found[0] if found else Order(Kind.REMARK, said, False)
    own = reply.has_verb and reply.kind is not Kind.REMARK
    if not asked or reply.kind is Kind.QUESTION or (own and reply.kind is not first.kind):
        return found
    names.settled |= waiting.settled
    if first.test and asked.phrase == first.test:
        if (answer := answer_in(said)) is None:
            return found
        names.told[first.test] = answer
        return [first, *rest, *found[1:]]
    if asked.candidates:
        if (thing := names.chosen(reply.text, asked.candidates)) is None:
            return found
        names.settled[asked.phrase] = thing
        return [first, *rest, *found[1:]]
    if asked.phrase == "order":
        text = f"stack {reply.text}"
    elif own and re.search(NUMBER, reply.text):
        text = reply.text
    elif reply.kind is Kind.REMARK and not re.search(
        r"\d|left|right|up|down|wise|on\b|twice", said
    ):
        return found
    else:
        text = f"{first.text} {reply.text}"
    return [replace(first, text=text), *found[1:], *rest]
