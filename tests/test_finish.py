"""Drafts, finished through the command and the server, and judged by plain `lean`."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from editor import Editor, RequestError, apply, judge
from test_repair import side

from benchmarks.finish import statements
from copilot.repair.clock import MOST_UNCOUNTED, Clock

GOALS = Path(__file__).parent / "goals"
QUICK = ["--time", 1, "--without=model", "--without=memory", "--without=premises"]
# `⟪old‖new⟫` is what must change.
DRAFTS = {
    "closers": "(a b : Nat) (h : a < b) : a ≤ b ∧ a * b = b * a := by\n  constructor\n"
    "  · ⟪linarith [h,\n      h]‖omega⟫ -- stays\n  · ⟪ring‖grind⟫",
    "witness": ": ∃ a b : Nat, a + b = 3 := by\n  ⟪use 1, 2‖exists 1, 2⟫",
    "conditions": "(a : Nat) : (if a < 3 then a else 0) < 3 := by\n"
    "  ⟪split_ifs with h‖split <;> rename_i h⟫\n  · exact h\n  · ⟪norm_num‖simp⟫",
    "induction": "(n : Nat) : 0 + n = n := by\n"
    "  ⟪induction' n with k ih‖induction n with | zero => ?_ | succ k ih => ?_⟫\n"
    "  · rfl\n  · exact ⟪congr_arg‖congrArg⟫ (· + 1) ih",
    "ascription": "(n : Nat) (h : 1 < n) : 0 < n :=\n"
    "  Nat.pos_of_ne_zero (by ⟪linarith‖omega⟫ : n ≠ 0)",
    "lean3": "(p q : Prop) (h : p ∧ q) : q ∧ p := ⟪begin‖by⟫\n"
    "  ⟪cases h with hp hq,‖rcases h with ⟨hp, hq⟩⟫ -- both\n"
    "  ⟪split,‖constructor⟫\n  { exact hq }⟪,‖⟫\n  { exact hp }⟪\nend‖⟫",
    "lambda": ": ∀ n : Nat, 0 + n = n := ⟪λ n, nat‖fun n => Nat⟫.zero_add n",
    "mathlib_name": "(a b c : Int) (h : a ≤ b) (k : b ≤ c) : a ≤ c := ⟪‖Int.⟫le_trans h k",
    "order": "(a b c : Nat) (h : a < b) (k : b ≤ c) : a < c := by\n"
    "  exact Nat.lt_of_lt_of_le ⟪k h‖h k⟫",
    "implicit": "(a : Nat) : a ∈ [a] := by\n  exact List.mem_cons_self⟪ a []‖⟫",
    "tag": "(p : Prop) (h : p) : p ∧ True := by\n  constructor\n"
    "  case ⟪fst‖left⟫ => exact h\n  case right => trivial",
    "shifted": "(a : Nat) : ∀ b, a < b → a ≤ b := by\n  intros\n"
    "  rename_i ⟪c ‖⟫b h\n  exact Nat.le_of_lt h",
    "unindented": "(n : Nat) : n < n + 1 := by\n⟪‖  ⟫have h := n\n⟪linarith‖  omega⟫\n-- the next",
    "implicit_fields": "(n : Nat) (h : 1 ≤ n) : 0 < n := by\n  induction h with\n"
    "  | refl => decide\n  | ⟪‖@⟫step m _ ih => exact Nat.succ_pos m",
    "generalized": "(l : List Nat) (a : Nat) : a ≤ l.foldl (fun b _ => b + 1) a := by\n"
    "  induction l⟪‖ generalizing a⟫ with\n  | nil => exact Nat.le_refl a\n"
    "  | cons x l ih => apply Nat.le_of_succ_le; apply ih",
    "values": "(n : Nat) (h : 0 < n) (k : n < 3) : n ∣ 2 := by\n"
    "  ⟪interval_cases n‖rcases (by omega : n = 1 ∨ n = 2) with rfl | rfl⟫\n"
    "  · exact Nat.one_dvd 2\n  · exact Nat.dvd_refl 2",
    "tuple": ": ∃ a b : Nat, a ≠ b := by\n  exact ⟨0, 1, ⟪rfl, ‖⟫by decide⟩",
    "helper": "(n : Nat) : n ≤ n + 1 := aux n\n"
    "where aux (n : Nat) : n ≤ n + 1 := by ⟪linarith‖omega⟫",
    "with_sorry": "(a b : Nat) (h : a < b) : a + 0 ≤ b ∧ True := by\n"
    "  rw [⟪‖Nat.⟫add_zero]\n  refine ⟨?_, trivial⟩\n  ⟪sorry‖omega⟫",
}
OTHERS = """⟪lemma‖theorem⟫ easy : 1 = 1 := rfl

def half (n : Nat) : Fin (n + 1) := ⟨n / 2, by ⟪linarith‖omega⟫⟩

def count (i n : Nat) : Nat := if i ≤ n then count (2 * i + 1) n + 1 else 0 -- note⟪‖
termination_by n + 1 - i⟫

def pivots (xs : List Nat) : Nat := match xs with
  | [] => 0
  | x :: r => pivots (r.filter (· < x)) + 1⟪‖
termination_by xs.length
decreasing_by all_goals (simp; grind)⟫

mutual
def ping (n i : Nat) : Nat := if i < n then pong n (2 * i + 1) else 0⟪‖
termination_by (n - i, 0)⟫
def pong (m j : Nat) : Nat := ping m j⟪‖
termination_by (m - j, 1)⟫
end
"""
HARD = """opaque p : Nat → Prop
theorem hard (n : Nat) (h : 0 < n) : p n ∧ 1 ≤ n ∧ True := by
  refine ⟨?_, ?_, ?_⟩
  · nlinarith [sq_nonneg (n - 1), h] -- -/ "
    /- block
       comment -/
    exact foo "a -/ b"
  · ⟪linarith‖omega⟫
  · ⟪sorry‖trivial⟫

theorem bold (n : Nat) : n ≤ n * n ∧ n < n + 1 := by
  constructor
  · have h : 1 ≤ n := by linarith
    exact Nat.le_mul_self n
  · ⟪linarith‖omega⟫

theorem junk (n : Nat) : p n := by
  simp only [] at at
  more ] words

def collatz (n : Nat) : Nat := if n ≤ 1 then 0 else collatz (if n % 2 = 0 then n / 2 else 3 * n + 1)
"""


def finished(tactful, path, text, *options):
    path.write_bytes(text.encode())
    done = tactful("finish", path, "--write", "--json", *options)
    # What the search writes for `True` may vary.
    after = re.sub(
        r"(?<=· )(?!sorry)[\w. ]+(?=\r?\n\r?\ntheorem bold)", "trivial", path.read_bytes().decode()
    )
    return done.returncode, json.loads(done.stdout), after


@pytest.fixture(scope="module")
def drafts(tactful, tmp_path_factory):
    marked = "\n".join([*(f"theorem {name}_draft {it}\n" for name, it in DRAFTS.items()), OTHERS])
    path = tmp_path_factory.mktemp("finish") / "Drafts.lean"
    return finished(tactful, path, side(marked, 0), "--time", 30, "--without=model")


@pytest.mark.parametrize("name", DRAFTS)
def test_a_draft_keeps_its_outline(drafts, name):
    assert drafts[2].split(f"theorem {name}_draft ")[1].split("\n\n")[0] == side(DRAFTS[name], 1)


def test_lean_accepts_the_drafts_and_each_is_reported(drafts, toolchain):
    status, report, text = drafts
    assert (status, judge(toolchain, text)[0]) == (0, []) and text.endswith(side(OTHERS, 1))
    assert (report["finished"], report["remaining"]) == (len(DRAFTS) + 5, 0)
    first = report["files"][0]["declarations"][0]
    assert (first["declaration"], first["goals"]) == ("closers_draft", [])
    assert first["changes"][1] == "replace `ring` with `grind`"


def test_the_shared_drafts_are_finished(tactful, toolchain, tmp_path):
    paths = [Path(shutil.copy(path, tmp_path)) for path in GOALS.glob("draft-*.lean")]
    assert tactful("finish", tmp_path, "--write", "--time", 60).returncode == 0 and paths
    for path in paths:
        old, new = (GOALS / path.name).read_text("utf-8"), path.read_text("utf-8")
        assert judge(toolchain, new)[0] == [] and "sorry" not in new
        assert statements(new) == statements(old)
        assert len(set(old.split("\n")) - set(new.split("\n"))) <= 2


def test_a_hard_branch_stays_as_it_was_and_costs_no_other(tactful, tmp_path):
    text = side(HARD, 0).replace("\n", "\r\n")
    status, report, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    assert (status, after) == (1, side(HARD, 1).replace("\n", "\r\n"))
    hard, bold, *_ = report["files"][0]["declarations"]
    assert [(goal["line"], goal["result"]) for goal in hard["goals"]] == [(4, "open")]
    assert bold["counterexample"] == {"values": {"n": "0"}, "theorem": False}
    assert "have h : 1 ≤ n" in bold["message"]


def test_with_partial_the_file_compiles_and_the_old_text_is_kept(tactful, toolchain, tmp_path):
    status, report, after = finished(
        tactful, tmp_path / "A.lean", side(HARD, 0), "--partial", *QUICK
    )
    assert (status, report["files"][0]["errors"], judge(toolchain, after)[0]) == (1, [], [])
    words = iter(after.split())
    assert all(word in words for word in side(HARD, 1).split())
    assert len(re.findall(r"\bsorry\b", after)) == report["remaining"] == 4


def test_a_false_have_outlasts_the_mending_of_an_earlier_branch(tactful, tmp_path):
    text = (
        "theorem t (n : Nat) : n ≤ n * n ∧ n ≤ n * n := by\n  refine ⟨?_, ?_⟩\n  · exact gone\n"
        "  · have h : 2 ≤ n := by omega\n    exact Nat.le_mul_self n\n"
    )
    _, report, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    assert after.endswith(text.partition("gone")[2])
    assert report["files"][0]["declarations"][0]["result"] == "false"


def test_a_false_have_behind_a_failing_step_is_not_written_around(tactful, tmp_path):
    text = (
        "theorem t (n : Nat) : n ≤ n * n := by\n  rw [Nat.add_comm]\n"
        "  have h : 1 ≤ n := by omega\n  exact Nat.le_mul_of_pos_left n h\n"
    )
    _, report, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    (found,) = report["files"][0]["declarations"]
    assert (after, found["counterexample"]) == (text, {"values": {"n": "0"}, "theorem": False})
    assert "have h : 1 ≤ n" in found["message"]


AWKWARD = """opaque p : Nat → Prop
theorem a (n : Nat) : p n ∧ n = n := ⟨by ⟪simp [gone]‖sorry⟫, by rfl⟩⟪‖
  -- simp [gone]⟫
theorem b : p 0 := by
  ⟪bogus "q
  r"‖-- bogus "q
  -- r"
  sorry⟫
theorem c (n : Nat) : 0 ≤ n := by
  have h : n < 3 := by -- claim
    ⟪omega‖-- omega
    sorry⟫
  exact Nat.zero_le n
"""


def test_with_partial_each_note_finds_a_place(tactful, tmp_path):
    _, report, after = finished(tactful, tmp_path / "A.lean", side(AWKWARD, 0), "--partial", *QUICK)
    assert (after, report["files"][0]["errors"]) == (side(AWKWARD, 1), [])


def test_a_branch_that_stays_broken_is_not_lost_when_its_neighbour_moves(tactful, tmp_path):
    text = (
        "opaque p : Nat → Prop\naxiom secret (n : Nat) : n * n * n = 1003003001 → p 0\n"
        "theorem t : p 0 ∧ p 2 := by\n  constructor\n"
        "  · have h : p 2 := by simp [precious]\n    exact h\n  · exact secret 1001 rfl\n"
    )
    _, _, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    assert "precious" in after and "sorry" not in after


def test_a_proof_in_lean_3_is_not_translated_by_half(tactful, tmp_path):
    text = "opaque p : Prop\ntheorem t : p ∧ True :=\n"
    text += "begin\n  split,\n  { simp },\n  { trivial },\nend\n"
    status, report, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    assert (status, after, report["files"][0]["declarations"][0]["changes"]) == (1, text, [])


def test_a_tactic_below_an_empty_line_is_translated_and_no_placeholder_stays(tactful, tmp_path):
    text = "example (a : Nat) : a < a + 1 := by\n  have h := a\n\n  linarith\n"
    unknown = "example (a : Nat) : a = a := by\n  foo\n"
    status, _, after = finished(tactful, tmp_path / "A.lean", text + unknown, *QUICK, "--time", 30)
    assert status == 0 and after.startswith(text.replace("linarith", "omega"))
    assert "done" not in after


def test_mathlibs_sign_for_the_numbers_is_named_as_the_cause(tactful, tmp_path):
    text = "theorem t (n : ℕ) : n < n + 1 := by\n  induction n <;> linarith\n"
    _, report, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    assert after == text and "own name is Nat" in report["files"][0]["declarations"][0]["message"]


def test_nothing_is_translated_where_lean_cannot_check_it(tactful, tmp_path):
    text = "theorem t (x : Nat) : x = Nat.gone x := by\n  nlinarith [sq_nonneg x]\n"
    status, report, after = finished(tactful, tmp_path / "A.lean", text, "--partial", *QUICK)
    assert (status, after) == (1, text)
    assert "Nat.gone" in report["files"][0]["declarations"][0]["message"]


THREE = """opaque f : Nat → Nat
axiom secret (n : Nat) : f n = 0
namespace Mine
theorem a : True ∧ True := by
  constructor
  · sorry
  · sorry
theorem b : f 1 = f 2 := sorry
theorem c (n : Nat) : n ≤ n := by linarith
"""


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("prove A.lean:7", [7]),
        ("prove A.lean:4:1", [6, 7]),
        ("prove A.lean --only Mine.b --using secret", [8]),
        ("finish A.lean:9", [9]),
        ("finish . --only b --only c --using secret", [8, 9]),
    ],
)
def test_a_line_or_a_name_selects(tactful, tmp_path, command, changed):
    (tmp_path / "A.lean").write_text(THREE, "utf-8")
    done = tactful(*command.split(), "--write", *QUICK, "--time", 30, cwd=tmp_path)
    lines = zip(
        THREE.split("\n"), (tmp_path / "A.lean").read_text("utf-8").split("\n"), strict=True
    )
    assert [n for n, (old, new) in enumerate(lines, 1) if old != new] == changed
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("A.lean:99", "has no line 99"),
        ("A.lean:3", "in no theorem or definition"),
        ("A.lean --only d", "no theorem or definition named d"),
        ("A.lean --using x;y", "is not a name"),
        ("A.lean --build", "needs a Lake project"),
    ],
)
def test_a_bad_selection_is_named(tactful, tmp_path, arguments, complaint):
    (tmp_path / "A.lean").write_text(THREE, "utf-8")
    done = tactful("finish", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and complaint in done.stderr


def test_one_command_gets_a_project_through_an_update(tactful, toolchain, tmp_path):
    sources = {
        "lakefile.toml": 'name = "p"\n[[lean_lib]]\nname = "P"\nglobs = ["P.+"]\n',
        "lake-manifest.json": '{"version": "1.1.0", "packages": []}',
        "P/Z.lean": "theorem z : True ∧ True := by\n  constructor\n"
        "  case fst => trivial\n  case right => trivial\n",
        "P/M.lean": "import P.Z\ntheorem m : True := z.1\n",
        "P/A.lean": "import P.M\ntheorem a : True := by\n  exact m\n  rfl\n",
        "P/Data.lean": "def n : Nat := true\n",
        "P/User.lean": "import P.Data\n",
    }
    (tmp_path / "P").mkdir()
    for name, text in sources.items():
        (tmp_path / name).write_text(text, "utf-8")
    done = tactful("repair", "--build", tmp_path, *QUICK, "--time", 30)
    assert done.returncode == 1 and "Mended 2 of 3 proofs" in done.stderr
    assert "User.lean:1:1: error: it imports P.Data, which does not build" in done.stderr
    asking = [toolchain.lake, "build", "--no-build", "P.A"]
    subprocess.run(asking, cwd=tmp_path, env=toolchain.environment, check=True)


def test_the_request_gives_edits_and_what_is_left(tmp_path):
    options = {"searchSeconds": 30, "without": ["model", "memory", "premises"]}
    with Editor(options) as editor:
        text, at = editor.open(tmp_path / "A.lean", "-- 𝔸‸\n" + side(HARD, 0))
        done = editor.request("tactful/finish", {**at, "names": ["bold"], "partial": True})
        for edit in reversed(done["edits"]):
            text = apply(text, edit["range"], edit["newText"])
        assert "1 ≤ n := sorry -- by linarith\n" in text and "  · linarith\n  · sorry" in text
        ((goal,),) = (one["goals"] for one in done["declarations"])
        assert (goal["result"], goal["range"]["start"]["line"], done["errors"]) == ("false", 13, [])
        with pytest.raises(RequestError, match="named nope"):
            editor.request("tactful/finish", {**at, "names": ["nope"]})


def test_without_the_plugin_names_are_replaced_and_sorries_filled(tactful, tmp_path, broken_plugin):
    marked = (
        "opaque p : Prop\ntheorem one (n : Nat) : 0 + n = n := by\n  rw [Nat.zero_⟪plus‖add⟫]\n"
        "theorem two (a b : Nat) (h : a < b) : a ≤ b ∧ p := by\n"
        "  constructor\n  · ⟪sorry‖omega⟫\n  · exact gone -- hard\n"
    )
    (path := tmp_path / "A.lean").write_text(side(marked, 0), "utf-8")
    done = tactful("finish", path, "--write", "--time", 4, "--without=model", env=broken_plugin)
    assert (done.returncode, path.read_text("utf-8")) == (1, side(marked, 1))


def test_a_slow_check_does_not_use_up_the_time_for_an_error(monkeypatch):
    passed = [0.0]
    monkeypatch.setattr("copilot.repair.clock.time", SimpleNamespace(monotonic=lambda: passed[0]))
    clock = Clock(5.0)
    for _ in range(MOST_UNCOUNTED + 1):
        with clock.checking():
            passed[0] += 6.0
    assert clock.now() == MOST_UNCOUNTED + 6.0


def test_an_example_that_is_meant_to_fail_is_not_left_to_do(tactful, tmp_path):
    text = "/-- error: Unknown identifier `x` -/\n#guard_msgs in\nexample : 1 = 1 := x\n"
    status, report, after = finished(tactful, tmp_path / "A.lean", text, *QUICK)
    assert (status, report["remaining"], after) == (0, 0, text)
