"""Goals that need a lemma, an invariant or a move that no closing tactic makes."""

import asyncio
import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from editor import judge

from copilot.engine.attempt import Effort
from copilot.engine.core import Engine
from copilot.engine.crashers import Crashers
from copilot.engine.inductions import Inductions
from copilot.engine.lemmas import Lemmas
from copilot.engine.script import Proof, Style, write
from copilot.lean.clauses import Variable, variables_in
from copilot.lean.signature import Signature
from copilot.lean.site import Subgoal
from copilot.lean.workspace import Workspace
from copilot.propose.conjectures import Explorer
from copilot.propose.generalisations import generalisations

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
SORTING = """\
def put (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if a ≤ x then a :: x :: xs else x :: put a xs
def sort : List Nat → List Nat | [] => [] | x :: xs => put x (sort xs)
inductive Rising : List Nat → Prop
  | nil : Rising []
  | one : Rising [x]
  | more : x ≤ y → Rising (y :: xs) → Rising (x :: y :: xs)
inductive N | z | s (n : N)
def add : N → N → N | .z, m => m | .s n, m => .s (add n m)
"""
INDUCTIONS = """\
def spin : Nat → List α → List α
  | 0, xs => xs | _ + 1, [] => [] | n + 1, x :: xs => spin n (xs ++ [x])
example : ∀ xs : List α, spin xs.length xs = xs := by sorry
def total (n : Nat) : Nat := go n 0 where
  go : Nat → Nat → Nat | 0, sum => sum | k + 1, sum => go k (sum + k + 1)
example (n : Nat) : 2 * total n = n * (n + 1) := by sorry
example (xs : List Nat) : Rising (sort xs) := by sorry
inductive Rose | node (below : List Rose)
mutual
def Rose.size : Rose → Nat | .node ts => sizes ts + 1
def sizes : List Rose → Nat | [] => 0 | t :: ts => t.size + sizes ts
end
mutual
def Rose.tips : Rose → Nat | .node ts => max 1 (allTips ts)
def allTips : List Rose → Nat | [] => 0 | t :: ts => t.tips + allTips ts
end
example (t : Rose) : t.tips ≤ t.size := by sorry
mutual
inductive Ev : Nat → Prop | zero : Ev 0 | step : Od n → Ev (n + 1)
inductive Od : Nat → Prop | step : Ev n → Od (n + 1)
end
example (h : Od n) : n % 2 = 1 := by sorry
inductive Cmd | skip | loop (body : Cmd)
inductive Runs : Cmd → Nat → Prop
  | skip : Runs .skip 0
  | loop : Runs c n → Runs (.loop c) m → Runs (.loop c) (n + m)
example (h : Runs (.loop c) n) : False := by sorry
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
    assert "have rev_eq (ys : List α) : rev ys = ys.reverse := by" in text
    assert text.count("have ") == 1


def test_each_kind_of_induction_is_found_and_written_plainly(tactful, toolchain, tmp_path):
    (tmp_path / "A.lean").write_text(SORTING + INDUCTIONS, "utf-8")
    text = proved(tactful, toolchain, tmp_path / "A.lean")
    assert not {"+lax", "-verbose", "first", "clear"} & {*text.split()}


def at_goal(tmp_path, source, ask):
    """What `ask` makes of the site of the last goal, and of that goal's state."""
    text = f"{source} := sorry\n"

    async def run():
        workspace, start = Workspace(), text.rindex("sorry")
        try:
            async with workspace.open(tmp_path / "A.lean", text, start, start + 5) as site:
                return await ask(site, site.visits[0].goals[0].state)
        finally:
            await workspace.close()

    return asyncio.run(run())


async def written(signature, clause):
    names = {it: "abcdef"[n] for n, it in enumerate(variables_in(*clause.terms))}
    claim, *conditions = await signature.texts(clause.literals, names)
    return " → ".join([*conditions, claim])


async def about_the_left_side(site, state):
    signature = await Signature.of(site.scope, state)
    goal = await signature.read(state)
    guesses = await Explorer(signature, goal.terms).about(goal.targets[0].claim.sides[0])
    return [await written(signature, clause) for _, clause in guesses[:1]]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (REVERSE + "example (xs ys : List α) : onto xs ys = rev xs", ["onto a b = rev a ++ b"]),
        (REVERSE + "example (n : Nat) : ack (ack n n) n = 0", []),
        (
            "def sh : Nat → Nat → Nat | 0, m => m + 1 | n + 1, m => 1 <<< sh n m\n"
            "example (n m) : sh (sh n m) m = m",
            [],
        ),
        (
            "def sh : Nat → Nat → Nat\n  | 0, m => m + 40\n"
            "  | n + 1, m => (BitVec.twoPow 8 (2 ^ sh n m)).toNat + 40\n"
            "example (n m) : sh n m = m",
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
            "example (x) : P x",
            [],
        ),
        (
            "def last : List Nat → Option Nat\n"
            "  | [] => none | x :: xs => if xs = [] then some x else last xs\n"
            "example (xs ys) : last (xs ++ ys) = none",
            ["last (a ++ b) = if b = [] then last a else last b"],
        ),
        (
            "def odd : List Nat → List Nat | _ :: x :: xs => x :: odd xs | _ => []\n"
            "example (xs) (h : xs.length ≤ 2) : (odd xs).length = 1",
            ["(odd a).length ≤ a.length"],
        ),
    ],
    ids=[
        "an accumulator",
        "takes for ever",
        "a shift",
        "a shift in the library",
        "a function as a field",
        "a deep claim",
        "two cases",
        "a bound",
    ],
)
def test_conjectures_come_from_values(tmp_path, monkeypatch, source, expected):
    monkeypatch.setenv("LEAN_ABORT_ON_PANIC", "1")
    monkeypatch.setattr("copilot.lean.signature.VALUES_SECONDS", None)
    assert at_goal(tmp_path, source, about_the_left_side) == expected


@pytest.mark.parametrize(
    ("stuck", "expected"),
    [
        (
            "(x : α) (xs) (ih : rev (rev xs) = xs) : rev (rev xs ++ [x]) = x :: xs",
            "rev (a ++ [b]) = b :: rev a",
        ),
        (
            "(x xs) (h : 3 < x) (ih : Rising (sort xs)) : Rising (put x (sort xs))",
            "Rising b → Rising (put a b)",
        ),
        ("(a) : add a (add a a) = add (add a a) a", "add a b = add b a"),
        ("(a b) : add (add a b) a = add a b", None),
    ],
    ids=["a recursive result", "a condition", "occurrences apart", "a false goal"],
)
def test_a_stuck_goal_is_generalised(tmp_path, monkeypatch, stuck, expected):
    async def first(site, state):
        signature = await Signature.of(site.scope, state)
        found = await generalisations(signature, await signature.read(state))
        return await written(signature, found[0]) if found else None

    monkeypatch.setattr("copilot.lean.signature.VALUES_SECONDS", None)
    assert at_goal(tmp_path, f"{REVERSE}{SORTING}example {stuck}", first) == expected


def test_values_that_take_too_long_are_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr("copilot.lean.signature.VALUES_SECONDS", 0)
    with pytest.raises(TimeoutError):
        at_goal(
            tmp_path, REVERSE + "example (xs : List α) : onto xs [] = rev xs", about_the_left_side
        )


def test_a_function_with_many_arguments_gets_few_calls():
    async def query(_name, params, _state):
        assert len(params["rows"]) < 20_000
        return [2 + sum(row[2:]) % 1009 for row in params["rows"]]

    wide = {"constant": "wide", "arguments": [0] * 6, "result": 0, "matched": [0]}
    answer = {"number": 0, "types": [["Nat", True]], "calls": [[0, 0]]}
    symbols = [{**wide, "own": True, "constructs": False}]
    signature = Signature(SimpleNamespace(query=query), 0, {**answer, "symbols": symbols})
    left = signature.symbols[0](*(Variable(0, number) for number in range(6)))
    ((occasion, _),) = asyncio.run(Explorer(signature, []).about(left))
    assert occasion == "conjectured swap"


def test_a_useful_lemma_is_a_step_while_the_goal_stays_open(tmp_path, toolchain, monkeypatch):
    # No lemma about `rev` helps with the second half, which is false only for large numbers.
    claim = "rev (rev xs) = xs ∧ n * n ≠ 123456789 ^ 2"
    text = f"{REVERSE}example (xs : List α) (n : Nat) : {claim} := by\n  sorry\n"
    monkeypatch.setattr("copilot.engine.attempt.Attempt._refute", lambda _: asyncio.sleep(0))

    async def run():
        async with Engine(sources=[Lemmas(Crashers())]) as engine:
            return await engine.suggest(tmp_path / "A.lean", text, text.index("sorry"), Effort(20))

    (step,) = asyncio.run(run()).suggestions
    assert step.script.startswith("have rev_") and not step.closes
    assert judge(toolchain, step.edit.applied_to(text)) == ([], True)


def test_the_cases_of_a_function_are_no_step_inside_its_induction():
    def step(tactic):
        return SimpleNamespace(candidate=SimpleNamespace(tactic=tactic))

    inside = Inductions(frozenset()).below(step("fun_induction rev xs"))
    assert [inside.repeats(step(f"fun_cases {f}")) for f in ("rev", "onto")] == [True, False]
    assert not Inductions(frozenset()).below(step("fun_cases rev")).repeats(step("fun_cases rev"))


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
