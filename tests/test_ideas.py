"""Goals that need a lemma, an invariant or a move that no closing tactic makes."""

import asyncio
import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from copilot.engine.script import Proof, Style, write
from copilot.lean.signature import Signature, Symbol
from copilot.lean.site import Subgoal
from copilot.lean.workspace import Workspace
from copilot.propose.conjectures import Explorer

GOALS = sorted((Path(__file__).parent / "goals").glob("*.lean"))
GOALS = [path for path in GOALS if not path.name.startswith("draft-")]
REVERSE = """\
def rev : List α → List α | [] => [] | x :: xs => rev xs ++ [x]
def onto : List α → List α → List α | [], acc => acc | x :: xs, acc => onto xs (x :: acc)
def ack : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ack m 1
  | m + 1, n + 1 => ack m (ack (m + 1) n)
"""


def proved(tactful, toolchain, path):
    done = tactful("prove", path, "--write", "--time", 60, "--without=model", "--json")
    assert done.returncode == 0, json.loads(done.stdout)
    checked = subprocess.run([toolchain.lean, path], capture_output=True, encoding="utf-8")
    assert (checked.returncode, checked.stdout.count("sorry")) == (0, 0), checked.stdout
    return path.read_text("utf-8")


def test_each_kind_of_goal_is_closed(tactful, toolchain, tmp_path):
    texts = (f"namespace G{n}\n{goal.read_text('utf-8')}" for n, goal in enumerate(GOALS))
    ends = ("end Tree\n" * ("namespace Tree" in goal.read_text("utf-8")) for goal in GOALS)
    whole = "".join(
        f"{t}{end}end G{n}\n" for n, (t, end) in enumerate(zip(texts, ends, strict=True))
    )
    (tmp_path / "A.lean").write_text(whole, "utf-8")
    proved(tactful, toolchain, tmp_path / "A.lean")


def test_a_lemma_is_named_and_only_the_needed_one_is_kept(tactful, toolchain, tmp_path):
    path = tmp_path / "A.lean"
    path.write_text(f"{REVERSE}example (xs : List α) : rev (rev xs) = xs := by\n  sorry\n", "utf-8")
    text = proved(tactful, toolchain, path)
    assert "have rev_append (ys zs : List α) : rev (ys ++ zs) = rev zs ++ rev ys := by" in text
    assert text.count("have ") == 1


def at_goal(tmp_path, source, ask):
    """What `ask` makes of the signature of the last goal."""
    text = f"{source} := sorry\n"

    async def run():
        workspace, start = Workspace(), text.rindex("sorry")
        try:
            async with workspace.open(tmp_path / "A.lean", text, start, start + 5) as site:
                goal = await site.describe(site.visits[0].goals[0].state)
                return await ask(await Signature.of(site.scope, goal))
        finally:
            await workspace.close()

    return asyncio.run(run())


async def first_conjecture(signature):
    async for one in Explorer(signature).conjectures():
        names = {variable: f"a{variable.number}" for variable in one.variables}
        return await signature.texts([one.sides], names)
    return []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (REVERSE + "example (xs : List α) : onto xs [] = rev xs", ["onto a0 a1 = rev a0 ++ a1"]),
        (REVERSE + "example (n : Nat) : n < ack (ack n n) n", []),
        (
            "def sh : Nat → Nat → Nat | 0, m => m + 1 | n + 1, m => 1 <<< sh n m\n"
            "example (n m) : m ≤ sh (sh n m) m",
            [],
        ),
        (
            "structure S where\n  f : Nat → Nat\n  n : Nat\n"
            "def run : Nat → S → S | 0, s => s | n + 1, s => run n { s with n := s.f s.n }\n"
            "example (n s) : run n (run n s) = run (n + n) s",
            [],
        ),
        (
            "def count : Nat → Nat | 0 => 0 | n + 1 => count n + 1\n"
            "def P (x : Nat) : Prop := if count 5000 = 0 then x = 1 else x = 2\n"
            "example (h : ∃ x, P x ∧ True) : ∃ x, P x",
            [],
        ),
    ],
    ids=["an accumulator", "takes for ever", "a shift", "a function as a field", "a deep claim"],
)
def test_conjectures_come_from_values(tmp_path, monkeypatch, source, expected):
    monkeypatch.setenv("LEAN_ABORT_ON_PANIC", "1")
    monkeypatch.setattr("copilot.lean.signature.VALUES_SECONDS", None)
    assert at_goal(tmp_path, source, first_conjecture) == expected


def test_values_that_take_too_long_are_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr("copilot.lean.signature.VALUES_SECONDS", 0)
    with pytest.raises(TimeoutError):
        at_goal(tmp_path, REVERSE + "example (xs : List α) : onto xs [] = rev xs", first_conjecture)


def test_a_function_with_many_arguments_gets_few_calls():
    async def query(_name, params, _state):
        assert len(params["rows"]) < 2000
        return [[2 + test] * len(params["rows"]) for test in params["tests"]]

    scope = SimpleNamespace(call=query)
    wide = Symbol(0, "wide", (0,) * 6, 0, own=True, constructs=False)
    signature = Signature(scope, None, ("Nat",), (wide,), (), frozenset())
    conjecture = asyncio.run(anext(Explorer(signature).conjectures()))
    assert conjecture.sides[0].symbol == wide


def test_arms_bind_only_what_they_use_and_equal_ones_are_merged():
    def arm(tag, names, tactic):
        return Proof(Subgoal(0, tag, tag, tuple(names.split())), tactic)

    arms = arm("a", "x", "rfl"), arm("b", "x ih y", "exact ih"), arm("c", "", "rfl")
    proof = Proof(Subgoal(0, ""), "induction t", arms)
    assert (
        write(proof, Style.ALTERNATIVES) == "induction t with\n| a | c => rfl\n| b _ ih => exact ih"
    )
    step = Proof(proof.subgoal, proof.tactic, (arm("a", "x", "sorry"), arm("c", "", "sorry")))
    assert write(step, Style.ALTERNATIVES) == "induction t with\n| a x => sorry\n| c => sorry"
