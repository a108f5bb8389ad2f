"""The moves of a first course: limits, solved witnesses, residues and combinations of equations.

Mathlib is not here. Its closing tactics are stood in for by `grind`, so these tests show that the
steps are the right ones and that Lean accepts them, but not that Mathlib's own tactics do.
"""

import asyncio
import random
from fractions import Fraction

import pytest
from situations import situation_at

from copilot.lean.workspace import Workspace
from copilot.propose import Situation
from copilot.propose.mathematics import Mathematics
from copilot.propose.polynomials import ONE, ZERO, Polynomial, combination
from copilot.propose.recurrences import recurrences

SECONDS = 60
STAND_INS = """\
macro "linarith" : tactic => `(tactic| grind)
macro "positivity" : tactic => `(tactic| grind)
macro "ring" : tactic => `(tactic| grind)
@[grind] def abs (x : Rat) : Rat := if 0 ≤ x then x else -x
def Limit (a : Nat → Rat) (l : Rat) := ∀ ε > 0, ∃ N, ∀ n ≥ N, abs (a n - l) < ε
def Continuous (f : Rat → Rat) (c : Rat) :=
  ∀ ε > 0, ∃ δ > 0, ∀ x, abs (x - c) < δ → abs (f x - f c) < ε
"""


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """The tactics on offer after some steps, of which all but `intro` must be on offer too."""
    path, workspace = tmp_path_factory.mktemp("mathematics") / "A.lean", Workspace()

    async def run(statement, steps):
        async with situation_at(workspace, path, f"{STAND_INS}example {statement}") as start:
            site, goals, previous = start.site, start.site.visits[0].goals, []
            for step in [*steps, None]:
                if not goals:
                    return None
                state = goals[0].state
                situation = Situation(site, await site.describe(state), (*previous,), "", None)
                found = [*await Mathematics().propose(situation), *recurrences(situation)]
                offered = {candidate.tactic: candidate for candidate in found}
                if step is None:
                    return [*offered]
                if not step.startswith(("intro", "grind")):
                    assert step in offered
                    previous.append(offered[step])
                (outcome,) = await site.screen(state, [(step, SECONDS)], inspect=True)
                assert outcome.goals is not None, outcome.message
                goals = outcome.goals

    with asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        patch.setattr("copilot.propose.mathematics.STEP_SECONDS", SECONDS)
        patch.setattr("copilot.propose.unfolding.SECONDS", SECONDS)
        yield lambda statement, *steps: runner.run(run(statement, steps))
        runner.run(workspace.close())


PROOFS = {
    "a sum of limits": (
        "(a b l m) (ha : Limit a l) (hb : Limit b m) : Limit (fun n => 2 * a n + b n) (2 * l + m)",
        "intro ε hε",
        "obtain ⟨N₁, hN₁⟩ := ha (ε / 3) (by positivity)\n"
        "obtain ⟨N₂, hN₂⟩ := hb (ε / 3) (by positivity)",
        "refine ⟨max N₁ N₂, fun n hn => ?_⟩",
        "grind",
    ),
    "a composition": (
        "(f g c) (hf : Continuous f c) (hg : Continuous g (f c)) : Continuous (fun x => g (f x)) c",
        "intro ε hε",
        "obtain ⟨δ, hδ, h⟩ := hg ε hε",
        "obtain ⟨δ', hδ', h₁⟩ := hf δ hδ",
        "refine ⟨δ', by positivity, fun x hx => ?_⟩",
        "grind",
    ),
    "a slope": (
        "(c) : Continuous (fun x => 1 - 5 * x) c",
        "intro ε hε",
        "refine ⟨ε / 5, by positivity, fun x hx => ?_⟩",
        "grind",
    ),
    "a sum of bounds": (
        "(f g : Nat → Rat) (hf : ∃ M, ∀ x, f x ≤ M) (hg : ∃ M, ∀ x, g x ≤ M) :"
        " ∃ M, ∀ x, f x + 2 * g x ≤ M",
        "obtain ⟨M, hM⟩ := hf\nobtain ⟨M₁, hM₁⟩ := hg",
        "exact ⟨M + 2 * M₁, by grind⟩",
    ),
    "Bézout": ("(n : Int) : ∃ a b, 7 * a + 5 * b = n", "exact ⟨3 * n, -4 * n, by ring⟩"),
    "a name twice": ("(a : Rat) : (fun c => ∃ a, a + 1 = c) a", "exact ⟨a - 1, by ring⟩"),
    "a gap": (
        "(x y : Rat) (h : ∀ ε > 0, x ≤ y + ε) (k : y < x) : False",
        "have h₁ := h ((x - y) / 2) (by linarith)",
        "grind",
    ),
    "an inverse": ("(y : Rat) : ∃ x, 5 * x - 2 = y", "exact ⟨(y + 2) / 5, by ring⟩"),
    "a system": ("(s : Int) : ∃ x y, x + y = s ∧ x = 3", "exact ⟨3, s - 3, by grind⟩"),
    "small numbers": (": ∃ x y : Nat, x * x = 2 * y * y + 17", "exact ⟨5, 2, by grind⟩"),
    "a midpoint": ("(a b : Rat) (h : a < b) : ∃ c, a < c ∧ c < b", "exact ⟨(a + b) / 2, by grind⟩"),
    "a quotient": ("(a b : Int) : a + b ∣ a ^ 3 + b ^ 3", "exact ⟨a ^ 2 + b ^ 2 - a * b, by ring⟩"),
    "residues": (
        "(n : Int) : n ^ 2 % 3 ≠ 2",
        "obtain ⟨k, rfl | rfl | rfl⟩ : ∃ k, n = 3 * k ∨ n = 3 * k + 1 ∨ n = 3 * k + 2 :="
        "\n  ⟨n / 3, by omega⟩\nall_goals grind",
    ),
}


@pytest.mark.parametrize("name", PROOFS)
def test_the_steps_on_offer_make_a_proof(walk, name):
    assert walk(*PROOFS[name]) is None


@pytest.mark.parametrize(
    ("statement", "tactic"),
    [
        (
            "(x y : Rat) (h : x = y + 1) : x ^ 2 = y ^ 2 + 2 * y + 1",
            "linear_combination (x + y + 1) * h",
        ),
        (
            "(x y : Rat) (h : x + y = 3) (k : x - y = 1) : y = 1",
            "linear_combination 1 / 2 * h - 1 / 2 * k",
        ),
        ("(n : Nat) (h : n ≥ 4) : n * n ≤ 2 ^ n", "induction n, h using Nat.le_induction"),
        ("(n : Nat) : (n + 1) ^ 2 ≤ 3 ^ (n + 1)", "rw [pow_succ _ n]"),
    ],
)
def test_the_arguments_of_tactics_that_have_no_stand_in(walk, statement, tactic):
    assert tactic in walk(statement)


def test_a_power_that_is_too_large_is_left_alone(walk):
    assert walk("(a b : Int) (h : a = b) : (a + b + 1) ^ 5000 = (2 * b + 1) ^ 5000") == []


@pytest.mark.parametrize("seed", range(20))
def test_a_combination_is_found_and_adds_up(seed):
    chance = random.Random(seed)

    def drawn(degree):
        monomials = (chance.choices("xyz", k=chance.randint(0, degree)) for _ in range(3))
        sizes = (Fraction(chance.randint(-4, 4), chance.randint(1, 3)) for _ in range(3))
        return sum(
            (Polynomial.single(*m, times=c) for m, c in zip(monomials, sizes, strict=True)), ZERO
        )

    def total(factors):
        return sum((a * b for a, b in zip(factors, generators, strict=True)), ZERO)

    generators = [drawn(2), drawn(2)]
    target = total([drawn(1), drawn(1)])
    assert total(combination(target, generators)) == target
    assert combination(target + ONE, [target * Polynomial.single("w")]) is None
