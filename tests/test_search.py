"""The graph, the ordering and the search on its own, with real goals from Lean."""

import asyncio
import math
import random
import time

import pytest

from copilot.engine.crashers import Crashers
from copilot.engine.graph import Graph
from copilot.engine.ordering import UNTRAINED, Ordering, features
from copilot.engine.search import Search
from copilot.lean.site import Subgoal
from copilot.lean.workspace import Workspace
from copilot.learn.ordering import fit
from copilot.propose import Candidate, Source, rules

REWRITE = rules.Kind.of("rw")


def goal(key, size=10):
    return Subgoal(0, str(key), size=size)


def step(rule=REWRITE, promise=0.5, chance=0.5):
    return Candidate(rule.name, rule, chance, promise)


def test_a_step_needs_all_its_goals_and_equal_goals_share_a_proof():
    graph = Graph()
    root = graph.node(goal("root"))
    both = graph.add(root, step(), (goal("a"), goal("b")))
    a, b = both.children
    again = graph.add(b, step(), (goal("a"),))
    assert again.children == (a,)
    assert root.solved_by is None
    closer = graph.add(a, step(), ())
    graph.settle(closer)
    assert list(root.solved_by.proof()) == [both, closer, again, closer]
    assert set(graph.remove([closer])) == {root, a, b}
    assert a.is_wanted()


def test_circles_repeats_and_data_are_dropped():
    graph = Graph()
    root = graph.node(goal("root"))
    (child,) = graph.add(root, step(), (goal("a"),)).children
    assert graph.add(child, step(), (goal("root"),)) is None
    assert graph.add(root, step(rules.SIMP), (goal("a"),)) is None
    assert graph.add(root, step(), (Subgoal(0, "data", provable=False),)) is None


def test_growth_counts_against_a_step_unless_its_rule_opens_the_goal():
    graph = Graph()
    root = graph.node(goal("root"))
    grown, opened, shrunk = (
        graph.add(root, step(rule), (goal(rule.name, size),))
        for rule, size in ((rules.Kind.of("rw"), 30), (rules.INDUCTION, 30), (rules.SIMP, 5))
    )
    assert grown.promise < opened.promise < shrunk.promise
    shrunk.children[0].refuted = True
    assert shrunk.promise == 0


@pytest.mark.parametrize("seed", range(30))
def test_a_goal_is_solved_exactly_when_it_has_a_finite_proof(seed):
    chance, graph = random.Random(seed), Graph()
    nodes = [graph.node(goal(0))]
    for _ in range(25):
        keys = chance.sample(range(8), chance.choice([0, 1, 1, 2, 2, 2]))
        if added := graph.add(chance.choice(nodes), step(), tuple(map(goal, keys))):
            graph.settle(added)
            nodes += added.children
        if graph.steps and chance.random() < 0.15:
            graph.remove([chance.choice(graph.steps)])
        provable = set()
        for _ in nodes:
            provable |= {one.parent for one in graph.steps if provable.issuperset(one.children)}
        assert {node for node in nodes if node.solved_by} == provable


def test_the_ordering_starts_from_a_source_s_estimate_and_learns_what_helps():
    node, untrained = Graph().node(goal("root")), Ordering(UNTRAINED)
    likely, useful = step(rules.SIMP, 1, chance=0.6), step(rules.Kind.of("grind"), 1, chance=0.2)
    assert untrained.of_work(node, likely) == pytest.approx(0.6)
    trials = [(features(node, work), work is useful) for work in (likely, useful)] * 50
    learned = Ordering({**UNTRAINED, **fit(trials)})
    assert learned.of_work(node, useful) > 3 * learned.of_work(node, likely)
    node.weight = 0.25
    assert math.isclose(untrained.of_goal(node), 0.25)


class Offers(Source):
    name = "structure"

    def __init__(self, *candidates):
        self.candidates = candidates

    async def propose(self, situation):
        return self.candidates


def searching(tmp_path, text, candidates, work):
    async def run():
        workspace, start = Workspace(), text.rindex("sorry")
        try:
            async with workspace.open(tmp_path / "A.lean", text, start, start + 5) as site:
                site.is_parallel = False  # So that the order is the search's alone.
                search = Search(site, [Offers(*candidates)], Crashers(), "", None)

                async def proof():
                    await search.run(time.monotonic() + 60, time.monotonic() + 60)
                    search.pause()
                    return [one.candidate.tactic for one in search.proof_steps]

                return await work(search, proof)
        finally:
            await workspace.close()

    return asyncio.run(run())


def test_the_search_joins_steps_and_drops_a_false_guess(tmp_path):
    candidates = [
        Candidate("left", rules.Kind.of("side"), 0.9, 0.9),
        Candidate("right", rules.Kind.of("side"), 0.01, 0.01),
        Candidate("constructor", rules.Kind.of("constructor"), 0.001, 0.5),
        Candidate("rfl", rules.Kind.of("exact"), 0.5),
        Candidate("assumption", rules.Kind.of("exact"), 0.5),
    ]

    async def work(search, proof):
        assert await proof() == ["right", "constructor", "assumption", "rfl"]
        left = next(one for one in search.roots[0].steps if one.candidate.tactic == "left")
        assert left.children[0].refuted
        assert not left.children[0].steps

    text = "example (n : Nat) (h : 3 ∣ n) : n + 1 = 1 ∨ (3 ∣ n ∧ n + 0 = n) := by sorry"
    searching(tmp_path, text, candidates, work)


def test_a_rejected_lemma_is_not_used_again_and_the_search_ends_without_ideas(tmp_path):
    text = "opaque p : Prop\naxiom a : p\naxiom b : p\nexample : p := by sorry"
    tactics = {"exact a": 0.9, "apply a": 0.1, "exact b": 0.0001}
    candidates = [
        Candidate(tactic, rules.Kind.of("exact"), chance) for tactic, chance in tactics.items()
    ]

    async def work(search, proof):
        assert await proof() == ["exact a"]
        search.reject({"a"}, ())
        assert await proof() == ["exact b"]
        search.reject({"b"}, ())
        assert (await proof(), search.solved) == ([], False)

    searching(tmp_path, text, candidates, work)


def test_a_tactic_that_runs_out_of_time_gets_a_longer_turn(tmp_path):
    text = """import Lean
elab "slow" : tactic => do
  for _ in [0:30] do IO.sleep 10; Lean.Core.checkInterrupted
  Lean.Elab.Tactic.evalTactic (← `(tactic| rfl))
example : 1 = 1 := by sorry"""

    async def work(search, proof):
        assert await proof() == ["slow"]
        assert search.proof_steps[0].candidate.kind == rules.RETRY

    searching(tmp_path, text, [Candidate("slow", rules.Kind.of("exact"), 0.5, seconds=0.05)], work)
