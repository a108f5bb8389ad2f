"""The quick fix that makes a theorem of a `have`."""

import pytest
from editor import Editor, apply, judge

REV = "def rev : List α → List α | [] => [] | x :: xs => rev xs ++ [x]\n\n"
LIFTS = {
    "above the comment, the docstring and the attributes": (
        REV
        + """\
-- Proved on a train 🚂.
/-- Twice is never. -/
@[simp] private theorem rev_rev {α : Type} (xs : List α) : rev (rev xs) = xs := by
  have rev_‸append (ys zs : List α) : rev (ys ++ zs) = rev zs ++ rev ys := by
    -- by the first 𝔩ist
    induction ys <;> simp_all [rev]
  induction xs <;> simp_all [rev, rev_append]
""",
        REV
        + """\
private theorem rev_append {α : Type} (ys zs : List α) : rev (ys ++ zs) = rev zs ++ rev ys := by
  -- by the first 𝔩ist
  induction ys <;> simp_all [rev]

-- Proved on a train 🚂.
/-- Twice is never. -/
@[simp] private theorem rev_rev {α : Type} (xs : List α) : rev (rev xs) = xs := by
  induction xs <;> simp_all [rev, rev_append]
""",
    ),
    "a proof that takes it from the hypotheses": (
        REV
        + """\
example (xs : List α) : rev (rev xs) = xs := by
  ‸have rev_append (ys zs : List α) : rev (ys ++ zs) = rev zs ++ rev ys := by
    induction ys <;> simp_all [rev]
  induction xs <;> simp_all [rev]
""",
        REV
        + """\
theorem rev_append (ys zs : List α) : rev (ys ++ zs) = rev zs ++ rev ys := by
  induction ys <;> simp_all [rev]

example (xs : List α) : rev (rev xs) = xs := by
  have rev_append := rev_append (α := α)
  induction xs <;> simp_all [rev]
""",
    ),
    "with the variables and the hypothesis that it needs": (
        """\
open Nat in
theorem Nat.far (a b c : Nat) (hc : c = 1) : ∀ k, a + k < b → a < b + c := by
  intro k hk
  have ‸h : succ a ≤ b := by omega -- the gap
  omega
""",
        """\
open Nat in
theorem Nat.far_h (a b : Nat) (k : Nat) (hk : a + k < b) : succ a ≤ b := by omega

open Nat in
theorem Nat.far (a b c : Nat) (hc : c = 1) : ∀ k, a + k < b → a < b + c := by
  intro k hk
  have h := far_h a b k hk -- the gap
  omega
""",
    ),
    "with an instance, and a name that a later theorem has": (
        """\
variable {β : Type}
theorem one [DecidableEq β] {γ : Type} [Inhabited γ] (x : β) : [x].count x = 1 := by
  have ‸counted : [x].count x = 1 := by simp
  exact counted
theorem counted : True := trivial
""",
        """\
variable {β : Type}
theorem one_counted [DecidableEq β] (x : β) : [x].count x = 1 := by simp

theorem one [DecidableEq β] {γ : Type} [Inhabited γ] (x : β) : [x].count x = 1 := by
  have counted := one_counted (β := β) x
  exact counted
theorem counted : True := trivial
""",
    ),
    "with each comment once, and beside what it speaks of": (
        """\
/- Header -/
/- On the
  bound. -/
open Nat in -- for succ
theorem bound (n : Nat) : n ≤ n + 1 := by
  have /- key -/ ‸step : n ≤ succ n := by
    omega -- linear
    -- or by simp
  -- at last
  exact step
""",
        """\
/- Header -/
open Nat in
/- key -/
theorem step (n : Nat) : n ≤ succ n := by
  omega -- linear
  -- or by simp

/- On the
  bound. -/
open Nat in -- for succ
theorem bound (n : Nat) : n ≤ n + 1 := by
  have step := step n
  -- at last
  exact step
""",
    ),
}


@pytest.fixture(scope="module")
def editor():
    with Editor({"searchSeconds": 1, "without": ["model", "premises", "memory"]}) as running:
        yield running


def lifted(editor, path, marked):
    text, at = editor.open(path, marked)
    span = {"start": at["position"], "end": at["position"]}
    params = {"textDocument": at["textDocument"], "range": span, "context": {"diagnostics": []}}
    for action in editor.request("textDocument/codeAction", params):
        if action["title"].startswith("Lift to a theorem"):
            for edit in reversed(action["edit"]["changes"][path.as_uri()]):
                text = apply(text, edit["range"], edit["newText"])
            return text
    return None


@pytest.mark.parametrize("case", LIFTS)
def test_a_have_becomes_a_theorem(editor, toolchain, tmp_path_factory, case):
    before, after = LIFTS[case]
    assert lifted(editor, tmp_path_factory.getbasetemp() / "Lifted.lean", before) == after
    assert judge(toolchain, after) == ([], False)


def test_line_ends_and_the_byte_order_mark_stay(editor, tmp_path_factory):
    before, after = ("\ufeff" + it.replace("\n", "\r\n") for it in next(iter(LIFTS.values())))
    assert lifted(editor, tmp_path_factory.getbasetemp() / "Lifted.lean", before) == after


@pytest.mark.parametrize(
    "proof",
    [
        "have ‸bad : n < n := by omega\n  rfl",
        "have ‸: n ≤ n := by omega\n  rfl",
        "have ‸good : n ≤ n := by omega\n  rw [",
        "-- have ‸good : n ≤ n := by omega\n  rfl",
    ],
    ids=["its proof fails", "no name", "the command does not parse", "a comment"],
)
def test_what_lean_would_not_accept_is_not_offered(editor, tmp_path_factory, proof):
    text = f"theorem same (n : Nat) : n = n := by\n  {proof}\n"
    assert lifted(editor, tmp_path_factory.getbasetemp() / "Lifted.lean", text) is None
