"""Proves conjectures one after another, each with the earlier ones, until the goal follows."""

import contextlib
import itertools
import logging
import re
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from textwrap import indent

from copilot.engine.crashers import Crashers
from copilot.engine.holes import WIDTH
from copilot.engine.script import Proof, Style, write
from copilot.engine.search import Search
from copilot.engine.tidy import Tidier
from copilot.lean.parts import CONJECTURES
from copilot.lean.signature import Call, Signature, Variable, parts_of
from copilot.lean.site import Subgoal
from copilot.lean.worker import RefusedError
from copilot.propose import Candidate, Situation, Source, rules
from copilot.propose.automation import Automation
from copilot.propose.conjectures import Conjecture, Explorer
from copilot.propose.inductions import Inductions
from copilot.propose.structure import Structure

logger = logging.getLogger(__name__)

LEMMA_SECONDS = 0.5
GOAL_SECONDS = 0.4
# To be kept for trimming and confirming a proof.
SPARE_SECONDS = 0.5
MOST_SHOWN_LEMMAS = 4
TRIM_SECONDS = 1.0
TIDY_SECONDS = 1.0
RERUN_SECONDS = 3.0
_LETTERS = {"List": "xs ys zs ws", "Nat": "n m k j i", "ℕ": "n m k j i", "": "a b c d x y z u v w"}


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str
    """Its binders, the colon and the claim."""
    shapes: frozenset[str]
    """Of its claim, either way round."""


@dataclass(frozen=True)
class _Proved:
    lemma: Lemma
    proof: Proof


def _free(wanted: Iterable[str], taken: set[str]) -> str:
    names = list(wanted)
    options = (name + "'" * marks for marks in itertools.count() for name in names)
    taken.add(name := next(option for option in options if option not in taken))
    return name


def _shape(claim: str, variables: Collection[str]) -> str:
    """Equal for claims that differ only in the names of their variables."""
    numbers: dict[str, int] = {}
    words = re.findall(r"[\w']+|\S", claim)
    return repr([numbers.setdefault(w, len(numbers)) if w in variables else w for w in words])


async def _stated(signature: Signature, conjecture: Conjecture, taken: set[str]) -> Lemma:
    calls = [part for part in parts_of(conjecture.sides[0]) if isinstance(part, Call)]
    words = [re.sub(r"[^\w']", "", it.symbol.constant.rpartition(".")[2]) for it in reversed(calls)]
    words = [re.sub(r"^h([A-Z])", lambda found: found[1].lower(), word) for word in words]
    name = _free(["_".join([*words, "eq"][:2]).replace("ofNat", "zero")], taken)
    local, names = set(taken), dict[Variable, str]()
    for variable in conjecture.variables:
        kind = signature.types[variable.type].split()[0]
        names[variable] = _free(_LETTERS.get(kind, _LETTERS[""]).split(), local)
    binders = [
        f"({' '.join(names[variable] for variable in group)} : {signature.types[type_]})"
        for type_, group in itertools.groupby(names, key=lambda variable: variable.type)
    ]
    claims = [
        conjecture.sides,
        conjecture.sides[::-1],
        *([condition] for condition in conjecture.conditions),
    ]
    claim, turned, *conditions = await signature.texts(claims, names)
    binders += [f"({_free(['h'], local)} : {condition})" for condition in conditions]
    shapes = {_shape(text, names.values()) for text in (claim, turned)}
    return Lemma(name, " ".join([*binders, ":", claim]), frozenset(shapes))


class _Theory:
    """The goal, with more and more lemmas as its hypotheses."""

    def __init__(self, situation: Situation, sources: Sequence[Source]) -> None:
        self._site, self._situation, self._sources = situation.site, situation, sources
        self._deadline = time.monotonic() + situation.seconds_left - SPARE_SECONDS
        self._goal: Subgoal | None = None
        self.proved: list[_Proved] = []

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    async def shape(self) -> str:
        goal = self._situation.goal
        values = [h.name for h in goal.hypotheses if h.type.kind not in ("sort", "→", "∀")]
        return _shape((await self._site.show(goal.state)).rpartition("⊢")[2], values)

    async def _search(self, goal: Subgoal, seconds: float) -> Proof | None:
        declaration = self._situation.declaration
        search = Search(self._site, self._sources, Crashers(), "", declaration, [goal])
        until = min(time.monotonic() + seconds, self._deadline)
        try:
            await search.run(until, until)
        finally:
            search.pause()
        return Proof.solving(search.roots[0]) if search.solved else None

    async def _closes(self, state: int, script: str) -> bool:
        (outcome,) = await self._site.screen(state, [(script, RERUN_SECONDS)])
        return outcome.goals == ()

    async def _written(self, proof: Proof) -> str:
        for style in (Style.ALTERNATIVES, Style.BULLETS):
            script = write(proof, style).replace(" +lax", "")
            if await self._closes(proof.subgoal.state, script):
                return script
        return write(proof, Style.LITERAL)

    async def add(self, lemma: Lemma, seconds: float) -> bool | None:
        """Whether it was proved. None if it needs no induction, and so tells nothing new."""
        if not self.has_time:
            return False
        state = self._goal.state if self._goal else self._situation.goal.state
        asking = f"have {lemma.name} {lemma.statement} := ?_"
        (outcome,) = await self._site.screen(state, [(asking, RERUN_SECONDS)])
        if not outcome.goals or len(outcome.goals) != 2:
            return None
        rest, claim = outcome.goals
        proof = await self._search(claim, seconds)
        logger.debug("%s %s: %s", lemma.name, lemma.statement, proof and proof.tactics)
        if not proof:
            return False
        if not any("induction" in tactic for tactic in proof.tactics):
            return None
        self._goal = rest
        self.proved.append(_Proved(lemma, proof))
        return True

    async def _needed(self, ending: Proof) -> list[_Proved]:
        """Going backwards, all that could use a lemma has been seen when its turn comes."""
        kept, users, dropped = list[_Proved](), [ending], list[str]()
        deadline = time.monotonic() + TRIM_SECONDS
        for one in reversed(self.proved):
            clearing = "".join(f"try clear {name}\n" for name in [*dropped, one.lemma.name])
            # The goal had no proof before the last lemma came.
            needed = not (kept or dropped) or time.monotonic() > deadline
            for user in users:
                script = clearing + write(user, Style.LITERAL)
                needed = needed or not await self._closes(user.subgoal.state, script)
            if needed:
                kept.insert(0, one)
                users.append(one.proof)
            else:
                dropped.append(one.lemma.name)
        return kept

    async def steps(self, proved: Sequence[_Proved]) -> list[str]:
        steps = []
        for one in proved:
            proof = await self._written(one.proof)
            head = f"have {one.lemma.name} {one.lemma.statement} := by"
            short = "\n" not in proof and len(head) + len(proof) < WIDTH - 4
            steps.append(f"{head} {proof}" if short else f"{head}\n{indent(proof, '  ')}")
        return steps

    async def finish(self, seconds: float) -> str | None:
        """A proof of the goal, with the lemmas that it needs."""
        if not (self._goal and (ending := await self._search(self._goal, seconds))):
            return None
        kept = await self._needed(ending)
        left = self._deadline - time.monotonic()
        tidier = Tidier(self._site, min(TIDY_SECONDS, left), "")
        tidy = [replace(one, proof=await tidier.tidy(one.proof)) for one in kept]
        # A tidied proof may have come to use a lemma that was dropped.
        ways = (tidy, await tidier.tidy(ending)), (kept, ending), (self.proved, ending)
        for lemmas, last in ways:
            script = "\n".join([*await self.steps(lemmas), await self._written(last)])
            if await self._closes(self._situation.goal.state, script):
                return script
        return None


class Lemmas(Source):
    """For a goal about the user's recursive functions, once the quick ways have failed."""

    name = "lemmas"
    in_background = True
    waits_seconds = 0.6

    def __init__(self, crashers: Crashers) -> None:
        self._crashers = crashers
        self._sources = [Automation(), Structure(), Inductions(None, eager=True)]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        scope, goal = situation.site.scope, situation.goal
        recursive = any(it.recursive for it in goal.own_definitions)
        if situation.previous or situation.typed or not recursive:
            return []
        if not scope.has_plugin or CONJECTURES in scope.off:
            return []
        # Its own searches cannot tell which tactic ended Lean, so they do not get a second go.
        if situation.site.visits[0].goals[0].key in self._crashers.holes:
            return []
        theory = _Theory(situation, self._sources)
        with contextlib.suppress(RefusedError, TimeoutError):
            if script := await self._explore(theory, await Signature.of(scope, goal)):
                return [Candidate(script, rules.LEMMA, 1.0, 0.0, 1.0, RERUN_SECONDS)]
        steps = "\n".join(await theory.steps(theory.proved[:MOST_SHOWN_LEMMAS]))
        return [Candidate(steps, rules.LEMMA, 1.0, 0.9, 1.0, RERUN_SECONDS)] if steps else []

    async def _explore(self, theory: _Theory, signature: Signature) -> str | None:
        taken = {hypothesis.name for hypothesis in signature.goal.hypotheses}
        failed: list[Lemma] = []
        known = {await theory.shape()}
        async for conjecture in Explorer(signature).conjectures():
            if not theory.has_time:
                return None
            lemma = await _stated(signature, conjecture, taken)
            if known & lemma.shapes:
                continue
            known |= lemma.shapes
            proved = await theory.add(lemma, LEMMA_SECONDS)
            if proved is None:
                taken.remove(lemma.name)
            elif not proved:
                failed.append(lemma)
            else:
                # Those that failed are nearer to the goal, and this may be what they lacked.
                for earlier in failed[::-1]:
                    if await theory.add(earlier, LEMMA_SECONDS) is not False:
                        failed.remove(earlier)
                if script := await theory.finish(GOAL_SECONDS):
                    return script
        for earlier in failed:
            if await theory.add(earlier, 3 * LEMMA_SECONDS) and (
                script := await theory.finish(GOAL_SECONDS)
            ):
                return script
        return None
