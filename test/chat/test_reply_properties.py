"""What holds for any reply, however it arrives."""

import re
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from properties import seeded

from nicol_chat.reply.parser import Clause, ReplyParser, Say, Tag, Thought

pytestmark = pytest.mark.slow

PIECES = [
    *'<>()*.,;!?\n\t -_:"3[]`#/|…。\0\x07\ud83d',
    *["give", "(lemon)", "<give(lemon)>", "<look(", "<think>", "</think>", "<b>", "**", "```"],
    *["Dr", "word", "Yes", "nods", "🍌", "\r\n", ". ", "word " * 61],
]
REPLIES = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join)
WORDS = st.lists(
    st.sampled_from(["the", "pear", "is", "3.5", "über", "ripe,", "Dr. Lee"]), max_size=5
)
STEPS = st.one_of(
    st.builds(
        lambda words, end: Say(" ".join(["So", *words, f"now{end}"])), WORDS, st.sampled_from(".!?")
    ),
    WORDS.map(lambda words: Thought(" ".join(["Well", *words]))),
    st.sampled_from(["", "lemon", "red bowl, pear"]).map(lambda a: Tag(f"<give({a})>", "give", a)),
)
CUTS = st.lists(st.integers(0, 999), max_size=8)


def parse(reply, cuts=(), clauses=False):
    places = [0, *sorted(cut % (len(reply) + 1) for cut in cuts), len(reply)]
    parser = ReplyParser(["look", "give"], clauses)
    steps = [step for start, end in pairwise(places) for step in parser.feed(reply[start:end])]
    return steps + parser.finish()


@seeded(300)
@given(REPLIES, CUTS)
def test_any_chunking_gives_the_same_steps(reply, cuts):
    whole = parse(reply)
    assert parse(reply, cuts) == whole
    assert parse(reply, range(len(reply))) == whole
    assert [step for step in parse(reply, cuts, True) if not isinstance(step, Clause)] == whole


@seeded(500)
@given(REPLIES)
@example("[ ] Done.")
@example("<**give**(lemon)>")
@example("<🍌think>")
def test_no_markup_is_spoken_and_every_step_can_be_sent(reply):
    for step in parse(reply, range(len(reply)), clauses=True):
        assert b"\0" not in step.text.encode()
        if isinstance(step, Say | Clause):
            assert any(map(str.isalnum, step.text)) and step.text == " ".join(step.text.split())
            assert not re.search(r"[`\[\]🍌\x00-\x1f]|\*\*|</?[A-Za-z][^<>]*>", step.text)
        else:
            assert step.text


@seeded(500)
@given(REPLIES)
def test_a_clause_is_the_beginning_of_the_sentence_that_follows(reply):
    steps = parse(reply, range(len(reply)), clauses=True)
    spoken = [step for step in steps if isinstance(step, Say | Clause)]
    for step, following in pairwise([*spoken, None]):
        if isinstance(step, Clause):
            assert following and following.text.startswith(step.text)


@seeded(200)
@given(st.lists(STEPS, max_size=6), st.sampled_from([" ", "\n", " \r\n"]), CUTS)
def test_a_well_formed_reply_gives_its_steps(steps, gap, cuts):
    texts = [f"({step.text})" if isinstance(step, Thought) else step.text for step in steps]
    assert parse(gap.join(texts), cuts) == steps
