"""Mends one proof: small changes first, then a new proof of as little as possible."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from copilot.engine.falsehoods import AFTER_FALSE, feeds
from copilot.engine.holes import Hole
from copilot.engine.refute import HOLE_SECONDS, SECONDS
from copilot.lean.strays import continuations
from copilot.lean.syntax import THEOREMS
from copilot.propose import Source
from copilot.repair.branches import branches
from copilot.repair.cases import adding, missing_pattern
from copilot.repair.checker import Checker
from copilot.repair.claims import claims
from copilot.repair.dialects import PLACEHOLDER
from copilot.repair.draft import Change, Draft, brief
from copilot.repair.gaps import with_gap
from copilot.repair.layout import removing
from copilot.repair.names import successors
from copilot.repair.proposals import Lot, Proposals, foreign_tactics
from copilot.repair.proving import Prover
from copilot.repair.reading import parsed
from copilot.repair.steps import as_before, tolerance
from copilot.repair.survey import proofs_in_data
from copilot.results import Refutation, Result
from copilot.text import Edit

MOST_LEADS = 4
FIRST_SEARCH_SHARE = 0.2
MOST_STRAY_LINES = 4
MOST_ERRORS = 500
_FAITHFUL = ("translation", "name", "arguments", "pattern")


class Mender:
    def __init__(
        self, checker: Checker, also: Sequence[Source], helpful: Sequence[str], *, leaves_gaps: bool
    ) -> None:
        """With `leaves_gaps`, what stays broken becomes a gap, and the rest is mended still."""
        self._proposals = Proposals(checker, helpful)
        self._checker, self._seconds, self._leaves_gaps = checker, checker.seconds, leaves_gaps
        self._prover = Prover(checker, also)
        self._tested: dict[str | int, Refutation | None] = {}
        self._false_sorries: dict[int, Result] = {}
        self.falsehood: Result | None = None
        """A counterexample that stands in the way."""

    async def mend(self, draft: Draft) -> Draft:
        """As far as it gets. Deprecated names are replaced where that works."""
        declaration = draft.command.declaration_at(draft.start)
        is_proof = not declaration or declaration.keyword.text in THEOREMS
        async with self._checker.sites:
            read = await parsed(self._checker, draft, is_proof=is_proof, retires=self._leaves_gaps)
            if not read:
                return draft
            if is_proof and read.misstated and draft.command.failure is not None:
                return read
            self._checker.first = read
            if is_proof or draft.command.failure is None:
                draft = await self._without_errors(read)
            else:
                draft = await self._in_data(read) or draft
        self.falsehood = self.falsehood or self._prover.false_theorem
        return draft if draft.faults else await self._tidied(draft)

    async def _in_data(self, whole: Draft) -> Draft | None:
        """A definition that parses at last. Nothing but its proofs may have been changed."""
        proofs = await proofs_in_data(self._checker.engine.workspace, self._checker.path, whole)
        if not all(any(p.start <= a <= p.stop for p in proofs) for _, (a, _) in whole.standing):
            return None
        draft = whole
        for proof in reversed(proofs):
            part = replace(draft, start=proof.start, stop=proof.stop, own=proof.own, is_term=False)
            draft = await self._without_errors(part)
        growth = len(draft.text) - len(whole.text)
        own = (whole.own[0], whole.own[1] + growth)
        return replace(draft, start=whole.start, stop=whole.stop + growth, own=own)

    async def _tidied(self, draft: Draft) -> Draft:
        for index in reversed(range(len(draft.deprecations))):
            for warning in draft.deprecations[index : index + 1]:
                draft = await self._first_without_errors(draft, [*successors(draft, warning)])
        for start in reversed([step.start for step in draft.steps if step.keyword == PLACEHOLDER]):
            step = next(step for step in draft.steps if step.start == start)
            old = draft.amended.was(*draft.amended.widened(start, step.stop))
            edit = removing(draft.command, step, step)
            if edit and old != PLACEHOLDER:
                removal = Change(edit, "removal", f"remove {brief(old)}")
                draft = await self._first_without_errors(draft, [removal])
        return draft

    async def _first_without_errors(self, draft: Draft, changes: Sequence[Change]) -> Draft:
        for change in changes:
            if (after := await self._checker.check(draft, change)) and not after.faults:
                return after
        return draft

    async def _without_errors(self, draft: Draft) -> Draft:
        for gap, (_, stop) in reversed(draft.gaps):
            hole = Edit(stop - len(gap.hole), stop, gap.hole)
            draft = await self._prover.fill(draft, hole, self._seconds) or draft
        if not draft.faults or await self._has_stray_end(draft):
            return draft
        await self._test_sorries(draft)
        for _ in range(MOST_ERRORS):
            if not draft.faults or not (better := await self._past_first_error(draft)):
                break
            draft = better
        return draft

    async def _past_first_error(self, draft: Draft) -> Draft | None:
        checker, prover = self._checker, self._prover
        checker.clock.next_error(draft.seconds)
        if self._leaves_gaps and (better := await self._past_false_claim(draft)):
            return better
        known, obstacle = len(prover.failures), self._obstacle(draft)
        if obstacle and not self._leaves_gaps:
            self.falsehood = obstacle
            return None
        better = await self._settle(draft, searches=not obstacle)
        if better or not self._leaves_gaps:
            return better
        if obstacle:
            return await with_gap(checker, draft, draft.faults[0], Result(remark=AFTER_FALSE))
        unmended = Result(remark=f"not mended: {draft.faults[0].heading}")
        result = prover.false_theorem or next(iter(prover.failures[known:]), unmended)
        return await with_gap(checker, draft, draft.faults[0], result)

    async def _has_stray_end(self, draft: Draft) -> bool:
        """If the proof holds without its last lines, those were meant as something else."""
        starts = [
            token.start for token, term in continuations(draft.command) if term.stop == draft.stop
        ]
        for start in starts[-MOST_STRAY_LINES:]:
            shorter = Edit(start, draft.stop, "").applied_to(draft.text)
            verdict = await self._checker.site.check(shorter, self._seconds)
            if verdict and not verdict.errors:
                return True
        return False

    async def _test_sorries(self, draft: Draft) -> None:
        for sorry in draft.command.sorries:
            if any(feeds(sorry, fault.at - 1) or feeds(sorry, fault.at) for fault in draft.faults):
                hole = Hole(sorry.start, sorry.stop, "sorry")
                if found := await self._checker.refutation(draft.text, hole, HOLE_SECONDS):
                    self._false_sorries[draft.amended.before(sorry.start)] = Result(
                        refutation=found
                    )

    def _obstacle(self, draft: Draft) -> Result | None:
        """After a false `have`, any goal could be closed."""
        false = {draft.amended.now(at): it for at, it in self._false_sorries.items()}
        false |= {span[1] - len("sorry"): it.result for it, span in draft.gaps if it.is_false_claim}
        at = draft.faults[0].at
        facts = (it for it in draft.command.sorries if feeds(it, at - 1) or feeds(it, at))
        return next(
            (false[it.start] for it in facts if it.start in false), self._prover.false_theorem
        )

    async def _past_false_claim(self, draft: Draft) -> Draft | None:
        """The author must hear of a false `have`, even if the proof could do without it."""
        for fault, claim in ((it, one) for it in draft.faults for one in claims(draft, it)):
            key = claim.origin if claim.is_hidden else claim.text[: claim.hole.start]
            if key not in self._tested:
                self._tested[key] = await self._checker.refutation(claim.text, claim.hole, SECONDS)
            if not (found := self._tested[key]):
                continue
            # Where the step before it can be mended, less has to stay open.
            is_next = claim.is_hidden and fault is draft.faults[0]
            if is_next and (better := await self._settle(draft, searches=False)):
                return better
            remark = None if found.theorem else f"in {claim.stated}"
            result = Result(refutation=found, remark=remark)
            if found.theorem:
                self._prover.failures.append(result)
            return await with_gap(self._checker, draft, fault, result, claim.branch)
        return None

    async def _settle(self, draft: Draft, *, searches: bool) -> Draft | None:
        """A draft in which Lean gets past the first error."""
        fault, began, seconds = draft.faults[0], self._checker.clock.now(), self._seconds
        prover, deadline = self._prover, began + seconds
        found, lead = await self._among(draft, self._proposals.faithful(draft, began))
        if found or not searches:
            return found
        # The author left this goal to automation, so the steps before it are not in doubt.
        if fault.step and foreign_tactics(draft, fault.step):
            nearest = branches(draft, fault)[0]
            if found := await prover.branch(draft, nearest, seconds * FIRST_SEARCH_SHARE):
                return found
        found, other = await self._among(draft, self._proposals.small(draft, began))
        if found:
            return found
        if (
            fault.step
            and fault.unfinished
            and (found := await prover.rest(draft, fault.step, seconds / 3))
        ):
            return found
        case = missing_pattern(fault)
        added = case and adding(draft, fault, f"{case} => sorry")
        if added and (found := await prover.fill(draft, added, seconds / 2)):
            return found
        if (found := await self._first_without_errors(draft, [*as_before(draft)])) is not draft:
            return found
        if not (lead or other) and (found := await self._goal_by_goal(draft)):
            return found
        # A step without effect may as well lack a lemma, so its removal had to wait.
        return (
            lead
            or other
            or await prover.anew(draft, max(deadline, self._checker.clock.now() + seconds / 2))
        )

    async def _goal_by_goal(self, draft: Draft) -> Draft | None:
        """Where one tactic was to close many goals, those that it cannot close are proved apart."""
        for change in tolerance(draft, draft.faults[0]):
            nearest, seconds = branches(draft, draft.faults[0])[0], self._seconds
            if found := await self._prover.branch(draft, nearest, seconds * FIRST_SEARCH_SHARE):
                return found
            after = await self._checker.check(draft, change)
            if after and after.faults and (left := after.faults[0]).unfinished and left.step:
                return await self._prover.rest(after, left.step, seconds)
        return None

    async def _among(
        self, draft: Draft, lots: AsyncIterator[Lot]
    ) -> tuple[Draft | None, Draft | None]:
        """The draft to go on with, if there is one, and a less likely lead."""
        lead: Draft | None = None
        async for changes, step, until in lots:
            sure: list[Draft] = []
            changes = [change for change in changes if self._is_telling(draft, change)]
            async for change in self._checker.screened(draft, changes, step, until):
                if not (after := await self._checker.check(draft, change)):
                    continue
                if draft.is_settled(after, change.edit):
                    return after, None
                if _leads_on(draft, after, change):
                    if change.kind not in _FAITHFUL and not after.faults[0].is_idle:
                        lead = lead or after
                    elif len(sure := [*sure, after]) == MOST_LEADS:
                        break
            if sure:
                return min(sure, key=lambda it: len(it.text) - it.faults[0].at), None
        return None, lead

    def _is_telling(self, draft: Draft, change: Change) -> bool:
        """Before a `sorry` any step passes, so only one that is plainly meant can be taken."""
        is_meant = self._leaves_gaps and change.likely and change.kind in _FAITHFUL
        return is_meant or change.kind == "translation" or not draft.absorbs(change.edit)


def _leads_on(draft: Draft, after: Draft, change: Change) -> bool:
    """Whether a likely change has only brought another error to light."""
    edit, old, new = change.edit, draft.faults[0], after.faults[0]
    if not change.likely:
        return False
    end = edit.start + len(edit.text)
    if change.kind == "pattern":
        return len(after.faults) < len(draft.faults) and new.at > edit.moved(old.at)
    if change.kind == "translation" and edit.start <= new.at < end:
        return False
    if new.is_unknown_name and edit.start <= new.at < end and not change.pieces:
        return False
    if new.is_idle or new.is_unknown_name:
        is_same = new.heading == old.heading and new.at <= edit.moved(old.at) and not new.is_idle
        return not is_same and new.at >= max(edit.start, min(end, edit.moved(old.at)))
    if change.kind == "name" and new.is_misfit and new.at >= edit.start:
        return change.is_certain
    # The part that Lean complained of passes, and a later part of its step fails.
    is_later = not new.unfinished and new.at >= max(end, edit.moved(old.message.stop))
    if is_later and (change.kind in ("arguments", "lemmas") or old.is_misfit):
        return True
    stop = max(end, edit.moved(old.step.stop if old.step else old.message.stop))
    if new.unfinished:
        return not old.unfinished and new.at > stop
    return new.at >= stop or (change.is_certain and new.at >= end)
