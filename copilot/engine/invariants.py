"""Proves a goal about a loop from the guessed invariants that it needs and each turn keeps."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from textwrap import indent

from copilot.engine.beside import Beside
from copilot.engine.crashers import Crashers
from copilot.engine.focus import unchained
from copilot.engine.polish import Polisher
from copilot.engine.script import Proof, Style, write
from copilot.engine.turns import Cases, NoInductionError
from copilot.lean.loops import Loop
from copilot.lean.names import substituted
from copilot.lean.parts import LOOPS
from copilot.lean.site import Outcome, Subgoal
from copilot.lean.worker import RefusedError
from copilot.propose import Candidate, Situation
from copilot.propose.automation import Automation
from copilot.propose.invariants import Guesses, guess
from copilot.propose.loops import closers, has_loop_in_a_branch, openings
from copilot.propose.premises import Premises
from copilot.propose.retrievers import Retrievers
from copilot.propose.rules import factor
from copilot.propose.structure import Structure, fresh

logger = logging.getLogger(__name__)

MOST_SPLITS = 2
EXIT_SECONDS = 2.0
DUTY_SECONDS = 0.6
POLISH_SECONDS = 0.4
# With less time left than this, a proof is not trimmed.
LATE_SECONDS = 3.0
RERUN_SECONDS = 5.0
# To be kept for confirming the proof.
SPARE_SECONDS = 0.5


@dataclass(frozen=True)
class _Solved:
    proof: Proof
    needs: frozenset[str]
    """The invariants that it uses."""


class _Prover:
    def __init__(self, situation: Situation, source: Beside) -> None:
        self._site, self._situation, self._source = situation.site, situation, source
        self._deadline = time.monotonic() + situation.seconds_left - SPARE_SECONDS

    @property
    def _left(self) -> float:
        return self._deadline - time.monotonic()

    async def _solve(self, subgoal: Subgoal, seconds: float) -> tuple[Proof, Outcome] | None:
        """With what Lean says of the proof."""
        if self._left <= 0:
            return None
        goal = await self._site.describe(subgoal.state)
        scripts = [(it.tactic, it.seconds) for it in closers(replace(self._situation, goal=goal))]
        outcomes = await self._site.screen(subgoal.state, scripts, budget=self._left, inspect=True)
        if outcomes[-1].goals == ():
            return Proof(subgoal, scripts[len(outcomes) - 1][0]), outcomes[-1]
        seconds = min(seconds, self._left)
        if not (proof := await self._source.search(self._situation, subgoal, seconds)):
            return None
        scripts = [(write(proof, Style.LITERAL), RERUN_SECONDS)]
        return proof, (await self._site.screen(subgoal.state, scripts, inspect=True))[0]

    async def _without(
        self, cases: Cases, dropped: Iterable[str], goal: Subgoal, seconds: float
    ) -> _Solved | None:
        if clearing := "".join(f"try clear {name}\n" for name in dropped):
            (outcome,) = await self._site.screen(goal.state, [(clearing, RERUN_SECONDS)])
            (goal,) = outcome.goals or (goal,)
        if not (found := await self._solve(goal, seconds)):
            logger.debug("open: %s", goal.tag)
            return None
        logger.debug("%s: %s", goal.tag, found[0].tactics)
        return _Solved(found[0], found[1].used.intersection(cases.invariants))

    async def _choose(self, cases: Cases) -> tuple[set[str], dict[Subgoal, _Solved]] | None:
        """Works backwards from the exits, so a guess that nothing needs is never proved."""
        solved, dropped = dict[Subgoal, _Solved](), set[str]()
        always = set(list(cases.invariants)[:1] if cases.guesses.prefix else ())
        while True:
            needed, goals = set(always), list[tuple[str, Subgoal]]()
            goals += [("", goal) for goal in cases.exits]
            goals += [(name, goal) for name in always for goal in cases.duties[name]]
            for name, goal in goals:
                if goal not in solved or solved[goal].needs & dropped:
                    seconds = DUTY_SECONDS if name else EXIT_SECONDS
                    if not (found := await self._without(cases, dropped, goal, seconds)):
                        break
                    solved[goal] = found
                for other in sorted(solved[goal].needs - needed):
                    goals += [(other, duty) for duty in cases.duties[other]]
                needed |= solved[goal].needs
            else:
                return needed, solved
            if not name or name in always | dropped:
                return None
            dropped.add(name)

    async def _filled(self, outline: Proof, scripts: dict[Subgoal, str]) -> Proof:
        if outline.tactic != "sorry":
            branches = await asyncio.gather(*(self._filled(it, scripts) for it in outline.branches))
            return replace(outline, branches=tuple(branches))
        goal, script = outline.subgoal, scripts[outline.subgoal]
        # Unlike `simp_all`, these can hardly miss a hypothesis that their term did not use.
        if script in ("assumption", "omega", "grind"):
            return Proof(goal, script)
        if (await self._site.screen(goal.state, [(script, RERUN_SECONDS)]))[0].goals == ():
            proof = Proof(goal, script)
        elif found := await self._solve(goal, DUTY_SECONDS):
            proof = found[0]
        else:
            raise NoInductionError("a case needs more than its proof term showed")
        seconds = min(POLISH_SECONDS, self._left - LATE_SECONDS)
        proof = await Polisher(self._site, seconds, "").polish(proof)
        return await unchained(self._site, proof, self._deadline - SPARE_SECONDS)

    async def _by_invariants(self, goal: Subgoal, loop: Loop, guesses: Guesses) -> Proof | None:
        def named(invariants: Sequence[str]) -> dict[str, str]:
            return dict(zip(fresh(loop.goal, *["inv"] * len(invariants)), invariants, strict=True))

        every = Cases(self._site, loop, guesses, named(guesses.invariants))
        logger.debug("guessed %s", every.invariants)
        await every.open(goal)
        if not (chosen := await self._choose(every)):
            return None
        needed, solved = chosen
        kept = [name for name in every.invariants if name in needed] or [*every.invariants][:1]
        few = Cases(self._site, loop, guesses, named([every.invariants[name] for name in kept]))
        outline = await few.open(goal)
        names = dict(zip(kept, few.invariants, strict=True))
        pairs = [
            (every.exits, few.exits),
            *((every.duties[a], few.duties[b]) for a, b in names.items()),
        ]
        if any(len(olds) != len(news) for olds, news in pairs):
            raise NoInductionError("with fewer invariants, the cases are others")
        hints = {
            new: substituted(write(solved[old].proof, Style.LITERAL), names)
            if old in solved
            else "skip"
            for olds, news in pairs
            for old, new in zip(olds, news, strict=True)
        }
        proof = await self._filled(outline, hints)
        start, rest = proof.branches
        at_the_start = indent(write(start, Style.BULLETS), "  ")
        return Proof(goal, f"{proof.tactic} := by\n{at_the_start}", (rest,))

    async def prove(self, subgoal: Subgoal, splits: int = 0) -> Proof | None:
        """A loop in a branch of an `if` may need the condition, so that is split first."""
        goal = await self._site.describe(subgoal.state)
        if splits < MOST_SPLITS and has_loop_in_a_branch(goal):
            (outcome,) = await self._site.screen(subgoal.state, [("split", RERUN_SECONDS)])
            if outcome.goals:
                branches = []
                for branch in outcome.goals:
                    if not (proof := await self.prove(branch, splits + 1)):
                        return None
                    branches.append(proof)
                return Proof(subgoal, "split", tuple(branches))
        with contextlib.suppress(RefusedError, TimeoutError):
            async for loop in Loop.all_of(self._site.scope, goal):
                try:
                    guesses = await guess(loop)
                    if guesses:
                        return await self._by_invariants(subgoal, loop, guesses)
                except NoInductionError as error:
                    logger.debug("no induction: %s", error)
        found = await self._solve(subgoal, DUTY_SECONDS) if splits else None
        return found and found[0]


class Invariants(Beside):
    part = LOOPS
    waits_seconds = 0.3

    def __init__(self, crashers: Crashers, retrievers: Retrievers | None) -> None:
        premises = [Premises(retrievers)] if retrievers else []
        super().__init__(crashers, [Automation(), Structure(), *premises])

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        if not self.may_start(situation):
            return []
        site = situation.site
        for opening in await openings(situation):
            (outcome,) = await site.screen(situation.goal.state, [(opening, RERUN_SECONDS)])
            if outcome.goals and len(outcome.goals) == 1:
                (goal,) = outcome.goals
                if not (proof := await _Prover(situation, self).prove(goal)):
                    break
                opened = Proof(Subgoal(situation.goal.state, ""), opening, (Proof(goal, "sorry"),))
                opened = await Polisher(site, RERUN_SECONDS, "").polish(opened)
                whole = replace(opened, branches=(proof,)) if opening != "skip" else proof
                scripts = dict.fromkeys(write(whole, style) for style in Style)
                return [
                    candidate
                    for rank, script in enumerate(scripts)
                    for candidate in situation.offer(
                        "proof with lemmas", factor("plainer wording") ** rank, script=script
                    )
                ]
        return []
