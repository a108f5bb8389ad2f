"""Goals about loops, which need an invariant."""

import asyncio
import random
import subprocess
import time

import pytest
from situations import situation_at

from copilot.engine import Effort, Engine
from copilot.engine.crashers import Crashers
from copilot.engine.focus import unchained
from copilot.engine.invariants import Invariants
from copilot.engine.script import Proof
from copilot.lean.loops import Loop
from copilot.lean.names import identifiers, substituted
from copilot.lean.site import Subgoal

LOOPS = {
    "early exit": """
def position (a : Array Int) (key : Int) : Option Nat := Id.run do
  for i in [0:a.size] do
    if a[i]! = key then return some i
  return none
example (a : Array Int) (key : Int) (h : position a key = none) : ∀ j < a.size, a[j]! ≠ key""",
    "while": """
def factorial : Nat → Nat | 0 => 1 | n + 1 => (n + 1) * factorial n
def down (n : Nat) : Nat := Id.run do
  let mut k := n
  let mut product := 1
  while k > 0 do
    product := product * k
    k := k - 1
  return product
example (n : Nat) : down n = factorial n""",
    "array": """
def allPositive (a : Array Int) : Bool := Id.run do
  for x in a do
    if x ≤ 0 then return false
  return true
example (a : Array Int) : allPositive a = true ↔ ∀ x ∈ a, 0 < x""",
    "fold": """
def least (m : Int) (xs : List Int) : Int := xs.foldl (fun m x => if x < m then x else m) m
example (m : Int) (xs : List Int) : least m xs ∈ m :: xs ∧ ∀ x ∈ xs, least m xs ≤ x""",
    "index": """
def doubled (a : Array Nat) : Array Nat := if a.isEmpty then a else go 0 #[] where
  go (i : Nat) (out : Array Nat) := if i < a.size then go (i + 1) (out.push (2 * a[i]!)) else out
example (a : Array Nat) : ∀ i < a.size, (doubled a)[i]! = 2 * a[i]!""",
    "accumulator": """
def most (xs : List Nat) : Nat := go xs 0 where
  go : List Nat → Nat → Nat | [], m => m | x :: xs, m => go xs (max m x)
example (xs : List Nat) : ∀ x ∈ xs, x ≤ most xs""",
    "names with signs": """
def twice («a(» i??? n : Nat) : Nat := if i??? < n then twice («a(» + 2) (i??? + 1) n else «a(»
example (n : Nat) : twice 0 0 n = 2 * n""",
}
# Each test on small values passes, but no invariant can give it.
BEYOND_THE_TESTS = """
def count (n : Nat) : Nat := Id.run do
  let mut total := 0
  for i in [0:n] do
    total := total + 1 + i / 1000 / 1000
  return total
example (n : Nat) : count n = n"""


@pytest.fixture(scope="module")
def by_invariants(tmp_path_factory):
    path = tmp_path_factory.mktemp("loops") / "A.lean"
    with asyncio.Runner() as runner:
        engine = Engine(sources=[Invariants(Crashers(), None)])

        def prove(statement):
            text = f"{statement} := by\n  sorry\n"
            effort = Effort(60, alternatives=False)
            answer = runner.run(engine.suggest(path, text, len(text) - 2, effort))
            return answer.proof and answer.proof.edit.applied_to(text)

        yield prove
        runner.run(engine.close())


@pytest.mark.parametrize("kind", LOOPS)
def test_a_loop_is_proved_by_an_invariant_without_a_warning(by_invariants, toolchain, kind):
    text = by_invariants(LOOPS[kind])
    assert text and "+lax" not in text
    checked = subprocess.run(
        [toolchain.lean, "--stdin"], input=text, capture_output=True, encoding="utf-8"
    )
    assert (checked.returncode, checked.stdout) == (0, ""), text


def test_a_guess_that_the_proof_does_not_use_is_not_stated(by_invariants):
    text = by_invariants(LOOPS["while"])
    assert "acc₁ * factorial acc = factorial n := by" in text
    assert "inv₂" not in text


def test_a_guess_that_only_passed_the_tests_gives_no_proof(by_invariants):
    assert not by_invariants(BEYOND_THE_TESTS)


@pytest.mark.parametrize("turn", ["a <<< a", "a ^ 200"])
def test_a_loop_is_not_run_on_once_its_numbers_are_large(tmp_path, turn):
    statement = f"""
def grow : Nat → Nat → Nat | 0, a => a | n + 1, a => grow n (if n = 7 then a else {turn})
example (n : Nat) : 0 < grow n 2"""

    async def holding():
        async with (
            Engine(sources=[]) as engine,
            situation_at(engine.workspace, tmp_path / "A.lean", statement) as situation,
        ):
            (loop,) = [it async for it in Loop.all_of(situation.site.scope, situation.goal)]
            return await loop.holding([f"{loop.variables[0].name} ≤ n", "n < 2"])

    assert len(asyncio.run(holding())) == 1


@pytest.mark.parametrize("space", ["Batteries.Linter.UnnecessarySeqFocus", "Other"])
def test_a_chain_goes_on_with_several_goals_only_where_a_linter_asks_for_that(tmp_path, space):
    statement = f"def {space}.x := 0\nexample (a b : Nat) : a + 0 ≤ a + b ∧ b ≤ a + b"
    chains = {
        "rw [Nat.add_zero] <;> constructor <;> omega": "rw [Nat.add_zero]\nconstructor <;> omega",
        "omega <;> grind": "omega",
        "exact (by constructor <;> omega)": "exact (by constructor <;> omega)",
    }

    async def rewritten():
        async with (
            Engine(sources=[]) as engine,
            situation_at(engine.workspace, tmp_path / "A.lean", statement) as at,
        ):
            proofs = (Proof(Subgoal(at.goal.state, ""), it) for it in chains)
            return [(await unchained(at.site, it, time.monotonic() + 60)).tactic for it in proofs]

    assert asyncio.run(rewritten()) == [*(chains if space == "Other" else chains.values())]


def test_a_substitution_changes_whole_names_and_all_at_once():
    chance, names = random.Random(0), ["x", "xs", "x'", "x₁", "i", "acc"]
    for _ in range(200):
        words = chance.choices(names, k=5)
        turned = dict(zip(names, chance.sample(names, len(names)), strict=True))
        text = "f ({} + {})[{}]! {}.size ys.{}"
        expected = text.format(*(turned[word] for word in words[:4]), words[4])
        assert substituted(text.format(*words), turned) == expected
        assert turned[words[3]] in identifiers(expected)
