"""Finds entries by BM25, and words them for the model."""

import contextlib
import sqlite3
from collections.abc import Sequence

from nicol_chat.memory.entry import Entry
from nicol_chat.wording import words_of

STATED = ("fact", "remark")

_RELEVANT = 0.4  # of the best entry's score
_MOST_TERMS = 60
_FILLERS = 50


def ranked(entries: Sequence[Entry], query: str) -> list[Entry]:
    """The entries that fit, the best first. A word that the query repeats weighs more."""
    if not (terms := words_of(query)[:_MOST_TERMS]):
        return []
    rows = [(i, e.text, " ".join([e.about, *e.cues])) for i, e in enumerate(entries)]
    # FTS5 gives no weight to a word that half of the rows hold, so that among a few entries "my"
    # could outweigh the topic. Filler rows of the usual length keep every weight positive.
    usual = sum(len(words_of(f"{text} {cues}")) for _, text, cues in rows) // max(len(rows), 1)
    rows += [(-1 - i, "x " * usual, "") for i in range(_FILLERS if rows else 0)]
    with contextlib.closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE notes USING fts5(text, cues, tokenize = porter)")
        index.executemany("INSERT INTO notes (rowid, text, cues) VALUES (?, ?, ?)", rows)
        found = index.execute(
            "SELECT rowid, -bm25(notes, 1, 2) AS score FROM notes WHERE notes MATCH ? "
            "AND rowid >= 0 ORDER BY score DESC, rowid DESC",
            [" OR ".join(f'"{term}"' for term in terms)],
        ).fetchall()
    return [entries[row] for row, score in found if score >= _RELEVANT * found[0][1]]


def recollect(entries: Sequence[Entry], query: str, budget: int, keywords: str = "") -> list[str]:
    """Sentences of at most `budget` characters in all, the oldest first.

    `keywords` weigh double. If no fact or deed fits, the room goes to the user's other facts,
    which may answer in other words.
    """
    facts = [entry for entry in entries if entry.kind in STATED]
    repeats = {
        e.id for e in entries if e.kind == "exchange" and any(f.text in e.text for f in facts)
    }
    query = f"{keywords} {keywords} {query}"
    found = ranked([entry for entry in entries if entry.id not in repeats], query)
    deeds = [entry for entry in found if entry.kind == "deed"]
    # The name of a skill that was used very often scores next to nothing among all entries.
    deeds = deeds or ranked([entry for entry in entries if entry.kind == "deed"], keywords)
    deeds.sort(key=lambda entry: entry.time)
    words = {entry.id: entry.told for entry in entries}
    if deeds[1:]:  # People ask for the first and the last.
        words[deeds[0].id] = f"The first time, {deeds[0].text}"
        words[deeds[-1].id] = f"The last time, {deeds[-1].text}"
    others = [entry for entry in found if entry.kind not in (*STATED, "deed")]
    stated = [entry for entry in found if entry.kind in STATED]
    chosen: dict[str, Entry] = {}
    spare = [] if stated or deeds else facts
    for entry in [*stated[:4], *deeds[:1], *deeds[-1:], *others[:2], *deeds[-4:], *spare]:
        # A fact is never told without what may have corrected it.
        for each in [*_latest_on_its_topics(entry, facts), entry]:
            if (sentence := words[each.id]) in chosen:
                continue
            if len(sentence) > budget:
                break
            chosen[sentence], budget = each, budget - len(sentence)
    return sorted(chosen, key=lambda sentence: chosen[sentence].time)


def _latest_on_its_topics(entry: Entry, facts: Sequence[Entry]) -> list[Entry]:
    """The newest fact that is later than this one and shares a topic with it, if there is any."""
    topics = _topics(entry) if entry.kind in STATED else set()
    return [fact for fact in facts if fact.time > entry.time and topics & _topics(fact)][-1:]


def _topics(entry: Entry) -> set[str]:
    return {topic.casefold() for topic in (entry.about, *entry.cues) if topic}
