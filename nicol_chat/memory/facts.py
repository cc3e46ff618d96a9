"""Finds what the user has stated. Code does this at once, so it needs no idle time."""

import re

from nicol_chat.language.moods import REPORTING, Mood, read_clause
from nicol_chat.language.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    WH_WORDS,
    without_opening,
    word_class,
    words_of,
)
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.memory.terms import is_being, terms

CORRECTION = "corrected"  # the cue of a fact that overrules earlier ones on its topic

_LONGEST = 200  # characters of a fact
_MOST_SENTENCES = 20  # at each end of a long turn

_OPENING = re.compile(
    r"(?i)(?:(?:hi|hello|hey|good \w+(?=[,!])|nicol|oh|ah|well|okay|ok|so|and|but|also|yes|no|sorry"
    r"|actually|anyway|by the way|in fact|just so you know|for the record|fyi|btw|please|thanks"
    r"|from now on|wait|correction)\b[\s,:!]*)*"
)
_TO_REMEMBER = re.compile(
    r"(?i)(?:(?:can|could|will|would) you (?:please )?(?:remember|note) that|did you know(?: that)?"
    r"|(?:remember|note|keep in mind|do(?: not|n'?t) forget)(?: that| this:|[:,]"
    r"|(?= (?:i|my|our|the)\b.* (?:is|are|am)\b| i\b)))\s+"
)
_JOINT = re.compile(
    r"(?i)(?:[,;]? (?:and|but|so)|[,;]| [-–—]) (?=(?:i|my|call me|please|now|what|who|where|how"
    r"|(?:can|could|would|will|do) you|give|show|tell|point)\b)"
)
_CORRECTING = re.compile(
    r"(?i)^(?:no|wait|sorry),|\b(?:actually|correction|now|any ?more|no longer|instead)\b"
)
_UNREAL = re.compile(r"(?i)\b(?:if|suppose|imagine|pretend|say|repeat|translate)\b|[\"“]")
_PASSING = re.compile(
    r"i (?:do not |just )?(?:see|know|meant?|agree|understand|guess|wonder|asked|said|told|forgot"
    r"|forget|think so|am (?:sorry|back|done|ready|thinking of))\b(?! .* (?:is|am|are) )"
)
_NAME = r"(?P<name>[^\W\d_][\w'.-]*(?: (?:(?:van|von|de|der|al) )*(?-i:[^\W\d_a-z])[\w'-]*){0,3})"
_NAMING = re.compile(
    r"(?i)(?:my (?:first |full |real )?name(?: is|'s)|(?:the )?name's|i(?: am|'?m) (?:called|named)"
    r"|i go by|i (?:have )?changed my name to"
    r"|(?:(?:you (?:can|may)|just|people|everyone|(?:my )?friends|i(?:'d| would) rather you) )?"
    rf"calls? me)(?: actually| really| now)? {_NAME}"
)
_INTRODUCING = re.compile(
    rf"(?i)(?:i(?: am|'?m)|this is|it's) {_NAME}(?:[.!]?$|,| (?:and|from|here|by the way)\b)"
)
_NO_NAMES = FUNCTION_WORDS | word_class(
    "later back tomorrow tonight when whatever whenever sometime soon now maybe crazy hard very "
    "too spelled spelt long short difficult easy quite so here fine good okay ok"
)
_PEOPLES = ("ish", "ese", "german", "ican", "lian", "french", "dutch")
# Each holds one value at a time, so that the latest statement of it replaces the others.
_SETTLED = {
    r"i am (?:now |actually )?(?:\d+|\w+(?: \w+)?(?= years old))(?: years old| now|$)"
    r"|i (?:have )?(?:just )?turned \d+\b(?! degree)|my age is": "age",
    r"(?:i|we) (?:now |actually |currently )?live in (?!an?\b)"
    r"|(?:i|we) (?:have )?(?:just |recently )?moved to (?!the|an?\b|my|your)": "home",
    r"i (?:now |actually |currently )?work as|my (?:new )?(?:job|profession) is (?:an?|now)": "job",
    r"my birthday is (?:on|in|the|\d)": "birthday",
    r"my (?:new )?(favou?rite \w+(?: \w+)?) (?:is|are)\b": r"\1",
    r"my (?:new )?((?:\w+ )?(?:number|address|email|code|password|pin)) is\b": r"\1",
}


def statements(text: str, asked: str = "") -> list[Entry]:
    """Facts about the user, and remarks about anything else. `asked` is the robot's last word."""
    sentences = re.split(r"(?<=[.!?])(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)\s+|\n+", _evened(text))
    if len(sentences) > 2 * _MOST_SENTENCES:
        del sentences[_MOST_SENTENCES:-_MOST_SENTENCES]
    found = []
    greets = bool(re.search(r"(?i)\b(?:hi|hello|hey|actually|sorry)\b", text[:_LONGEST]))
    for sentence in (each[: 5 * _LONGEST].strip() for each in sentences):
        whole = _UNREAL.search(sentence) or REPORTING.search(sentence)
        for part in [sentence] if whole else _JOINT.split(sentence):
            found += _statement(part, greets)
    return found or _answer(text, asked)


def name_in(text: str) -> str:
    match = _NAMING.match(text) or _INTRODUCING.match(text)
    name = match["name"].rstrip(".") if match else ""
    name = name.removesuffix(" I")
    return "" if name.casefold() in _NO_NAMES else name


def _evened(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", text.replace("’", "'"))


def _statement(part: str, greets: bool) -> list[Entry]:
    corrects = bool(_CORRECTING.search(part))
    part = without_opening(_OPENING, part)
    if wanted := bool(_TO_REMEMBER.match(part)):
        part = without_opening(_TO_REMEMBER, part).rstrip("?")
    words = words_of(part)
    said, text = " ".join(words), clipped(part, _LONGEST)
    if not words or part.endswith("?") or _PASSING.match(said):
        return []
    if name := name_in(part):
        if _NAMING.match(part):
            return [Entry("fact", text, "name")]
        # "I am German" has the same form, and must not replace a name.
        if name[0].isupper() and (said.startswith("i ") or greets):
            return [Entry("fact", text, "name" * greets * (not said.endswith(_PEOPLES)), ("name",))]
    if not terms(part) or (words[0] in WH_WORDS | AUXILIARIES and words[0] != "when"):
        return []
    for pattern, about in _SETTLED.items():
        if match := re.match(pattern, said):
            about = match.expand(about).replace("favorite", "favourite")
            return [Entry("fact", text, about, (about,))]
    mood = read_clause(" ".join(words[:40]), (), ()).mood
    stated = mood is Mood.STATEMENT or (
        mood is not Mood.REQUEST
        and "please" not in words
        and len(words) >= {"i": 2, "we": 3, "my": 3, "our": 3, "the": 5}.get(words[0], 1000)
    )
    if wanted or (stated and {"i", "my", "our", "mine"} & set(words)) or words[0] == "we":
        cues = ("job",) * bool(re.fullmatch(r"i am an? (?:\w+ )?\w+(?:er|or|ist|ian)", said))
        return [Entry("fact", text, cues=cues + (CORRECTION,) * corrects, pending=True)]
    vague = words[0] in ("it", "that", "this", "you", "there") or "one" in words[:4]
    return [Entry("remark", text)] if stated and not vague and len(words) > 2 else []


def _answer(text: str, asked: str) -> list[Entry]:
    """A few words say something only with the question: "What is your name?" "Ada." """
    words, question = words_of(text), " ".join(words_of(asked))
    if not asked.endswith("?") or not 0 < len(words) <= 4 or "?" in text or not terms(text):
        return []
    if read_clause(" ".join(words), (), ()).mood not in (Mood.FRAGMENT, Mood.STATEMENT):
        return []
    value = re.sub(
        r"(?i)^(?:it(?: is|'s)|i(?: am|'m)) ", "", without_opening(_OPENING, _evened(text))
    )
    if re.search(r"what (?:should|may|can) i call you$|who are you$", question):
        question = "what is your name"
    if owned := re.search(r"(?:what|who|when) (is|are) your ((?:\w+ ?){1,3})$", question):
        return statements(f"My {owned[2]} {owned[1]} {value}")
    if lived := re.search(r"where do you (live|work)$", question):
        return statements(f"I {lived[1]} in {value.removeprefix('In ').removeprefix('in ')}")
    return statements(f"I am {value}") if question.endswith("how old are you") else []


def subject_of(text: str) -> str:
    """The term for whoever else a fact is about, as in "My sister lives in Rome"; or empty."""
    words = words_of(text)
    owned = terms(" ".join(words[1:3])) if words[:1] in (["my"], ["our"]) else ()
    return next(filter(is_being, owned), "")
