"""Nothing is called proved, mended, false or done unless it is."""

import json
import subprocess

import pytest
from editor import Editor, judge

QUICK = ["--without=model", "--time", 3]
GAP = "opaque f : Nat → Nat\n"


@pytest.fixture
def run(tactful, tmp_path):
    """Gives the exit status, the report on the file, and its text afterwards."""

    def run(command, text, *options, env=None):
        (path := tmp_path / "A.lean").write_text(text, "utf-8")
        done = tactful(command, path, "--write", "--json", *QUICK, *options, env=env)
        report = json.loads(done.stdout)
        return done.returncode, {**report, **report["files"][0]}, path.read_text("utf-8")

    return run


@pytest.mark.parametrize(
    "lemmas",
    [
        "@[simp] theorem wrong (n : Nat) : g n = 1 := sorry",
        "@[simp] theorem wrong (n : Nat) : g n = 1 := by omega",
        "private theorem wrong (n : Nat) : n = n + 1 := sorry\n"
        "@[simp] theorem fine (n : Nat) : g (f n) = 1 := absurd (wrong 0) (by decide)",
    ],
    ids=["sorry", "error", "further down"],
)
def test_a_lemma_with_a_counterexample_is_never_used(run, lemmas):
    goal = "theorem t (n : Nat) : g (f n) = 1 := by\n  sorry\n"
    status, report, text = run("prove", f"{GAP}def g (n : Nat) := n / 2\n{lemmas}\n{goal}")
    assert (status, report["sorries"][-1]["result"]) == (1, "open")
    assert "wrong, which is false for n := " in report["sorries"][-1]["message"]
    assert text.endswith(goal)


@pytest.mark.parametrize("fillers", [0, 3], ids=["one at a time", "together"])
@pytest.mark.parametrize(
    "step", ["have wrong : n < n := by\n      sorry", "obtain ⟨h, _⟩ : n < n ∧ True := sorry"]
)
def test_a_false_have_is_never_used(run, step, fillers):
    text = (
        f"{GAP}theorem t (n : Nat) : f n = 0 ∧ 0 < n + 1 := by\n"
        + "  have : n ≤ n + 1 := sorry\n" * fillers
        + f"  constructor\n  · {step}\n    sorry\n  · sorry\n"
        + "theorem u : f 1 = 0 ∧ 0 < 1 + 1 := sorry\n"
    )
    found = run("prove", text, "--time", 1)[1]["sorries"]
    assert [entry["result"] for entry in found[fillers:]] == ["false", "open", "proved", "open"]
    assert found[-1]["message"].endswith("uses t, which rests on a false goal")


def test_repair_does_not_build_on_a_false_have(run):
    text = f"{GAP}theorem t (n : Nat) : f n = 0 := by\n  have : n < n := sorry\n  exact nope\n"
    status, report, after = run("repair", text)
    assert (status, report["proofs"][0]["result"], after) == (1, "false", text)


def test_what_a_command_that_is_not_run_declares_is_no_variable(run):
    text = """import Lean
open Lean Elab Command
run_cmd elabCommand (← `(def $(mkIdent `gen) : Nat := 3))
theorem x : gen = 3 := sorry
"""
    report = run("prove", text, "--without=premises", "--without=memory")[1]
    assert report["sorries"][0]["result"] == "open"
    assert "does not run the `run_cmd`" in report["errors"][0]["message"]


def test_ghost_text_never_uses_a_lemma_whose_proof_fails_as_it_is_false(tmp_path):
    text = f"""{GAP}def g (n : Nat) := n / 2
@[simp] theorem wrong (n : Nat) : g n = 1 := by omega
theorem t (n : Nat) : g (f n) = 1 := by
  ‸sorry"""
    with Editor({"searchSeconds": 3}) as editor:
        _, at = editor.open(tmp_path / "A.lean", text)
        editor.request("tactful/suggest", at)
        shown = [
            s for r in editor.notifications_of("tactful/suggestions") for s in r["suggestions"]
        ]
    assert shown
    assert not [one for one in shown if one["closes"] or one["unproved"]]


def test_no_step_uses_a_false_lemma(tactful, tmp_path):
    (path := tmp_path / "A.lean").write_text(
        f"{GAP}def g (n : Nat) := n / 2\ntheorem wrong (n : Nat) : g n = 1 := sorry\n"
        "theorem t (n : Nat) : f (g n) = f n := by\n  sorry\n"
    )
    shown = json.loads(tactful("suggest", f"{path}:5:3", "--json", *QUICK).stdout)["suggestions"]
    assert shown
    assert not [step for step in shown if "wrong" in step["text"]]


def test_a_proof_that_rests_on_an_unproved_lemma_is_counted_apart(run):
    text = f"""{GAP}namespace N
@[simp] private theorem gap : f 0 = f 1 := sorry
theorem t : f 0 + 1 = f 1 + 1 := by
  sorry
theorem Other.trans : f 2 = f 3 := sorry
theorem u (a b c : Nat) (h : f a = b) (k : b = c) : f a = c := by
  sorry
"""
    status, report, _ = run("prove", text, "--time", 1)
    assert (status, report["closed"], report["conditional"], report["remaining"]) == (1, 1, 1, 2)
    _, leaning, _, own = report["sorries"]
    assert (leaning["closed"], leaning["result"]) == (False, "conditional")
    assert (leaning["unproved"], leaning["declaration"]) == (["N.gap"], "N.t")
    assert (own["result"], own["unproved"]) == ("proved", [])


@pytest.mark.parametrize("plugin", [True, False], ids=["plugin", "no plugin"])
@pytest.mark.parametrize("attribute", ["simp", "grind ="])
def test_an_unproved_import_is_noticed(run, toolchain, tmp_path, broken_plugin, plugin, attribute):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Base"\n')
    (tmp_path / "Base.lean").write_text(
        f"{GAP}@[{attribute}] theorem N.gap (n) : f n = 7 := sorry\n"
    )
    subprocess.run([toolchain.lake, "build", "Base"], cwd=tmp_path, env=toolchain.environment)
    only = [f"--without={source}" for source in ("premises", "memory", "structure")]
    text = "import Base\nexample : f 1 = 7 := by\n  sorry\n"
    status, report, _ = run("prove", text, *only, "--time", 9, env={} if plugin else broken_plugin)
    assert (status, report["sorries"][0]["unproved"]) == (1, ["N.gap"])


def test_repair_brings_in_no_unproved_lemma_and_names_the_authors(run):
    text = f"""{GAP}theorem f_zero : f 0 = 1 := sorry
axiom f_one : f 1 = 2
theorem new : f 0 = 1 := by
  exact f_zer
example : f 0 + f 1 = 3 := by
  rw [f_zero, f_on]
"""
    status, report, after = run("repair", text, "--time", 2)
    assert (status, after) == (1, text.replace("f_on]", "f_one]"))
    assert [(p["result"], p["unproved"]) for p in report["proofs"]] == [
        ("open", []),
        ("conditional", ["f_zero"]),
    ]


@pytest.mark.parametrize(
    "proof",
    [
        "rw [Nat.made_up]\n  sorry",
        "try skip\n  all_goals rw [Nat.made_up]\n  sorry",
        "apply Nat.made_up <;> sorry",
        "exact Nat.made_up sorry",
        "exact Nat.made_up\n  sorry",
        "have h : f n = 0 := by\n    exact Nat.made_up\n  sorry",
        "apply Nat.le_antisymm\n  sorry",
    ],
)
def test_a_step_that_only_a_sorry_absorbs_is_no_repair(run, proof):
    text = f"{GAP}theorem x (n : Nat) : f (n + 1) = f n := by\n  {proof}\n"
    status, report, after = run("repair", text, "--time", 1)
    assert (status, report["mended"], after) == (1, 0, text)


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("prove", "example : f 1 = f 2 := rfl"),
        ("repair", "theorm x : True := trivial"),
        ("repair", "#guard 1 = 2"),
        ("prove", "#eval g"),
        ("prove", "#eval do IO.println (g 3)"),
        ("prove", "/-- info: 5 -/ #guard_msgs in #eval 2 + 2"),
        ("prove", "structure S where f : Nat → Nat #eval S.mk id"),
    ],
)
def test_a_file_that_lean_rejects_is_not_done(tactful, tmp_path, command, error):
    (path := tmp_path / "A.lean").write_text(f"opaque f (n : Nat) : Nat := by exact 0\n{error}\n")
    done = tactful(command, path, "--time", 0.2, "--without=model")
    assert done.returncode == 1
    assert "A.lean:2:" in done.stderr
    assert "Lean rejects 1 file" in done.stderr
    assert "0 of 0" not in done.stderr


@pytest.mark.parametrize("plugin", [True, False], ids=["plugin", "no plugin"])
def test_a_file_that_lean_accepts_is_done(run, toolchain, broken_plugin, plugin):
    text = """theorem «my sorry [ thm» : "sorry" = "sorry" := rfl
/-- info: 2 -/
#guard_msgs in #eval 1 + 1
/-- error: Unknown identifier `g` -/
#guard_msgs in #check g
#eval do IO.println (← pure 1)
#guard 1 = 1
theorem t : 1 = 1 := by
  have text := "two
lines"
  sorry
#exit
example : 1 = 2 := sorry
"""
    status, report, after = run("prove", text, env={} if plugin else broken_plugin)
    assert (status, report["closed"], report["errors"]) == (0, 1, [])
    assert judge(toolchain, after) == ([], False)


def test_the_check_of_a_file_carries_out_no_action(run, tmp_path):
    write = f'IO.FS.writeFile "{tmp_path / "written"}" ""'
    text = f"""import Lean
notation "TODO" => sorry
structure Action (α : Type) where run : IO α
instance : MonadEval Action IO := ⟨Action.run⟩
def main := {write}
#eval main
#eval Action.mk main
#eval do main; Lean.logInfo "done"
#guard_msgs in #eval! main
run_cmd main
"""
    assert run("prove", text)[0] == 0
    assert not (tmp_path / "written").exists()


def test_a_theorem_is_called_false_only_if_it_is(run):
    text = """variable (n : Nat) (h : 10 < n)
example : 5 < n := by
  clear h
  sorry
include h
theorem t : 5 < n := by
  replace h : 0 < n := by omega
  sorry
theorem u : ∀ m, m < n
  | 0 => by omega
  | m + 1 => by clear h; sorry
"""
    found = [entry["counterexample"] for entry in run("prove", text)[1]["sorries"]]
    assert [one["theorem"] for one in found] == [False, False, True]
    assert 10 < int(found[2]["values"]["n"]) <= int(found[2]["values"]["m"])


@pytest.mark.parametrize("plugin", [True, False], ids=["plugin", "no plugin"])
def test_no_proof_chooses_a_value(run, broken_plugin, plugin):
    text = """def w : {m : Nat // m ≤ 10} := by
  apply Subtype.mk
  sorry
instance : Inhabited (Fin 3) := by
  constructor
  apply Fin.mk
  sorry
theorem t : ∃ m : Nat, m = 10 := by
  apply Exists.intro
  sorry
"""
    after = run("prove", text, env={} if plugin else broken_plugin)[2]
    assert after.startswith(text.removesuffix("sorry\n"))
    assert after != text


def test_repair_chooses_no_value(run):
    text = "def w : {m : Nat // m ≤ 10} := ⟨_, by exact Nat.le_reff _⟩\n"
    assert run("repair", text)[2] == text


@pytest.mark.parametrize("keyword", ["theorem", "def"])
def test_a_declaration_that_kills_lean_costs_only_itself(run, keyword):
    easy = "example (a b : Nat) (h : a < b) : a ≤ b := by\n  sorry\n"
    text = f"""import Lean
elab "crash" : tactic => IO.Process.exit 1
{easy}{keyword} killer : True ∧ True := by
  crash
  sorry
{easy}"""
    status, report, after = run("prove", text, "--without=premises", "--without=memory")
    assert (status, after.count("sorry")) == (1, 1)
    assert [entry["result"] for entry in report["sorries"]] == ["proved", "open", "proved"]
    assert "Lean stopped" in report["sorries"][1]["message"]


def test_positions_are_those_of_the_written_file(run):
    text = """def double : Nat → Nat
  | 0 => 0
  | n + 1 => double n + 2
theorem a_long_name_for_a_fact (the_number : Nat) : ∃ half, double the_number = 2 * half := by sorry
example (n : Nat) : 0 ≤ n ∧ n < 3 := ⟨sorry, sorry⟩
def broken : Nat := true
"""
    _, report, after = run("prove", text, "--time", 20)
    long, _, false, error = (
        after.split("\n")[entry["line"] - 1][entry["column"] - 1 :]
        for entry in [*report["sorries"], *report["errors"]]
    )
    assert after.count("\n") > text.count("\n")
    assert (long, false, error) == (report["sorries"][0]["proof"].split("\n")[0], "sorry⟩", "true")


def test_many_sorries_of_one_declaration_are_confirmed_together(run, toolchain, tmp_path):
    count = f'(← IO.FS.Handle.mk "{tmp_path / "runs"}" .append).putStr "x"'
    facts = [f"  have : a + {n} ≤ b + {n} := by sorry\n" for n in range(30)]
    facts[7] = "  have : 1 < a + 2 := id sorry\n"
    text = (
        f'import Lean\nelab "count" : tactic => do {count}\n'
        "theorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  count\n"
        + "".join(facts)
        + "  have : b < 3 := sorry\n  omega\n"
    )
    _, report, after = run("prove", text, "--without=premises", "--without=memory")
    assert (report["closed"], report["sorries"][-1]["result"]) == (30, "false")
    assert len((tmp_path / "runs").read_text()) <= 4
    assert judge(toolchain, after) == ([], True)


def test_a_failing_model_server_is_told_once(tactful, tmp_path, failing_server):
    for name in "AB":
        (tmp_path / f"{name}.lean").write_text(GAP + "example : f 0 = 1 := sorry\n" * 2)
    done = tactful("prove", tmp_path, "--time", 1)
    assert done.stderr.count("the model source failed") == 1, done.stderr
    with Editor({"searchSeconds": 1}) as editor:
        _, at = editor.open(tmp_path / "A.lean", GAP + "example : f 0 = 1 := ‸sorry\n" * 1)
        for _ in range(2):
            assert editor.request("tactful/fillSorries", at)["remaining"] == 1
        (shown,) = editor.notifications_of("window/showMessage")
        assert "the model source failed" in shown["message"]


def test_the_editor_is_told_all_four_results(tmp_path):
    text = f"""{GAP}theorem gap : f 0 = 1 := sorry
theorem leans : f 0 < 2 := sorry
theorem wrong (n : Nat) : n < 3 := sorry
theorem fine (n : Nat) : n < n + 1 := ‸sorry
def broken : Nat := true
"""
    with Editor({"searchSeconds": 2, "without": ["model"]}) as editor:
        _, at = editor.open(tmp_path / "A.lean", text)
        editor.request("tactful/premises", at)
        filled = editor.request("tactful/fillSorries", at)
        assert editor.request("tactful/suggest", at)["result"] == "proved"
    assert [(one["declaration"], one["result"]) for one in filled["sorries"]] == [
        ("gap", "open"),
        ("leans", "conditional"),
        ("wrong", "false"),
        ("fine", "proved"),
    ]
    assert [filled[count] for count in ("closed", "conditional", "remaining")] == [1, 1, 2]
    assert [error["range"]["start"]["line"] for error in filled["errors"]] == [5]
