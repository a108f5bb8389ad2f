"""Positions, edits and the reading of source text."""

from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from copilot.lean.textual.source import _mask, _masked, header
from copilot.server.documents import Revision
from copilot.text import (
    Document,
    Edit,
    applied,
    from_utf8,
    from_utf8_in_order,
    moved,
    to_utf8,
    undoing,
)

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
@given(texts, st.data())
def test_many_offsets_convert_as_one_does(text, data):
    offsets, convert = data.draw(st.lists(st.integers(0, len(text)))), from_utf8_in_order(text)
    assert [convert(to_utf8(text, offset)) for offset in offsets] == offsets


@quick
@given(texts, st.data())
def test_several_edits_can_be_undone(text, data):
    ends = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    new = st.sampled_from(["x", "yy\n"])
    edits = [Edit(a, b, data.draw(new)) for a, b in zip(ends[::2], ends[1::2], strict=False)]
    edited = applied(edits, text)
    assert applied(undoing(edits, text), edited) == text
    assert all(edited.startswith(edit.text, moved(edits, edit.start)) for edit in edits)


@quick
@given(sources, sources)
def test_remembering_the_start_of_a_text_changes_nothing(start, rest):
    text = f"{start}\n\n{rest}"
    assert _masked(text) == _mask(text)


def test_header():
    text = "/- c -/\nmodule\n\npublic import A.B -- c\nimport all «C d».E\n/-! import X -/"
    assert header(text).imports == ("Init", "A.B", "«C d».E")
    assert text[: header(text).stop].endswith(".E")
    assert header("prelude\nimport Init.Core").imports == ("Init.Core",)
