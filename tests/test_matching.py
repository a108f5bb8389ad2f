"""Lemmas with their arguments: instances, chains of rewrites, and the lookup of `exact?`."""

import asyncio
import time

import pytest
from situations import situation_at

from copilot.engine.crashers import Crashers
from copilot.engine.polish import Polisher
from copilot.engine.script import Proof
from copilot.engine.search import Search
from copilot.lean.workspace import Workspace
from copilot.premises import Premise
from copilot.propose import Candidate, Source, rules
from copilot.propose.chains import Chains
from copilot.propose.instances import HypothesisInstances, LemmaInstances
from copilot.propose.lookup import Lookup

SECONDS = 60


class Retrieved:
    """Stands for the index, which has found these lemmas."""

    def __init__(self, *names):
        self._premises = [Premise(it, "", "theorem", 1, True, it, "eq") for it in names]

    async def for_goal(self, _scope, _goal):
        return self._premises


@pytest.fixture(scope="module")
def closers(tmp_path_factory):
    """The polished proofs that one source's candidates give at the last goal of a text."""
    path, workspace = tmp_path_factory.mktemp("matching") / "A.lean", Workspace()

    async def find(source, statement):
        async with situation_at(workspace, path, statement) as situation:
            site = situation.site
            (subgoal,) = site.visits[0].goals
            tactics = [it.tactic for it in await source.propose(situation)]
            scripts = [(tactic, SECONDS) for tactic in tactics]
            outcomes = await site.screen(subgoal.state, scripts, first=False)
            polish = Polisher(site, SECONDS, "").polish
            closing = (it for it, left in zip(tactics, outcomes, strict=True) if left.goals == ())
            return [(await polish(Proof(subgoal, tactic))).tactic for tactic in closing]

    with asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        patch.setattr("copilot.propose.instances.ROUND_SECONDS", SECONDS)
        patch.setattr("copilot.propose.lookup.SECONDS", SECONDS)
        yield lambda source, statement: runner.run(find(source, statement))
        runner.run(workspace.close())


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        (
            "example (f g : Nat → Nat) (h : ∀ n, f n < f (n + 1)) (k : ∀ n, g n ≤ f n) (a : Nat) :"
            " f a + 2 ≤ f (a + 1 + 1)",
            "have := h a\nhave := h (a + 1)\nomega",
        ),
        (
            "def Grows (f : Nat → Nat) := ∀ ⦃a b⦄, a < b → f a < f b\n"
            "example (f) (h : Grows f) (x : Nat) : f x + 1 ≤ f (x + 3)",
            "have := h (show x < x + 3 by omega)\nomega",
        ),
        (
            "example (f : Nat → Int) (N : Nat) (h : ∀ n ≥ N, f n < 0) (k : ∀ n, 0 ≤ f n) : False",
            "have := h N (by omega)\nhave := k N\nomega",
        ),
    ],
    ids=["on subterms", "behind a definition", "where no term says which"],
)
def test_only_the_needed_instances_of_hypotheses_are_kept(closers, statement, proof):
    found = closers(HypothesisInstances(), statement)
    assert sorted(proof.split("\n")) in [sorted(it.split("\n")) for it in found], found


def test_a_retrieved_lemma_gets_its_arguments(closers):
    source = LemmaInstances(Retrieved("List.length_reverse", "List.length_filter_le", "no.such"))
    found = closers(source, "example (p) (xs : List Nat) : (xs.filter p).length < xs.length + 2")
    assert "have := List.length_filter_le p xs\nomega" in found


OPERATION = """\
opaque op : Nat → Nat → Nat
axiom swap (a b) : op a b = op b a
axiom shift (a b c) : op (op a b) c = op a (op b c)
"""


def test_the_sides_of_an_equation_meet(closers):
    source = Chains(Retrieved("swap", "shift"))
    found = closers(source, OPERATION + "example (a b c) : op a (op b c) = op b (op a c)")
    assert [it.count(",") for it in found if it.startswith("rw [")][-1] == 2
    assert found[-1].startswith("calc op a (op b c)\n")
    assert closers(source, OPERATION + "example (a b c) : op a (op b c) = op b (op b c)") == []


def test_a_chain_uses_hypotheses_in_both_directions(closers):
    statement = "example (f : Nat → Nat) (a b c) (h : f a = b) (k : f a = f c) : f b = f (f c)"
    assert closers(Chains(Retrieved()), statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(a b c : Nat) (h : a ∣ b) (k : a ∣ c) : a ∣ Nat.gcd b c",
        "(a b : Nat) : a * b = Nat.gcd a b * Nat.lcm a b",
        "(xs ys : List Nat) (h : xs.reverse.Sublist ys.reverse) : xs.Sublist ys",
        "(n : Nat) : 2 ^ n > n",
        "(a : Nat) (xs : List Nat) : xs ≠ a :: xs",
        "(a b c : Int) (h : 0 < c) (k : a * c < b * c) : a < b",
    ],
)
def test_the_lookup_writes_the_term_that_it_finds(closers, statement):
    (proof,) = closers(Lookup(), f"example {statement}")
    assert proof.startswith("exact ")


def test_the_lookup_sees_the_file_and_not_the_theorem_itself(closers):
    earlier = "opaque P : Nat → Prop\nprivate axiom step {n} : P n → P (n + 1)\n"
    assert closers(Lookup(), earlier + "theorem t (h : P 4) : P 5") == ["exact step h"]
    assert closers(Lookup(), earlier + "theorem t (n) : P n") == []


def test_a_slow_source_waits_until_nothing_else_is_left(tmp_path):
    asked = []

    class Offering(Source):
        name, cost_ms = "premises", 1.0

        def __init__(self, tactic, waits_seconds):
            self.tactic, self.waits_seconds = tactic, waits_seconds

        async def propose(self, _situation):
            asked.append(self.tactic)
            return [Candidate(self.tactic, rules.Kind.of("exact"), 0.5, seconds=SECONDS)]

    async def run():
        workspace, sources = Workspace(), [Offering("rfl", 3600), Offering("assumption", 0)]
        try:
            async with situation_at(workspace, tmp_path / "A.lean", "example : 1 = 1") as situation:
                search = Search(situation.site, sources, Crashers(), "", None)
                await search.run(*[time.monotonic() + SECONDS] * 2)
                return search.solved
        finally:
            await workspace.close()

    assert asyncio.run(run())
    assert asked == ["assumption", "rfl"]
