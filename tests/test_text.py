"""Positions, edits and the reading of source text."""

from copilot.lean.source import _mask, header, mask, sorries, unproved
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from copilot.engine.holes import holes_at, placements
from copilot.server.documents import Revision
from copilot.text import Document, Edit, from_utf8, to_utf8

quick = settings(derandomize=True, max_examples=200, deadline=None)
texts = st.lists(st.sampled_from(["a", " ", "é", "𝓧", "\u2028", "\n", "\r\n", "\ra"])).map("".join)
PIECES = [
    "theorem t : p :=",
    " by",
    " sorry",
    "\n",
    "  ",
    "· ",
    "--",
    "/-",
    "-/",
    '"',
    "rw [",
    "]",
    "𝓧",
]
sources = st.lists(st.sampled_from(PIECES)).map("".join)


@quick
@given(texts, st.booleans(), st.data())
def test_positions_go_there_and_back(raw, marked, data):
    document = Document("\ufeff" * marked + raw)
    offset = data.draw(st.integers(0, len(document.text)))
    assert document.from_utf16(*document.to_utf16(offset)) == offset
    assert from_utf8(document.text, to_utf8(document.text, offset)) == offset


@quick
@given(texts, st.booleans(), st.sampled_from(["", "x", "x\n  𝓧"]), st.data())
def test_an_edit_changes_nothing_else(raw, marked, new, data):
    document = Document("\ufeff" * marked + raw)
    start = data.draw(st.integers(0, len(document.text)))
    edit = Edit(start, data.draw(st.integers(start, len(document.text))), new)
    edited = document.edited([edit])
    assert Document(edited).text == edit.applied_to(document.text)
    assert edited.startswith(document.raw[: document.raw_offset(edit.start)])
    assert edited.endswith(document.raw[document.raw_offset(edit.stop) :])


@quick
@given(texts, st.booleans(), st.data())
def test_an_edit_that_we_send_means_the_same_when_it_comes_back(raw, marked, data):
    revision = Revision("untitled:1", 1, Document("\ufeff" * marked + raw))
    start = data.draw(st.integers(0, len(revision.text)))
    edit = Edit(start, data.draw(st.integers(start, len(revision.text))), "x\ny")
    sent = revision.text_edit(edit)
    change = types.TextDocumentContentChangePartial(sent.range, sent.new_text)
    assert revision.changed(2, [change]).text == edit.applied_to(revision.text)


def test_a_position_past_the_end_is_the_end():
    document = Document("a𝓧\r\nb")
    assert document.from_utf16(0, 99) == 2
    assert document.from_utf16(7, 0) == 4


@quick
@given(sources, st.booleans(), st.booleans(), st.data())
def test_a_placement_replaces_only_its_hole_and_spaces(text, nearby, is_term, data):
    assert len(mask(text)) == len(text)
    for hole in holes_at(text, data.draw(st.integers(0, len(text))), nearby=nearby):
        for edit in placements(text, hole, "cases h\n· rfl\n· rfl", is_term):
            assert text[edit.start : edit.stop].lstrip(" ") == text[hole.start : hole.stop]


@quick
@given(sources, sources)
def test_remembering_the_start_of_a_text_changes_nothing(start, rest):
    text = f"{start}\n\n{rest}"
    assert mask(text) == _mask(text)


def test_sorries_in_comments_strings_and_names_do_not_count():
    text = """/- sorry /- sorry -/ sorry -/ -- sorry
    def a := ("sorry \\" sorry", '"', r#"a " sorry"#, «sorry», not_sorry, x.sorry, h', sorry)"""
    assert sorries(text) == [(len(text) - 6, len(text) - 1)]


def test_header():
    text = "/- c -/\nmodule\n\npublic import A.B -- c\nimport all «C d».E\n/-! import X -/"
    assert header(text).imports == ("Init", "A.B", "«C d».E")
    assert text[: header(text).stop].endswith(".E")
    assert header("prelude\nimport Init.Core").imports == ("Init.Core",)


def test_a_lemma_that_names_an_unproved_one_is_unproved():
    text = "theorem N.a : p := sorry\ntheorem b : q := N.a.1\ntheorem c : r := rfl -- sorry\n"
    assert unproved(text) == {"a", "b"}
