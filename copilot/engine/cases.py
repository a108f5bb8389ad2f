"""Tries the likeliest inductions on a goal, closes their cases, and tells where they got stuck."""

import itertools
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from copilot.engine.script import Proof
from copilot.lean.clauses import Expression, Reading, Symbol, Variable, calls_in
from copilot.lean.goals import Goal
from copilot.lean.signature import Signature
from copilot.lean.site import Site, Subgoal
from copilot.propose.conjectures import is_built
from copilot.propose.rules import Slots, table
from copilot.propose.schemes import Schemes

logger = logging.getLogger(__name__)

STEP_SECONDS = 0.5
# After this long, an attempt tries no further induction.
ATTEMPT_SECONDS = 0.6
MOST_INDUCTIONS = 3
MOST_STUCK_CASES = 3
MOST_BRANCHES = 4
MOST_BLOCKERS = 2


@dataclass(frozen=True)
class Setting:
    """A goal whose hypotheses include some lemmas."""

    subgoal: Subgoal
    rewrites: tuple[str, ...]
    """The lemmas with which `simp` comes to an end."""
    background: frozenset[str]
    """The hypotheses that are no part of the claim."""
    loops: bool = False
    """There are other lemmas too, which `simp_all` would use all the same."""
    replaced: frozenset[Symbol] = frozenset()
    """The functions that a lemma rewrites away, so that to unfold them is of no use."""


@dataclass
class Verdict:
    proof: Proof | None = None
    simplified: Reading | None = None
    """The goal itself, with its definitions unfolded."""
    stuck: list[list[Reading]] = field(default_factory=list)
    """For each induction, the goals that it left."""


def _blockers(term: Expression) -> Iterator[Variable]:
    """The variables whose cases would let a term be worked out further."""
    if isinstance(term, Variable):
        yield term
    elif not term.symbol.constructs:
        is_sum = term.symbol.constant == "HAdd.hAdd" and bool(term.arguments)
        for place in term.symbol.matched or range(is_sum):
            yield from _blockers(term.arguments[place])


def _half_matched(reading: Reading) -> list[str]:
    """Variables that hold up a call, though another of its patterns has matched."""
    found = list[Variable]()
    for call in calls_in(*reading.terms):
        matched = [call.arguments[place] for place in call.symbol.matched]
        if call.symbol.own and any(map(is_built, matched)):
            inner = (
                it
                for one in matched
                if call.symbol.deep
                for it in one.arguments
                if it.type == one.type
            )
            found += [
                v for term in (*matched, *inner) if not is_built(term) for v in _blockers(term)
            ]
    return list(dict.fromkeys(reading.names[it] for it in found if it in reading.names))


class Prover:
    def __init__(self, site: Site, signature: Signature, deadline: float) -> None:
        self._site, self._signature, self._deadline = site, signature, deadline
        self._takes: dict[str, bool] = {}

    async def run(
        self, subgoal: Subgoal, tactic: str, seconds: float = STEP_SECONDS
    ) -> tuple[Subgoal, ...] | None:
        (outcome,) = await self._site.screen(subgoal.state, [(tactic, seconds)])
        logger.debug(
            "    %r: %s in %.0f ms",
            tactic,
            outcome.goals and len(outcome.goals),
            1000 * outcome.seconds,
        )
        return outcome.goals

    async def taken_by_grind(self, subgoal: Subgoal, names: Sequence[str]) -> list[str]:
        """Those for which it finds a pattern. It refuses the others, unless it is given `+lax`."""
        for name in names:
            if name not in self._takes:
                asking = f"have : True := by grind only [{name}]"
                self._takes[name] = await self.run(subgoal, asking, 4 * STEP_SECONDS) is not None
        return [name for name in names if self._takes[name]]

    async def _close(self, subgoal: Subgoal, occasion: str, slots: Slots) -> Proof | None:
        for rule in table()[occasion]:
            if (left := self._deadline - time.monotonic()) > 0:
                tactic = rule.written(slots)
                if await self.run(subgoal, tactic, min(rule.seconds, left)) == ():
                    return Proof(subgoal, tactic)
        return None

    async def _slots(self, setting: Setting, goal: Goal) -> Slots:
        used = (it for it in self._signature.symbols if it.constant in goal.heads)
        behind = sorted(
            (it for it in self._signature.behind(used) if it.own), key=lambda it: it.number
        )
        defined = [it.written for it in behind if not it.has_rules]
        own = [*dict.fromkeys([*(it.name for it in goal.own_definitions), *defined])]
        gone = {it.written for it in setting.replaced}
        gone -= {it.written for it in behind if it not in setting.replaced}
        own = [name for name in own if name not in gone]
        predicates = [it.written for it in behind if it.has_rules]
        patterns = await self.taken_by_grind(setting.subgoal, [*own, *predicates])
        return {"own": own, "lemmas": setting.rewrites, "patterns": patterns}

    async def _stuck(
        self, setting: Setting, case: Subgoal, slots: Slots
    ) -> tuple[int, list[Reading]]:
        """How many branches a case has, and those that do not close at once."""
        (unfolding,) = table()["stuck case"]
        branches = await self.run(case, unfolding.written(slots))
        found = []
        for branch in (case,) if branches is None else branches[:MOST_BRANCHES]:
            if len(branches or ()) < 2 or not await self._close(branch, "branch of a case", slots):
                found.append(await self._signature.read(branch.state, setting.background))
        return len(branches or ()), found

    async def _with_facts(self, setting: Setting, case: Subgoal, slots: Slots) -> Slots:
        reading = await self._signature.read(case.state, setting.background)
        facts = reading.hypotheses
        return {**slots, "facts": [*facts], "places": " ".join([*facts, "⊢"])}

    async def _simply(self, setting: Setting, subgoal: Subgoal, slots: Slots) -> Proof | None:
        proof = await self._close(subgoal, "case", slots)
        if proof or not slots["facts"] or setting.loops:
            return proof
        return await self._close(subgoal, "case with hypotheses", slots)

    async def _by_induction(
        self, setting: Setting, tactic: str, slots: Slots, verdict: Verdict, hasty: bool
    ) -> Proof | None:
        if time.monotonic() > self._deadline or not (
            cases := await self.run(setting.subgoal, tactic)
        ):
            return None
        proofs: dict[Subgoal, Proof] = {}
        stuck, failures = list[Reading](), 0
        for case in reversed(cases):
            own = await self._with_facts(setting, case, slots)
            proof = await self._simply(setting, case, own)
            if not proof and hasty:
                return None
            branches, readings = (0, []) if proof else await self._stuck(setting, case, own)
            blockers = [*dict.fromkeys(it for one in readings for it in _half_matched(one))]
            splits = [{**own, "x": name} for name in blockers[:MOST_BLOCKERS]]
            ways: list[tuple[str, Slots]] = [("half-matched case", it) for it in splits]
            if not failures:
                ways.append(("hard case", own))
                ways += [("hard half-matched case", it) for it in splits[:1]]
            ways += [("case with easy branches", own)] * (branches > 1 and not readings)
            if not failures and not verdict.stuck:
                last = "hard case with branches" if branches > 1 else "hard case with lemmas"
                ways += [(last, own)] * bool(setting.rewrites)
            for occasion, filled in ways:
                proof = proof or await self._close(case, occasion, filled)
            if proof:
                proofs[case] = proof
            else:
                stuck, failures = stuck + readings, failures + 1
            if failures == MOST_STUCK_CASES:
                break
        if failures:
            verdict.stuck.append(stuck)
            return None
        return Proof(setting.subgoal, tactic, tuple(proofs[case] for case in cases))

    async def attempt(
        self, setting: Setting, *, hasty: bool = False, direct: bool = False
    ) -> Verdict:
        """A hasty attempt only simplifies. A `direct` one first tries hard without induction."""
        subgoal, began = setting.subgoal, time.monotonic()
        goal = await self._site.describe(subgoal.state)
        slots = await self._with_facts(setting, subgoal, await self._slots(setting, goal))
        verdict = Verdict(await self._simply(setting, subgoal, slots))
        for occasion in ("hard case", "hard case with lemmas") if direct and not hasty else ():
            verdict.proof = verdict.proof or await self._close(subgoal, occasion, slots)
        if verdict.proof:
            return verdict
        reading = stated = await self._signature.read(subgoal.state, setting.background)
        (simplifying,) = table()["stuck goal"]
        for left in itertools.islice(await self.run(subgoal, simplifying.written(slots)) or (), 1):
            reading = await self._signature.read(left.state, setting.background)
        verdict.simplified = reading
        for scheme in await Schemes(self._signature, goal, stated).ranked(reading):
            is_slow = verdict.stuck and time.monotonic() > began + ATTEMPT_SECONDS
            if verdict.proof or is_slow or len(verdict.stuck) == MOST_INDUCTIONS:
                break
            opened = await self.run(subgoal, scheme.opening) if scheme.opening else (subgoal,)
            for start in opened or ():
                inner = replace(setting, subgoal=start)
                verdict.proof = await self._by_induction(
                    inner, scheme.tactic, slots, verdict, hasty
                )
            if verdict.proof and scheme.opening:
                verdict.proof = Proof(subgoal, scheme.opening, (verdict.proof,))
        return verdict
