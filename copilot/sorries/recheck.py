"""Has Lean check an earlier finding against the present text, which is quicker than a search."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from copilot.engine.confirm import CONFIRM_SECONDS, Place, Suggestion, confirm
from copilot.engine.holes import Hole
from copilot.engine.leaning import RERUN_SECONDS, leaning_of
from copilot.engine.objections import objection
from copilot.engine.refute import refute, refute_with_plausible
from copilot.engine.script import Proof
from copilot.lean.workspace import Workspace
from copilot.results import Result
from copilot.text import Edit

REJECTED = "Lean no longer accepts the proof"


async def _leans(place: Place, found: Suggestion) -> frozenset[str] | None:
    """The constants of the proof that may be unproved."""
    site, (first, *others) = place.site, (g for visit in place.site.visits for g in visit.goals)
    if not others:
        (ran,) = await site.screen(first.state, [(found.script, RERUN_SECONDS)], inspect=True)
        if ran.goals == () and ran.leans is not None:
            return ran.leans
    # A script that runs only in its place is answered for by the whole declaration.
    verdict = await site.check(found.edit.applied_to(place.text), CONFIRM_SECONDS, audit=True)
    return verdict.leans if verdict else None


async def _prove(place: Place, script: str) -> tuple[Result, Edit | None]:
    found = await confirm(place, script, (), ())
    if not isinstance(found, Suggestion) or (leans := await _leans(place, found)) is None:
        return Result(remark=REJECTED), None
    proof = Proof(place.site.visits[0].goals[0], script, leans=leans)
    leaning = await leaning_of(place.site, [proof], place.refuted)
    if leaning.objection:
        return Result(remark=f"the proof uses {leaning.objection}"), None
    if leaning.lemmas and (refutation := await refute(place)):
        return Result(refutation=refutation), None
    return replace(found, unproved=leaning.names).result, found.edit


async def recheck(
    workspace: Workspace,
    path: Path,
    text: str,
    hole: Hole,
    leads: Sequence[Result],
    refuted: Mapping[str, str],
) -> tuple[Result, Edit | None]:
    """The first of the leads that holds, and for a proof the edit that has passed the one check."""
    outcome: tuple[Result, Edit | None] = Result(), None
    async with workspace.open(path, hole.probe(text), *hole.marked) as site:
        if reason := await objection(site, text, hole, True):
            return Result(remark=reason), None
        place = Place(workspace, site, text, hole, refuted)
        for lead in leads:
            if lead.proof is not None:
                outcome = await _prove(place, lead.proof)
            elif lead.refutation:
                found = await refute(place) or await refute_with_plausible(place)
                outcome = Result(refutation=found), None
            if outcome[0].kind != "open":
                break
    return outcome
