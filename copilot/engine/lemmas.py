"""The source of proofs with invented lemmas, and of those lemmas as a step."""

import contextlib
import time
from collections.abc import Iterable
from functools import partial

from copilot.engine.beside import Beside
from copilot.engine.cases import Prover
from copilot.engine.crashers import Crashers
from copilot.engine.invention import Invention
from copilot.engine.script import Proof
from copilot.engine.theory import Theory
from copilot.lean.parts import CONJECTURES
from copilot.lean.signature import Signature
from copilot.lean.site import Subgoal
from copilot.lean.worker import RefusedError
from copilot.propose import Candidate, Situation
from copilot.propose.automation import Automation
from copilot.propose.counterparts import counterpart
from copilot.propose.inductions import Inductions
from copilot.propose.rules import factor, listed
from copilot.propose.structure import Structure, fresh

SEARCH_SECONDS = 0.6
OPENING_SECONDS = 2.0
# To be kept for screening and confirming a proof.
SPARE_SECONDS = 0.8
# Lemmas that are to be shown as a step still have to be trimmed.
STEP_SECONDS = 0.4
MOST_SHOWN_LEMMAS = 2
PERMUTATIONS = "simp only [List.isPerm_iff]"


async def _opened(situation: Situation) -> tuple[Subgoal, str]:
    """The goal with its variables introduced, and the lines that do that."""
    site, goal = situation.site, situation.goal
    subgoal, lines = Subgoal(goal.state, ""), ""

    async def step(tactic: str) -> bool:
        nonlocal subgoal, goal
        (outcome,) = await site.screen(subgoal.state, [(tactic, OPENING_SECONDS)])
        for subgoal in outcome.goals or ():
            goal = await site.describe(subgoal.state)
        return bool(outcome.goals)

    if goal.is_specification:
        plain = [it.name for it in goal.own_definitions if not it.recursive and it.in_target]
        plain += [it.name for it in goal.own_definitions if not it.recursive and it.depth]
        tactic = listed("simp only", plain)
        lines += f"{tactic}\n" * await step(tactic)
    if "List.isPerm" in goal.target.heads:  # The library's lemmas are about `List.Perm`.
        lines += f"{PERMUTATIONS}\n" * await step(PERMUTATIONS)
    if goal.binders and goal.head not in ("Not", "Ne"):
        names = (name or ("h" if is_proof else "x") for name, is_proof in goal.binders)
        tactic = f"intro {' '.join(fresh(goal, *names))}"
        lines += f"{tactic}\n" * await step(tactic)
    if goal.head == "Eq":
        tactic = f"funext {fresh(goal, 'x')[0]}"
        lines += f"{tactic}\n" * await step(tactic)
    # A state keeps the equations that a tactic has derived, so that later tactics start sooner.
    deriving = listed("simp only", (it.name for it in goal.own_definitions))
    await step(f"have : True := by {deriving}\nclear this")
    return subgoal, lines


class Lemmas(Beside):
    """For a goal about recursive functions or predicates, once the quick ways have failed."""

    part = CONJECTURES
    waits_seconds = 0.6

    def __init__(self, crashers: Crashers) -> None:
        super().__init__(crashers, [Automation(), Structure(), Inductions(None, eager=True)])

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        derived = any(
            h.is_proof and h.recursive and h.head == h.unfolds_to for h in goal.hypotheses
        )
        recursive = derived or any(it.recursive for it in goal.definitions)
        if not recursive or not self.may_start(situation):
            return []
        with contextlib.suppress(RefusedError):
            return await self._invent(situation)
        return []

    async def _search(self, situation: Situation, deadline: float, goal: Subgoal) -> Proof | None:
        return await self.search(situation, goal, min(SEARCH_SECONDS, deadline - time.monotonic()))

    async def _invent(self, situation: Situation) -> list[Candidate]:
        site, began, seconds = (
            situation.site,
            time.monotonic(),
            situation.seconds_left - SPARE_SECONDS,
        )
        if seconds < STEP_SECONDS:
            return []
        subgoal, opening = await _opened(situation)
        names = [h.name for h in (await site.describe(subgoal.state)).hypotheses]
        signature = await Signature.of(site.scope, subgoal.state)
        is_own = any(map(signature.recurs, signature.symbols))
        share = factor("time for lemmas about the library", not is_own)
        deadline = began + share * seconds - STEP_SECONDS
        prover = Prover(site, signature, deadline)
        theory = Theory(site, signature, prover, subgoal, names)
        search = partial(self._search, situation, deadline)
        library = partial(counterpart, site, subgoal.state, signature)
        invention = Invention(
            signature, await signature.read(subgoal.state), prover, theory, search, library
        )
        with contextlib.suppress(TimeoutError):
            await invention.run(deadline)
        wanted = [invention.ending] if invention.ending else invention.useful[:MOST_SHOWN_LEMMAS]
        scripts = await theory.scripts(wanted, began + seconds) if wanted else []
        occasion = "proof with lemmas" if invention.ending else "lemmas as a step"
        return [
            candidate
            for rank, script in enumerate(dict.fromkeys(scripts))
            for candidate in situation.offer(
                occasion, factor("plainer wording") ** rank, script=opening + script
            )
        ]
