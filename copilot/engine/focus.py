"""Takes out a `<;>` that follows a single goal, where a linter would warn of it."""

import re
import time
from dataclasses import replace

from copilot.engine.script import Proof
from copilot.lean.site import Site

# It fails without Batteries' linter, which every user of Mathlib has.
_WITH_THE_LINTER = "open Batteries.Linter.UnnecessarySeqFocus in skip\n"
_IN_THE_LAST_LINE = re.compile(r" <;> (?!.*\n)")


async def unchained(site: Site, proof: Proof, deadline: float) -> Proof:
    """Of a proof's closing tactics, `simp_all <;> grind` becomes two lines, or `simp_all` alone."""
    if proof.branches:
        branches = [await unchained(site, branch, deadline) for branch in proof.branches]
        return replace(proof, branches=tuple(branches))
    done, *others = _IN_THE_LAST_LINE.split(proof.tactic)
    for tactic in others:
        goals = None
        if (left := deadline - time.monotonic()) > 0:
            goals = (await site.screen(proof.subgoal.state, [(_WITH_THE_LINTER + done, left)]))[
                0
            ].goals
        if goals == ():
            break
        done += ("\n" if sum(goal.count for goal in goals or ()) == 1 else " <;> ") + tactic
    return replace(proof, tactic=done)
