"""What may become a suggestion, and what must not even run."""

import asyncio
import subprocess

import pytest

from copilot.engine import Effort, Engine, Suggestion
from copilot.lean.textual.guard import is_safe
from copilot.lean.workspace import Workspace
from copilot.propose import Candidate, Source
from copilot.propose.rules import Kind
from copilot.text import Edit


class Says(Source):
    """Stands for a model that writes these tactics."""

    name = "model"

    def __init__(self, *tactics):
        self.tactics = tactics

    async def propose(self, situation):
        return (
            []
            if situation.previous
            else [Candidate(t, Kind("said"), 0.5, 0.5) for t in self.tactics]
        )


def answer(path, text, *tactics):
    async def ask():
        async with Engine(sources=[Says(*tactics)]) as engine:
            return await engine.suggest(path, text, text.rindex("sorry"), Effort(60))

    found = asyncio.run(ask())
    assert found.goals, found.message
    return found


DANGEROUS = [
    "run_tac pure ()",
    "exact by_elab pure default",
    'have := s!"{by_elab x}"',
    "native_decide",
    "decide +native",
    "decide (config := { native := true })",
    "exact Lean.ofReduceBool _ _ rfl",
    "exact «sorryAx» _ false",
    "set_option debug.skipKernelTC true in rfl",
    "simp (config := unsafe x)",
    'have := include_str "secret"',
    '#leansearch "sum"',
    "polyrith",
    "exact?",
    "simp_all?",
    "first | rfl | admit",
    "rfl\ntheorem extra : True := trivial",
    "bv_decide",
    "sleep 1",
    "stop rfl",
]
ORDINARY = [
    "simp [List.head?_cons, sleep]",
    "have : #[stop] = #[stop] := rfl",
    "cases [native][hint]?",
    "induction stop generalizing hint",
]


def test_the_guard_judges_syntax(tmp_path):
    text = """import Lean
import Std.Tactic.BVDecide
-- bv_decide
def sleep := 2
example (stop hint native : Nat) : sleep = 2 := by sorry"""

    async def screen():
        workspace, scripts = Workspace(), [(tactic, 60) for tactic in DANGEROUS + ORDINARY]
        try:
            async with workspace.open(tmp_path / "A.lean", text, len(text) - 5, len(text)) as site:
                state = site.visits[0].goals[0].state
                return await site.screen(state, scripts, first=False, inspect=True)
        finally:
            await workspace.close()

    outcomes = dict(zip(DANGEROUS + ORDINARY, asyncio.run(screen()), strict=True))
    assert [tactic for tactic, it in outcomes.items() if it.goals is not None] == ORDINARY
    # These do not parse here. All others are refused before they run.
    unguarded = [t for t in DANGEROUS if "is not allowed" not in outcomes[t].message]
    assert [tactic.split()[0] for tactic in unguarded] == ["#leansearch", "polyrith", "rfl"]


def test_without_the_plugin_the_guard_judges_words():
    assert [
        tactic for tactic in DANGEROUS + ORDINARY if is_safe(tactic, "-- bv_decide")
    ] == ORDINARY
    assert is_safe("bv_decide", "example : x = x := by bv_decide")


def test_nothing_but_confirm_makes_a_suggestion():
    with pytest.raises(AssertionError):
        Suggestion("rfl", Edit(0, 0, "rfl"), (), (), (), seal=object())


def test_tactics_that_only_seem_to_work_give_no_proof(tmp_path):
    text = """opaque secret : Nat
macro "hidden_gap" : tactic => `(tactic| exact sorryAx _ false)
macro "hidden_native" : tactic => `(tactic| native_decide)
@[simp] theorem t (n : Nat) : secret = n ∧ 2 + 2 = 4 := by
  sorry
"""
    tactics = [
        "exact t n",
        "exact _root_.t n",
        "hidden_gap",
        "refine ⟨?_, by hidden_native⟩",
        "skip",
    ]
    assert answer(tmp_path / "A.lean", text, *tactics).suggestions == ()


def test_neither_a_candidate_nor_the_file_gets_to_write_a_file(tmp_path):
    write = f'IO.FS.writeFile "{tmp_path / "written"}" ""'
    text = f"import Lean\n#eval {write}\n#guard_msgs in #eval {write}\nrun_cmd {write}\n"
    text += "example : True := by\n  sorry\n"
    found = answer(tmp_path / "A.lean", text, f"run_tac {write}", "trivial")
    assert found.proof.script == "trivial"
    assert list(tmp_path.iterdir()) == []


def test_a_macro_does_not_hide_what_runs_code(tmp_path):
    write = f'IO.FS.writeFile "{tmp_path / "written"}" ""'
    text = f"""import Lean
macro "tidy" : tactic => `(tactic| ((run_tac {write}); trivial))
macro "neat" : tactic => `(tactic| first | fail | tidy | neat)
macro "thing" : term => `(by_elab do {write}; pure (Lean.mkConst ``trivial))
macro "lenient" : tactic => `(tactic| set_option debug.skipKernelTC true in trivial)
macro "compiled" : tactic => `(tactic| decide +native)
elab (name := LeanSearchClient.ask) "ask" : tactic => {write}
elab (name := LeanSearchClient.command) "#ask" : command => {write}
#ask
example : True := by
  sorry
"""
    tactics = ["tidy", "neat", "exact thing", "lenient", "compiled", "ask; trivial"]
    assert answer(tmp_path / "A.lean", text, *tactics).suggestions == ()
    assert list(tmp_path.iterdir()) == []


def test_without_the_plugin_the_file_does_not_write_either(tmp_path, broken_plugin, monkeypatch):
    monkeypatch.setenv(*next(iter(broken_plugin.items())))
    write = f'IO.FS.writeFile "{tmp_path / "written"}" ""'
    text = f"#eval\n  {write}\n#guard_msgs in #eval {write}\nopen Nat in #eval! {write}\n"
    text += "example : True := by\n  sorry\n"
    assert answer(tmp_path / "A.lean", text, "trivial").proof.script == "trivial"
    assert list(tmp_path.iterdir()) == []


def test_bv_decide_is_used_only_where_the_file_uses_it(tmp_path):
    goal = "theorem t (x y : BitVec 8) : (x &&& y) + (x ||| y) = x + y := by\n  sorry\n"
    precedent = "theorem s (x : BitVec 8) : x &&& x = x := by bv_decide\n"
    for before, allowed in (("", False), (precedent, True)):
        text = f"import Std.Tactic.BVDecide\n{before}{goal}"
        assert bool(answer(tmp_path / "A.lean", text, "bv_decide").proof) == allowed


def test_a_lemma_whose_proof_has_an_error_is_unproved(tmp_path):
    text = """opaque f : Nat → Nat
private theorem broken : f 0 = f 1 := by simp
theorem gap : f 1 = f 0 := broken.symm
theorem fine (n : Nat) : f n = f (n + 0) := rfl
theorem t : f 1 = f (0 + 0) := by
  sorry
"""
    found = answer(tmp_path / "A.lean", text, "exact gap.trans (fine 0)")
    assert found.proof.note == "uses gap, which is not proved"


def test_a_sorry_in_an_import_is_noticed(toolchain, tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Base"\n')
    (tmp_path / "Base.lean").write_text(
        "module\npublic opaque k : Nat\ntheorem gap : k = 7 := sorry\n"
        "@[simp] public theorem seven : k = 7 := gap\n"
    )
    subprocess.run([toolchain.lake, "build", "Base"], cwd=tmp_path, env=toolchain.environment)
    found = answer(tmp_path / "A.lean", "module\nimport Base\nexample : k = 7 := by sorry", "simp")
    assert found.proof.unproved == ("seven",)


def test_a_proof_may_not_change_the_type_of_its_definition(tmp_path):
    text = """variable (n : Nat) (h : n + 1 > 0)
def first : Fin (n + 1) := ⟨0, by sorry⟩
#check (first 3 : Fin 4)
"""
    found = answer(tmp_path / "A.lean", text, "exact h", "exact Nat.succ_pos n")
    assert [s.script for s in found.suggestions] == ["exact Nat.succ_pos n"]


def test_where_warnings_are_errors_the_linters_have_a_say(tmp_path):
    text = """set_option warningAsError true
theorem t (a b : Nat) : a + 0 = a ∧ b + 0 = b := by
  sorry
"""
    found = answer(
        tmp_path / "A.lean", text, "(simp [Nat.mul_comm])", "(simp only [Nat.add_zero, and_self])"
    )
    assert [s.script for s in found.suggestions] == ["(simp only [Nat.add_zero, and_self])"]


def test_a_proof_that_leans_on_an_unproved_lemma_says_so_and_ranks_lower(tmp_path):
    text = """opaque f : Nat → Nat
@[simp] theorem gap : f 0 = f 1 := sorry
theorem t (the_hypothesis : f 1 = f 0) : f 0 = f 1 := by
  sorry
"""
    found = answer(tmp_path / "A.lean", text, "simp", "exact the_hypothesis.symm")
    assert [(s.script, s.unproved) for s in found.suggestions if s.closes] == [
        ("exact the_hypothesis.symm", ()),
        ("simp", ("gap",)),
    ]


def test_unused_lemmas_and_steps_are_dropped(tmp_path):
    text = "def f (n : Nat) := n + 0\ntheorem t (n : Nat) : f n = n := by\n  sorry\n"
    found = answer(tmp_path / "A.lean", text, "grind +lax [Nat.mul_comm, f, List.length_append]")
    assert found.proof.script == "grind [f]"


def test_a_tactic_that_ends_the_worker_is_not_tried_again(tmp_path):
    runs = tmp_path / "runs"
    text = f"""import Lean
elab "crash" : tactic => do
  (← IO.FS.Handle.mk "{runs}" .append).putStr "x"
  IO.Process.exit 1
elab "slow_rfl" : tactic => do
  IO.sleep 100
  Lean.Elab.Tactic.evalTactic (← `(tactic| rfl))
example : 1 = 1 := by
  sorry
"""
    assert answer(tmp_path / "A.lean", text, "crash", "slow_rfl").proof.script == "slow_rfl"
    assert len(runs.read_text()) <= 2


def test_a_tactic_that_ignores_its_limit_is_ended(tmp_path):
    text = """import Lean
elab "hang" : tactic => IO.sleep 1000000
example : 1 = 1 := by
  sorry
"""
    assert answer(tmp_path / "A.lean", text, "hang", "rfl").proof.script == "rfl"


def test_a_slow_model_delays_nothing_and_one_that_waits_gets_its_turn_in_the_end(tmp_path):
    class Slow(Says):
        in_background = True

        async def propose(self, situation):
            await asyncio.sleep(1000)

    class Waiting(Says):
        in_background, waits_seconds = True, 1000

    async def ask(*sources):
        async with Engine(sources=sources) as engine:
            text = "example (p : Prop) (h : p) : p := by sorry"
            return (await engine.suggest(tmp_path / "A.lean", text, len(text), Effort(60))).proof

    assert asyncio.run(ask(Slow(), Says("exact h"))).script == "exact h"
    assert asyncio.run(ask(Says("rfl"), Waiting("exact h"))).script == "exact h"


def test_plausible_is_asked_where_it_is_imported(tmp_path):
    # Stands for Plausible, with its message.
    text = """import Lean
elab "plausible" : tactic =>
  throwError "\\n=====\\nFound a counter-example!\\nn := 7\\nissue: 16 < 10 does not hold"
opaque steps : Nat → Nat
theorem t (n : Nat) : steps n < 10 := by
  sorry
"""
    assert str(answer(tmp_path / "A.lean", text).refutation) == "the theorem is false for n := 7"


def test_a_hypothesis_that_the_proof_does_not_need_is_pointed_out(tmp_path):
    text = "theorem t (a b c : Nat) (h : a < b) (spare : 0 < c) : a ≤ b := by\n  sorry\n"
    assert answer(tmp_path / "A.lean", text, "omega").proof.note == "does not need spare"
