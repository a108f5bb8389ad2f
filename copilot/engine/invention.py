"""Works on conjectures for one goal. A proof that gets stuck gives more, and is tried again."""

import heapq
import itertools
import logging
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

from copilot.engine.cases import Prover, Verdict
from copilot.engine.script import Proof
from copilot.engine.theory import Lemma, Proved, Theory
from copilot.lean.clauses import (
    Call,
    Clause,
    Expression,
    Reading,
    Symbol,
    calls_in,
    matching,
    parts_of,
    symbols_in,
)
from copilot.lean.signature import Signature
from copilot.lean.site import Subgoal
from copilot.propose import algebra, left_sides
from copilot.propose.conjectures import LOGIC, Explorer
from copilot.propose.evidence import first_true
from copilot.propose.generalisations import as_clauses, from_any_start, generalisations, widened
from copilot.propose.rules import factor

logger = logging.getLogger(__name__)


class _Way(Enum):
    INDUCTION = auto()
    """Where it gets stuck, conjectures follow."""
    LAW = auto()
    """The same, with nothing to follow."""
    HASTE = auto()
    SEARCH = auto()


@dataclass(eq=False)
class _Claim:
    """A conjecture or, without a clause, the goal."""

    clause: Clause | None
    weight: float
    """The chance that its proof is on the way to the goal's."""
    parents: list["_Claim"] = field(default_factory=list)
    lemma: Lemma | None = None
    settled: bool = False
    tried: set[tuple[_Way, tuple[Lemma, ...]]] = field(default_factory=set)

    def is_wanted(self) -> bool:
        above = [self] * (not self.settled)
        for claim in above:
            above += [it for it in claim.parents if not it.settled and it not in above]
        return any(not claim.clause for claim in above)


def _key(clause: Clause) -> frozenset[Clause]:
    """Equal for clauses that differ only in their variables, or in the order of their sides."""
    return frozenset([clause.renumbered, Clause(clause.claim.turned, clause.conditions).renumbered])


def _ease(*terms: Expression) -> float:
    symbols = (it.symbol for it in calls_in(*terms) if it.symbol.constant not in LOGIC)
    kinds = ("constructor" if symbol.constructs else "call" for symbol in symbols)
    return math.prod(factor(f"{kind} in a conjecture") for kind in kinds)


def _diverges(parent: Clause | None, child: Clause) -> bool:
    """Whether all that has changed is that constructors have piled up."""

    def calls(clause: Clause) -> Counter[Symbol]:
        return Counter(it.symbol for it in calls_in(*clause.terms) if not it.symbol.constructs)

    return parent is not None and calls(parent) == calls(child) and child.size > parent.size


class Invention:
    """It always does what has the best chance of helping."""

    def __init__(
        self,
        signature: Signature,
        goal: Reading,
        prover: Prover,
        theory: Theory,
        search: Callable[[Subgoal], Awaitable[Proof | None]],
        counterpart: Callable[[Symbol], Awaitable[Clause | None]],
    ) -> None:
        self._signature, self._goal = signature, goal
        self._prover, self._theory, self._search = prover, theory, search
        self._counterpart = counterpart
        self._explorer = Explorer(signature, goal.terms)
        self._root = _Claim(None, 1.0)
        self._claims = {_key(it): self._root for it in as_clauses(goal) if len(goal.targets) == 1}
        self._explored: dict[Call, list[tuple[str, Clause]]] = {}
        self._lawful: set[Symbol] = set()
        self._agenda: list[tuple[float, int, _Claim, Callable[[], Awaitable[None]]]] = []
        self._order = itertools.count()
        self.ending: Proved | None = None
        self.useful: list[Proved] = []
        """The lemmas that a stuck proof of the goal itself asked for."""

    async def run(self, deadline: float) -> None:
        await self._find_counterparts()
        await self._attempt(self._root)
        self._plan_left_sides(self._root, left_sides.in_definitions(self._signature, self._goal))
        while self._agenda and not self.ending and time.monotonic() < deadline:
            _, _, claim, work = heapq.heappop(self._agenda)
            if claim.is_wanted():
                await work()

    async def _find_counterparts(self) -> None:
        """A function comes after those that it is made of."""
        signature = self._signature
        own = [it for it in signature.symbols if it.own and signature.recurs(it)]
        for function in sorted(own, key=lambda it: len(signature.behind([it]))):
            if clause := await self._counterpart(function):
                claim = self._conjecture(self._root, clause, factor("counterpart in the library"))
                if claim.clause:
                    await self._attempt(claim, _Way.LAW)

    def _plan(self, chance: float, claim: _Claim, work: Callable[[], Awaitable[None]]) -> None:
        if chance > factor("least chance of a conjecture"):
            heapq.heappush(self._agenda, (-chance, next(self._order), claim, work))

    def _plan_attempt(self, chance: float, claim: _Claim, way: _Way = _Way.INDUCTION) -> None:
        self._plan(chance, claim, partial(self._attempt, claim, way))

    def _plan_left_sides(self, claim: _Claim, lefts: Mapping[Call, float]) -> None:
        for left, chance in lefts.items():
            odds = claim.weight * chance * _ease(left) * factor("left side has a law")
            self._plan(odds, claim, partial(self._explore, claim, left, chance))

    def _conjecture(self, parent: _Claim, clause: Clause, chance: float) -> _Claim:
        weight = parent.weight * chance
        claim = self._claims.setdefault(_key(clause), _Claim(clause, 0))
        if (
            claim.clause
            and claim is not parent
            and (weight > claim.weight or parent not in claim.parents)
        ):
            claim.parents.append(parent)
            claim.weight = max(claim.weight, weight)
            self._plan_attempt(weight * _ease(*clause.terms), claim)
        return claim

    def _is_covered(self, left: Call) -> bool:
        """Whether a lemma, or a conjecture about a smaller term, rewrites a part of it."""
        guessed = (
            clause
            for other, some in self._explored.items()
            for _, clause in some
            if other.size < left.size and clause.claim.is_equation
        )
        for clause in (*(it.clause for it in self._theory.proved if it.rewrites), *guessed):
            pattern, *others = clause.claim.sides
            only_reorders = any(matching(pattern, other) for other in others)
            if not (clause.conditions or only_reorders) and any(
                matching(pattern, it) for it in parts_of(left)
            ):
                return True
        return False

    async def _explore(self, claim: _Claim, left: Call, chance: float) -> None:
        if self._is_covered(left):
            return
        if left not in self._explored:
            guesses = await self._explorer.about(left)
            wide = [(occasion, await widened(self._signature, it)) for occasion, it in guesses]
            self._explored[left] = [(occasion, it) for occasion, it in wide if it]
        for occasion, clause in self._explored[left]:
            self._conjecture(claim, clause, chance * factor(occasion))

    async def _generalise(self, claim: _Claim, stuck: Reading, chance: float) -> None:
        usual = _ease(*(claim.clause or self._goal).terms) * factor("growth of a generalisation")
        for rank, clause in enumerate(await generalisations(self._signature, stuck)):
            odds = factor("generalised goal") * factor("further generalisation") ** rank
            odds *= factor("generalisation that has grown", _ease(*clause.terms) < usual)
            odds *= factor("generalisation that diverges", _diverges(claim.clause, clause))
            self._conjecture(claim, clause, chance * odds)

    async def _generalise_goal(self, simplified: Reading) -> None:
        same = [*map(_key, as_clauses(simplified))] * (len(simplified.targets) == 1)
        for clause in await generalisations(self._signature, simplified):
            occasion = "goal as it is" if _key(clause) in same else "generalised goal"
            self._conjecture(self._root, clause, factor(occasion))
        for target in simplified.targets:
            if loop := await first_true(
                self._signature, [*from_any_start(self._signature, target)]
            ):
                self._conjecture(self._root, loop, factor("loop from any start"))

    async def _learn_from(self, claim: _Claim, verdict: Verdict) -> None:
        for clause in [claim.clause] if claim.clause else self._goal.targets:
            for operation in algebra.operations(self._signature, clause):
                await self._prove_laws(claim, operation)
        if verdict.simplified:
            self._plan_left_sides(claim, left_sides.in_goal(self._signature, verdict.simplified))
            if not claim.clause:
                self._plan(claim.weight, claim, partial(self._generalise_goal, verdict.simplified))
        for rank, readings in enumerate(verdict.stuck):
            chance = factor("further induction") ** rank
            for stuck in readings:
                work = partial(self._generalise, claim, stuck, chance)
                self._plan(claim.weight * chance * factor("generalising"), claim, work)
                lefts = left_sides.in_goal(self._signature, stuck)
                self._plan_left_sides(claim, {it: chance * odds for it, odds in lefts.items()})

    async def _prove_laws(self, claim: _Claim, operation: Symbol) -> None:
        if operation not in self._lawful:
            self._lawful.add(operation)
            async for clause in algebra.laws(self._signature, self._explorer, operation):
                law = self._conjecture(claim, clause, factor("law of an operation"))
                if law.is_wanted():
                    await self._attempt(law, _Way.LAW)

    async def _attempt(self, claim: _Claim, way: _Way = _Way.INDUCTION) -> None:
        symbols = symbols_in(*claim.clause.terms) if claim.clause else self._signature.symbols
        context = self._theory.relevant(symbols)
        if (way, context) in claim.tried:
            return
        claim.tried.add((way, context))
        if claim.clause and not claim.lemma:
            claim.lemma = await self._theory.state(claim.clause)
        if not (setting := await self._theory.setting(claim.lemma, context)):
            claim.settled = bool(claim.clause)
            return
        if way is _Way.SEARCH:
            verdict = Verdict(await self._theory.strict(await self._search(setting.subgoal)))
        else:
            direct = not claim.clause and bool(context)
            verdict = await self._prover.attempt(setting, hasty=way is _Way.HASTE, direct=direct)
        statement = claim.lemma.statement if claim.lemma else "the goal"
        logger.debug(
            "%s %.2f %s: %s",
            way.name,
            claim.weight,
            statement,
            verdict.proof and verdict.proof.tactics,
        )
        if verdict.proof:
            await self._settle(claim, verdict.proof, context)
        elif way is _Way.INDUCTION:
            await self._learn_from(claim, verdict)
            # The search around this one has the goal without lemmas.
            if claim.clause or context:
                occasion = "search for a conjecture" if claim.clause else "search for the goal"
                self._plan_attempt(claim.weight * factor(occasion), claim, _Way.SEARCH)

    async def _settle(self, claim: _Claim, proof: Proof, context: tuple[Lemma, ...]) -> None:
        claim.settled = True
        if not claim.lemma:
            self.ending = Proved(None, proof, context)
            return
        if not proof.branches and proof.tactic.startswith("simp"):
            return  # It tells nothing new.
        proved = await self._theory.add(claim.lemma, proof, context)
        if proved.lemma and (gone := proved.lemma.replaces):
            self._explorer.admit(*proved.lemma.clause.terms)
            self._explorer.retire(gone)
        if self._root in claim.parents and claim.weight > factor("least chance of a shown lemma"):
            self.useful.append(proved)
        for other in dict.fromkeys([self._root, *self._claims.values()]):
            asked = other in claim.parents
            occasion = "claim whose lemma is proved" if asked else "claim with another lemma"
            if other.tried:
                self._plan_attempt(other.weight * factor(occasion), other)
        if self._root not in claim.parents:
            self._plan_attempt(math.inf, self._root, _Way.HASTE)
