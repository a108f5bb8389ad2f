"""The parts of retrieval that need no Lean."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copilot.errors import TactfulError
from copilot.paths import shipped_models
from copilot.premises.encoder import load_encoder
from copilot.premises.fingerprints import all_paths, pattern_paths
from copilot.premises.library import Library, Postings, View
from copilot.premises.locations import relocated
from copilot.premises.shapes import contains, distance
from copilot.premises.source import blank_comments, scan_declarations, with_citations
from copilot.premises.statement import Declaration, Import, Statement
from copilot.premises.store import Module
from copilot.premises.table import Lists, tabulate
from copilot.text import Document

quick = settings(max_examples=100, derandomize=True, deadline=None)
terms = st.recursive(
    st.integers(0, 2) | st.sampled_from([["0\tNat"], ["List.nil"]]),
    lambda inner: st.tuples(st.sampled_from(["f", "g\tNat", "GE.ge"]), inner, inner).map(list),
    max_leaves=8,
)


def substituted(term, values):
    if isinstance(term, int):
        return values[term]
    return [term[0], *(substituted(child, values) for child in term[1:])]


@quick
@given(terms, st.tuples(terms, terms, terms))
def test_a_pattern_matches_its_instances_and_their_paths_include_its_own(pattern, values):
    instance = substituted(pattern, values)
    general = Statement([0, 1, 2], [], pattern)
    assert distance(general, general) == 0
    assert distance(general, Statement([], [], instance)) < math.inf
    assert contains(general, Statement([], [], ["h", instance])) or isinstance(instance, int)
    assert set(pattern_paths(pattern)) <= set(pattern_paths(instance))
    assert set(pattern_paths(pattern)) <= all_paths(["h", 0, instance])


@quick
@given(st.lists(st.sets(st.integers(0, 20)), max_size=12), st.data())
def test_lists_and_postings_agree_with_plain_python(rows, data):
    rows = [sorted(value << 24 for value in row) for row in rows]
    lists = Lists.of(rows)
    chosen = data.draw(st.lists(st.sampled_from(range(len(rows))))) if rows else []
    taken = lists.take(np.array(chosen, np.intp))
    assert [list(taken[i]) for i in range(len(chosen))] == [rows[i] for i in chosen]
    key = data.draw(st.integers(0, 20)) << 24
    having = Postings(lists).rows(np.array([key], np.uint32))
    assert list(having) == [i for i, row in enumerate(rows) if key in row]


def lemma(name, named=()):
    return Declaration(name, "theorem", 0, 0, Statement([], [], [name]), named=named)


@pytest.fixture(scope="module")
def library():
    modules = [
        Module("Base", "", "", ()),
        Module("Middle", "", "", (Import("Base", public=False),)),
        Module("Apart", "", "", (Import("Base", public=True),)),
    ]
    declarations = [lemma("length"), lemma("reverse", ("length",)), lemma("add", ("length",))]
    return Library(modules, tabulate(declarations, load_encoder()), [1, 1, 1])


@pytest.mark.parametrize(("public_only", "seen"), [(False, [1, 1, 0]), (True, [0, 1, 0])])
def test_a_module_file_does_not_see_private_imports(library, public_only, seen):
    assert list(View.of(library, "Mine", ["Middle"], public_only=public_only).offered) == seen


def test_proofs_out_of_scope_leave_no_trace(library):
    view = View.of(library, "Mine", ["Middle"], public_only=False)
    assert list(view.named) == [1, 0, 0]
    for row, wanted in enumerate(([0, 1], [1, 0])):
        vector = library.table.vectors[row].astype(np.float32)
        assert list(library.nearest(vector, view.proofs_bitmap, 5)) == wanted


def test_citations_are_read_from_proofs_and_not_from_comments():
    text = blank_comments(
        "/- a\ncomment -/\n"
        "namespace A\nsection\ntheorem one : 1 = 1 := by rw [two] -- not three\nend\n"
        "private lemma B.four (h : Perm a b) : x := h.length_eq\nend A\ndef _root_.five := 5\n"
    )
    declarations, namespace = scan_declarations(text)
    declarations[1] = replace(declarations[1], statement=Statement([], [["Perm"]], 0))
    one, four, five = with_citations(declarations, text)
    assert (one.name, four.name, five.name, namespace) == ("A.one", "A.B.four", "five", "")
    assert (one.line, one.column) == (4, 8)
    assert "A.two" in one.named
    assert not any(name.endswith("three") for name in one.named)
    assert four.private and "Perm.length_eq" in four.named


@quick
@given(st.permutations(range(4)), st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_a_declaration_is_found_wherever_its_block_has_moved(order, gaps):
    blocks = [
        "namespace A\n@[simp] theorem t : p := h\nend A\n",
        "theorem t : p := h\n",
        "inductive Colour\n  | red\n  | green\n",
        "@[to_additive] theorem mul_t : p := h\n",
    ]
    built = {"A.t": (1, 16), "t": (3, 8), "Colour": (4, 10), "Colour.green": (6, 4)}
    built |= {"mul_t": (7, 23), "add_t": (7, 2)}
    text = "".join("-- theorem t\n" * gap + blocks[i] for i, gap in zip(order, gaps, strict=True))
    for name, (line, column) in built.items():
        before, now = Document("".join(blocks)), Document(text)
        found = now.line_column(relocated(now, name, built))
        assert (now.line(found[0]), found[1]) == (before.line(line), column)


def test_the_encoder_reads_signs_and_new_names():
    texts = ["nat add ≠ 0", "nat add = 0", "Nat.add_ne_zero", "Nat.add_eq_zero"]
    unequal, equal, ne, eq = load_encoder().encode(texts)
    assert unequal @ ne > unequal @ eq
    assert equal @ eq > equal @ ne
    goal, wanted, other = load_encoder().encode(
        ["frobenius quiver = 0", "frobeniusQuiver_zero", "sheafStalk_zero"]
    )
    assert goal @ wanted > goal @ other + 0.2


def test_the_encoder_is_a_sentence_transformers_model_and_others_load_by_name(tmp_path):
    texts = ["List.length_append : ≠ nat", "mem filter"]
    through_torch = load_encoder(str(shipped_models() / "encoder")).encode(texts)
    assert np.allclose(through_torch, load_encoder().encode(texts), atol=1e-5)
    with pytest.raises(TactfulError, match="encoder"):
        load_encoder(str(tmp_path))
