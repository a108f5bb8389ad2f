"""The proof benchmark must not flatter Tactful or lose results."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.proofs import results
from benchmarks.proofs.baseline import run_lean
from benchmarks.proofs.judge import judge
from benchmarks.proofs.problems import find_problems, sample

ROOT = Path(__file__).parents[1]
EXERCISES = ROOT / "benchmarks" / "exercises"
SOURCE = """/-- A comment with `theorem no : False := by sorry` in it. -/
@[simp] theorem easy (a b : Nat) (h : a < b := by decide) : let c := a; c ≤ b := by
  intro c
  -- why
  omega

theorem term : True := trivial

theorem cases : ∀ n : Nat, n = n
  | 0 => by have h : True := by trivial
            rfl
  | _ + 1 => rfl

theorem hard : ∃ p q : Nat, 1 < p ∧ 1 < q ∧ p * q = 829348951 := by refine ⟨7919, 104729, ?_⟩
                                                                    decide

theorem copy : ∃ p q : Nat, 1 < p ∧ 1 < q ∧ p * q = 829348951 := ⟨7919, 104729, by decide⟩
"""


@pytest.fixture
def project(tmp_path, toolchain):
    """Built, so that the removed proofs are there for an index to find."""
    root = tmp_path / "project"
    root.mkdir()
    (root / "lakefile.toml").write_text('name = "small"\n[[lean_lib]]\nname = "Small"\n')
    (root / "Small.lean").write_text(SOURCE, encoding="utf-8")
    subprocess.run(
        [toolchain.lake, "build", "Small"], cwd=root, env=toolchain.environment, check=True
    )
    return root


def test_tactic_proofs_are_found_and_split_into_steps():
    easy, hard = find_problems(SOURCE)
    assert (easy.name, easy.steps(SOURCE)) == ("easy", ["intro c", "omega"])
    assert hard.steps(SOURCE) == ["refine ⟨7919, 104729, ?_⟩", "decide"]
    assert hard.posed(SOURCE).endswith("= 829348951 := by\n  sorry")
    assert "7919" not in hard.posed(SOURCE)


def test_a_larger_sample_extends_a_smaller_one():
    def drawn(count, seed):
        batches = sample("tune", EXERCISES / "tune", count, 4, seed)
        return {batch.identify(problem) for batch in batches for problem in batch.problems}

    assert len(drawn(7, 0)) == 7
    assert drawn(7, 0) < drawn(15, 0) != drawn(15, 1)


@pytest.mark.parametrize(
    "path", sorted(EXERCISES.rglob("*.lean")), ids=lambda p: "-".join(p.parts[-2:])
)
def test_every_exercise_is_posed_and_its_reference_proof_checks(path, tmp_path):
    (batch,) = sample("exercises", path, 100, 100, 0)
    assert len(batch.problems) == batch.text.count("\ntheorem ")
    proofs = {problem: batch.text[problem.proof_start : problem.stop] for problem in batch.problems}
    assert judge(batch, proofs, tmp_path / "Written.lean") == {}


@pytest.mark.parametrize(
    "bad", [" by\n  sorry", " by\n  simp", " by\n  exact hard", " by\n  exact ("]
)
def test_the_judge_blames_the_bad_proof_alone(project, tmp_path, bad):
    (batch,) = sample("small", project, 2, 2, 0)
    easy, hard = batch.problems
    proofs = {easy: " by\n  intro c\n  omega", hard: bad}
    assert list(judge(batch, proofs, tmp_path / "Written.lean")) == [hard]


def test_lean_s_own_searches_are_not_held_back_by_the_guard(tmp_path):
    (path := tmp_path / "A.lean").write_text("theorem t (n : Nat) : 0 + n = n := by\n  simp\n")
    (batch,) = sample("a", path, 1, 1, 0)
    (result,) = asyncio.run(run_lean(batch, batch.problems, 60))
    assert result.tactics["try?"] is not None
    assert "aesop" not in result.tactics  # Which only the plugin can tell.


def test_a_run_cannot_reach_the_removed_proof_and_is_not_repeated(project, tmp_path):
    def run():
        options = ["--out", tmp_path / "out", "--time", "4", "--step-time", "4"]
        command = [sys.executable, "-m", "benchmarks.proofs", project, *options]
        return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")

    report = run()
    found = {(r.theorem.partition(":")[2], r.system): r for r in results.read(tmp_path / "out")}
    assert {key for key, result in found.items() if result.closed} == {
        ("easy", "tactful"),
        ("easy", "lean"),
    }
    assert found["hard", "tactful"].steps_taken == 1
    assert "plain `lean` rejects: 0" in report
    assert (tmp_path / "out" / "closed.svg").exists()
    assert run() == report
    assert len(results.read(tmp_path / "out")) == 4
