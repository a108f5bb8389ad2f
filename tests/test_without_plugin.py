"""The site that has only Lean's public protocol, held against the plugin's."""

import asyncio
import random
from dataclasses import replace

import pytest

from copilot.engine import Engine, fill_sorries
from copilot.lean.textual.site import EditSite
from copilot.lean.textual.terms import TermReader
from copilot.lean.workspace import Workspace

TEXT = """\
inductive Even : Nat → Prop
  | zero : Even 0
  | more : Even n → Even (n + 2)
def double : Nat → Nat
  | 0 => 0
  | n + 1 => double n + 2
def Small (n : Nat) : Prop := n < 9 ∧ double n < 9
theorem goal (n : Nat) (xs : List Nat) (p : Nat → Prop) (a : Even (double (n + 1))) (b : Small n)
    (c : p n) (d : ∃ k, n = 2 * k) : ∀ m, m ≠ n → (if n < 3 then m else xs.length) ≤ double n := by
  sorry
"""


def at_the_sorry(tmp_path, text, work):
    async def run():
        workspace, start = Workspace(), text.rindex("sorry")
        try:
            async with workspace.open(tmp_path / "A.lean", text, start, start + 5) as site:
                return await work(site, site.visits[0].goals[0].state)
        finally:
            await workspace.close()

    return asyncio.run(run())


@pytest.fixture
def lose_plugin(broken_plugin, monkeypatch):
    return lambda: monkeypatch.setenv(*next(iter(broken_plugin.items())))


def test_a_goal_is_described_as_the_plugin_does(tmp_path, lose_plugin):
    async def facts(site, state):
        goal = await site.describe(state)
        return site.scope.has_plugin, (
            [(h.name, h.head, h.is_proof, h.mentions) for h in goal.hypotheses],
            [(h.unfolds_to, h.constructors, h.recursive) for h in goal.hypotheses],
            {replace(d, calls=frozenset(d.calls)) for d in goal.definitions if d.origin == "file"},
            (goal.head, goal.target.conclusion.head, goal.mentions, goal.conditions),
            goal.binders[:2],
        )

    has_plugin, expected = at_the_sorry(tmp_path, TEXT, facts)
    lose_plugin()
    assert has_plugin
    assert at_the_sorry(tmp_path, TEXT, facts) == (False, expected)


@pytest.mark.parametrize("proof", ["by\n  sorry", "sorry", "by\n  skip <;> sorry", "id (by sorry)"])
def test_a_bad_tactic_in_a_batch_costs_only_itself(tmp_path, lose_plugin, proof):
    scripts = {
        "rfl": None,
        "rw [Nat.add_comm": None,
        "induction n": 2,
        "no_such_tactic": None,
        'exact "': None,
        "run_tac pure ()": None,
        "simp [no_such_lemma]": None,
        "cases n\n· simp": 1,
        "omega": 0,
    }

    async def screen(site, state):
        assert await site.parsing(["omega", "linarith", "simp [x", "simp [x]"]) == {
            "omega",
            "simp [x]",
        }
        outcomes = await site.screen(state, [(script, 30) for script in scripts], first=False)
        (below,) = await site.screen(outcomes[2].goals[1].state, [("omega", 9)])
        return [it.goals and len(it.goals) for it in [*outcomes, below]]

    lose_plugin()
    text = f"theorem t (n m : Nat) : n + m = m + n := {proof}\n"
    counts = at_the_sorry(tmp_path, text, screen)
    assert [0 if count == () else count for count in counts] == [*scripts.values(), 0]


def test_a_tactic_that_passes_its_limit_does_not_hold_up_the_next(tmp_path, lose_plugin):
    async def screen(site, state):
        scripts = [("rfl", 30), ("sleep 3000", 0.2), ("omega", 30)]
        return await site.screen(state, scripts, trusted=True)

    lose_plugin()
    outcomes = at_the_sorry(tmp_path, "example (n : Nat) : n < n + 2 := by\n  sorry\n", screen)
    assert [(it.goals, it.timed_out) for it in outcomes] == [
        (None, False),
        (None, True),
        ((), False),
    ]


def test_any_text_is_read_as_some_term():
    words = '( ) [ ] { } ⟨ ⟩ ∀ fun => , : → x f Eq 1 -2 HAdd.hAdd := Prop | " ✝'.split()
    chance = random.Random(0)
    for _ in range(3000):
        text = " ".join(chance.choices(words, k=chance.randrange(14)))
        term = TermReader(["x"]).read(text)
        assert all(part.name in text for part in term.subterms() if part.name != "inst")


def test_a_term_is_written_with_the_brackets_that_it_needs():
    text = "LT.lt (HSub.hSub (HSub.hSub a (HSub.hSub b 1)) c) (f (List.cons (-1) List.nil))"
    assert TermReader("abcf").read(text).printed == "a - (b - 1) - c < f ((-1) :: [])"


LARGE = " ∧ ".join(f"x + {number} + 0 = x + {number}" for number in range(12))
LEANING = f"""\
opaque p : Nat → Prop
@[simp] theorem gap : p 0 := by assumption
open Nat in theorem on_one_line : p 0 ∧ True := by
  sorry
/-- This belongs to the next theorem. -/
theorem no_counterexample : p 0 ∧ 0 < 1 := by
  sorry
@[
  simp] theorem large (x : Nat) : {LARGE} ∧ p 0 := by
  sorry
open Nat in
example (x : Nat) : x < x + 1 := sorry
"""


def results_without_plugin(path, text, seconds=30):
    async def run():
        async with Engine(["model", "premises", "memory"]) as engine:
            return await fill_sorries(engine, path, text, seconds)

    return [(it.declaration, it.answer.result.kind) for it in asyncio.run(run())]


def test_an_unproved_lemma_is_seen_however_its_user_is_written(tmp_path, lose_plugin):
    lose_plugin()
    names = ["on_one_line", "no_counterexample", "large"]
    expected = [*((name, "conditional") for name in names), (None, "proved")]
    assert results_without_plugin(tmp_path / "A.lean", LEANING) == expected


def test_no_proof_is_given_that_breaks_an_expected_message(tmp_path, lose_plugin):
    lose_plugin()
    text = "#guard_msgs in\ntheorem t : 0 < 1 := sorry\n"
    text = f"/-- warning: declaration uses `sorry` -/\n{text}"
    assert results_without_plugin(tmp_path / "A.lean", text, 3) == [("t", "open")]


def test_a_module_that_may_not_print_axioms_is_asked_as_a_plain_file(
    tmp_path, lose_plugin, monkeypatch
):
    async def refusing_in_modules(site, text, names, asks=EditSite._axioms):
        """As Lean does before 4.30."""
        return [] if text.startswith("module") else await asks(site, text, names)

    lose_plugin()
    monkeypatch.setattr(EditSite, "_axioms", refusing_in_modules)
    text = "module\npublic section\n" + LEANING.partition("/--")[0] + "example : 0 < 1 := sorry\n"
    expected = [("on_one_line", "conditional"), (None, "proved")]
    assert results_without_plugin(tmp_path / "A.lean", text) == expected
