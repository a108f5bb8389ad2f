"""Has the engine prove a part of a proof anew, or what is missing from it."""

from collections.abc import Sequence

from copilot.engine import Effort
from copilot.engine.edits import may_change
from copilot.engine.holes import Hole
from copilot.lean.tactics import Tactic
from copilot.propose import Source
from copilot.repair.branches import Branch, branches
from copilot.repair.checker import Checker
from copilot.repair.draft import Change, Draft, brief
from copilot.repair.layout import appending, replacing, sorries
from copilot.repair.remnants import Remnants
from copilot.results import Result
from copilot.text import Edit, column


class Prover:
    def __init__(self, checker: Checker, also: Sequence[Source]) -> None:
        self._checker, self._also = checker, also
        self._failed: dict[str, float] = {}
        self.failures: list[Result] = []
        """What the engine said of each goal that it did not prove, in order."""

    @property
    def false_theorem(self) -> Result | None:
        return next((it for it in self.failures if it.refutation and it.refutation.theorem), None)

    async def rest(self, draft: Draft, last: Tactic, seconds: float) -> Draft | None:
        """Proves the goals that are left after the last step of a block."""
        spot = await self._checker.spot_at(draft, probe := appending(draft.command, last, "skip"))
        if not spot or probe.start > draft.own[1]:
            return None
        holes = sorries(spot.goal_count, column(draft.text, last.block.start))
        return await self.fill(draft, appending(draft.command, last, holes), seconds)

    async def anew(self, draft: Draft, deadline: float) -> Draft | None:
        """Ever larger parts around the first error."""
        parts = branches(draft, draft.faults[0])
        for number, branch in enumerate(parts):
            left = deadline - self._checker.clock.now()
            if left <= 0 or self.false_theorem:
                break
            if found := await self.branch(draft, branch, left / min(2, len(parts) - number)):
                return found
        return None

    async def branch(self, draft: Draft, branch: Branch, seconds: float) -> Draft | None:
        count = 1
        if branch.step:
            if not (spot := await self._checker.spot(draft, branch.step)):
                return None
            count = spot.goal_count
        holes = sorries(count, column(draft.text, branch.start))
        edit = replacing(draft.command, branch.start, branch.stop, holes)
        return await self.fill(draft, edit, seconds)

    async def fill(self, draft: Draft, holes: Edit, seconds: float) -> Draft | None:
        """Proves the sorries that an edit puts in."""
        checker = self._checker
        text, deadline = holes.applied_to(draft.text), checker.clock.now() + seconds
        start, tail = holes.start, len(draft.text) - holes.stop
        if (
            not may_change(draft.command, (draft.start, draft.stop), holes)
            or draft.hides_false_claim(holes)
            or self._failed.get(text, 0.0) >= seconds
        ):
            return None
        self._failed[text] = seconds
        also, scripts = [Remnants(draft, holes), *self._also], []
        while left := await self._sorries(text, holes.start, len(text) - tail):
            # The engine counts the check of the proof that it finds.
            effort = Effort(deadline - checker.clock.now() + checker.clock.own, alternatives=False)
            with checker.clock.checking():
                answer = await checker.engine.suggest(
                    checker.path, text, left[:1], effort, also=also
                )
            if not answer.proof:
                self.failures += [answer.result] if answer.hole else []
                return None
            scripts.append(answer.proof.script)
            text, start = answer.proof.edit.applied_to(text), min(start, answer.proof.edit.start)
        old, new = draft.amended.was(holes.start, holes.stop).strip(), brief("\n".join(scripts))
        edit = Edit(start, holes.stop, text[start : len(text) - tail])
        summary = f"replace {brief(old)} with {new}" if old else f"add {new}"
        after = await checker.check(draft, Change(edit, "proof" if old else "step", summary))
        # Where a `sorry` stood already, there was no error to get past.
        was_sorry = holes.text == draft.text[holes.start : holes.stop]
        if after and was_sorry and len(after.faults) <= len(draft.faults):
            return after
        return after if after and draft.is_past(after, edit) else None

    async def _sorries(self, text: str, start: int, stop: int) -> list[Hole]:
        checker = self._checker
        commands = await checker.engine.workspace.outline(checker.path, text, start, start)
        found = (one for command in commands for one in command.sorries)
        return [Hole(one.start, one.stop, "sorry") for one in found if start <= one.start < stop]
