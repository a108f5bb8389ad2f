"""Goals that need a lemma, an invariant or a move that no closing tactic makes."""

import asyncio
import json
import subprocess
from pathlib import Path

import pytest

from copilot.engine.script import Proof, Style, write
from copilot.lean.signature import Signature
from copilot.lean.site import Subgoal
from copilot.lean.workspace import Workspace
from copilot.propose.conjectures import Explorer

GOALS = sorted((Path(__file__).parent / "goals").glob("*.lean"))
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


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("(xs : List α) : onto xs [] = rev xs", ["onto a0 a1 = rev a0 ++ a1"]),
        ("(n : Nat) : n < ack (ack n n) n", []),
    ],
    ids=["an accumulator", "a function that takes for ever"],
)
def test_conjectures_come_from_values(tmp_path, claim, expected):
    text = f"{REVERSE}example {claim} := sorry\n"

    async def run():
        workspace, start, found = Workspace(), text.rindex("sorry"), []
        try:
            async with workspace.open(tmp_path / "A.lean", text, start, start + 5) as site:
                goal = await site.describe(site.visits[0].goals[0].state)
                signature = await Signature.of(site.scope, goal)
                async for one in Explorer(signature).conjectures():
                    names = {variable: f"a{variable.number}" for variable in one.variables}
                    found += await signature.texts([one.sides], names)
                    if found:
                        break
        finally:
            await workspace.close()
        return found

    assert asyncio.run(run()) == expected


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
