"""Broken proofs, mended through the command and the server, and judged by plain `lean`."""

import json
import re

import pytest
from editor import Editor, RequestError, apply, judge

PRELUDE = """opaque f : Nat → Nat
opaque p : Nat → Prop
axiom f_zero : f 0 = 1
axiom f_one : f 1 = 2
axiom p_step {n : Nat} : p n → p (f n)
def Count := Nat
opaque g {α : Type} : List α → Nat
axiom g_twice {α : Type} (l : List α) : g (l ++ l) = 0
@[deprecated f_zero (since := "2025-01-01")] axiom old_zero : f 0 = 1
"""
# `⟪old‖new⟫` is what the repair must change. `⟪old‖…⟫` leaves the new text to the search.
CASES = {
    "lemma": "(a : Nat) : f (a + 1) = f (1 + a) := by\n  rw [⟪Nat.add_commute‖Nat.add_comm⟫] -- 𝔸",
    "term": "(h : p 0) : p (f (f 0)) :=\n  ⟪p_next_step (p_next_step‖p_step (p_step⟫ h)",
    "field": "(a b : Nat) (h : f a = b) : b = f a := by\n  exact h.⟪symmetric‖symm⟫",
    "hypothesis": "(hp : p 1) (k : p 2) : p 1 ∧ p (f 1) := by\n  constructor\n"
    "  · exact ⟪h‖hp⟫\n  · exact p_step ⟪h‖hp⟫",
    "dotted": "(a b : Nat) (hab : f a = b) : b = f a := by\n  exact ⟪H‖hab⟫.symm",
    "deprecated": ": f 0 = 1 := by\n  rw [⟪old_zero‖f_zero⟫]",
    "alternative": "(n : Nat) : n = 0 ∨ 0 < n := by\n  cases n with\n  | zero => simp\n"
    "  | ⟪successor‖succ⟫ k => omega",
    "new_case": "(n : Nat) : n = 0 ∨ 0 < n := by\n  cases n with\n"
    "  | zero => simp⟪‖\n  | succ =>…⟫",
    "no_goals": ": f 0 = 1 := by\n  rw [f_zero] -- stays⟪\n  rfl‖⟫",
    "no_progress": "(h : p 0) : p (f 0) := by\n  ⟪simp only []\n  ‖⟫-- why\n  exact p_step h",
    "two_in_a_row": "(h : p 1) : p (f (f 0)) := by\n  rw [⟪f_zero'‖f_zero⟫]\n"
    "  ⟪dsimp only\n  ‖⟫exact p_step h",
    "stale_rule": ": f 0 = 1 := by\n  rw [⟪f_one, ‖⟫f_zero]",
    "short_list": ": f 0 + f 1 = 3 := by\n  simp only [f_zero⟪‖, f_one⟫]",
    "no_intro": ": p 3 → p (f 3) := by\n  ⟪‖intro h\n  ⟫exact p_step h",
    "last_step": "(a b : Nat) (h : a < b) : a + f 0 ≤ b := by\n  rw [f_zero] -- then⟪‖…⟫",
    "branch": "(a b : Nat) (h : a + 2 < b) : f 0 = 1 ∧ a < b := by\n  constructor\n"
    "  · exact f_zero\n  · ⟪exact h.trans (by\n      -- a remark\n      trivial)‖…⟫",
    "unknown_tactic": "(a b : Nat) (h : a < b) : a ≤ b := by\n  ⟪gone_tactic [h]\n  done‖…⟫",
    "stray_quote": "(n : Nat) (h' : f n = 1) : f n < 2 := by\n  rw [h⟪\"‖'⟫] -- kept\n  decide",
    "open_bracket": ": f 0 = 1 := by\n  rw [f_zero⟪‖]⟫",
    "misspelt": "(a b : Nat) (h : a < b) : a ≤ b := by\n  ⟪omgea‖omega⟫",
    "not_imported": "(a b : Nat) : f (a * b) = f (b * a) := by ⟪ring‖…⟫",
    "needless_name": "(n : Nat) : n ≤ n + 1 := by\n  simp⟪ [nope]‖⟫",
    "gone_case": "(n : Nat) : 0 ≤ n := by\n  cases n with\n  | zero => simp\n"
    "  | succ k => simp⟪\n  | third => simp‖⟫",
    "goal_order": ": f 0 = 1 ∧ f 1 = 2 := by\n  constructor\n"
    "  · exact ⟪f_one‖f_zero⟫\n  · exact ⟪f_zero‖f_one⟫",
    "goal_number": ": f 0 = 1 ∧ 1 = 1 := by\n  refine ⟨?vc1, ?vc2⟩\n"
    "  case ⟪vc2‖vc1⟫ => exact f_zero\n  all_goals rfl",
    "unfolding": "(l : List Count) : @g Nat (l ++ l : List Count) = 0 := by\n"
    "  ⟪‖set_option backward.isDefEq.respectTransparency false in\n  ⟫rw [g_twice]",
    "beside_sorry": ": p 0 ∧ f 0 = 1 := by\n  refine ⟨by sorry, by rw [⟪f_zer‖f_zero⟫]⟩",
    "equations": ": ∀ n, n < 2 → f n = n + 1\n  | 0, _ => ⟪f_zer‖f_zero⟫\n  | 1, _ => f_one",
}
OTHER_DECLARATIONS = """def small : {n : Nat // n < 2} := ⟨f 0, by rw [⟪f_zer‖f_zero⟫]; decide⟩
mutual
  theorem one : 1 + 1 = 2 := by decide⟪; rfl‖⟫
  theorem other (x : Nat) : 0 + x = x := by rw [Nat.zero_⟪plus‖add⟫]
end
theorem bare : 2 = 2 := by⟪‖ rfl⟫
infixl:65 " +++ " => Nat.add
instance : Inhabited {n : Nat // 0 < n} where
  default := ⟨1, by simp⟪; omega‖⟫⟩
"""
HOPELESS = """theorem wrong (a : Nat) : a + 1 < 3 := by
  omega
theorem misstated (a : Nat) : a = Nat.missing a := by
  simp
def number : Nat := by
  exact Nat.zer
"""
LAZY = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
}
BROKEN = "-- 𝔸\ntheorem t (a b : Nat) (hab : a < b) : a ≤ b := by\n  exact Nat.le_of_lt ‸h\n"


def side(marked, which):
    first, *rest = marked.split("⟪")
    return first + "".join(p.split("⟫")[0].split("‖")[which] + p.split("⟫")[1] for p in rest)


@pytest.fixture(scope="module")
def repaired(tactful, tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / "Broken.lean"
    theorems = [f"theorem {name}_case {case}\n" for name, case in CASES.items()]
    path.write_text(side("\n".join([PRELUDE, *theorems, OTHER_DECLARATIONS]), 0), encoding="utf-8")
    done = tactful("repair", path, "--write", "--json", "--time", 30)
    return done, path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", CASES)
def test_the_smallest_change_is_made(repaired, name):
    got = repaired[1].split(f"theorem {name}_case ")[1].split("\n\n")[0]
    wanted, is_open, _ = side(CASES[name], 1).partition("…")
    assert got.startswith(wanted) if is_open else got == wanted


def test_lean_accepts_the_file_and_its_comments_stay(repaired, toolchain):
    done, text = repaired
    assert done.returncode == 0, done.stdout
    assert judge(toolchain, text)[0] == []
    assert re.findall("--.*", text) == [
        "-- 𝔸",
        "-- stays",
        "-- why",
        "-- then",
        "-- a remark",
        "-- kept",
    ]
    assert text.count(" sorry") == 1 and text.endswith(side(OTHER_DECLARATIONS, 1))
    assert "done" not in text.partition("not_imported")[2]
    report = json.loads(done.stdout)
    assert (report["mended"], report["remaining"]) == (len(CASES) + 5, 0)
    assert report["files"][0]["proofs"][0]["message"] == "replace Nat.add_commute with Nat.add_comm"


def test_statements_and_data_are_left_alone(tactful, tmp_path):
    path = tmp_path / "Hopeless.lean"
    path.write_text(HOPELESS)
    done = tactful("repair", path, "--write", "--time", 30, "--without", "model")
    assert (done.returncode, done.stdout, path.read_text()) == (1, "", HOPELESS)
    assert "the theorem is false for a := " in done.stderr
    assert done.stderr.count("the error is not in a proof") == 2


def code_actions(editor, at, trigger, diagnostics=False):
    span = {"start": at["position"], "end": at["position"]}
    errors = [{"range": span, "severity": 1, "message": "Unknown identifier"}] * diagnostics
    context = {"diagnostics": errors, "triggerKind": trigger}
    params = {"textDocument": at["textDocument"], "range": span, "context": context}
    return editor.request("textDocument/codeAction", params)


def test_the_quick_fix_searches_only_when_it_is_chosen(tmp_path):
    with Editor({"searchSeconds": 60}, capabilities=LAZY) as editor:
        text, at = editor.open(tmp_path / "A.lean", BROKEN)
        assert code_actions(editor, at, trigger=2) == []
        (automatic,) = code_actions(editor, at, trigger=2, diagnostics=True)
        (invoked,) = code_actions(editor, at, trigger=1)
        assert "edit" not in automatic and automatic["data"] == invoked["data"]
        (change,) = editor.request("codeAction/resolve", automatic)["edit"]["documentChanges"]
        (edit,) = change["edits"]
        mended = apply(text, edit["range"], edit["newText"])
        assert (mended, change["textDocument"]["version"]) == (text.replace("lt h", "lt hab"), 1)
        editor.change(at, {"text": mended})
        with pytest.raises(RequestError, match="has changed"):
            editor.request("codeAction/resolve", automatic)
        assert code_actions(editor, at, trigger=1) == []


def test_a_client_that_cannot_resolve_gets_the_edit_when_it_asks(tmp_path):
    with Editor({"searchSeconds": 60}) as editor:
        _, at = editor.open(tmp_path / "A.lean", BROKEN)
        assert code_actions(editor, at, trigger=2, diagnostics=True) == []
        (action,) = code_actions(editor, at, trigger=1)
        assert action["title"] == "Repair: replace h with hab" and action["edit"]["changes"]


def test_without_the_plugin_only_a_name_that_matters_is_replaced(tactful, tmp_path, broken_plugin):
    marked = (
        "theorem a (n : Nat) : 0 + n = n := by\n  rw [Nat.zero_⟪plus‖add⟫]\n"
        "theorem b (n : Nat) : n ≤ n + 1 := by\n  simp [gone]\n"
    )
    (path := tmp_path / "A.lean").write_text(side(marked, 0), "utf-8")
    done = tactful("repair", path, "--write", "--time", 5, "--without=model", env=broken_plugin)
    assert (done.returncode, path.read_text("utf-8")) == (1, side(marked, 1))
