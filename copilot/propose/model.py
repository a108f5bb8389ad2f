"""Tactics that a language model writes."""

import math
from collections.abc import Iterable
from dataclasses import replace

from copilot.model import Model, PremiseText, Query, proof_steps
from copilot.model.prompt import PREMISE_COUNT, SIGNATURE_COUNT
from copilot.model.store import BUILT_IN
from copilot.propose import Candidate, Situation, Source, guess, rules
from copilot.propose.retrievers import Retrievers
from copilot.system import usable_cores

SAMPLES = 16
EAGERNESS = 4.0
WHOLE_PROOFS = 2
# Only a long search, such as "Prove This Goal", has time for a whole-proof model.
WHOLE_PROOF_SECONDS = 20.0


class LanguageModel(Source):
    name = "model"
    in_background = True
    needs_index = True

    def __init__(self, retrievers: Retrievers, model: Model) -> None:
        self._retrievers, self._model = retrievers, model
        # Most goals are closed before a model could answer. The built-in one finds less than Lean
        # does with the same core, so it gets none of the two that Lean screens on.
        crowded = model.entry.name == BUILT_IN and usable_cores() <= 2
        self.waits_seconds = math.inf if crowded else 0.25

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        if self._model.kind == "proof":
            worthwhile = not situation.previous and situation.seconds_left > WHOLE_PROOF_SECONDS
            return await self._whole_proofs(situation) if worthwhile else []
        scope, goal = situation.site.scope, situation.goal
        premises = (await self._retrievers.for_goal(scope, goal))[:PREMISE_COUNT]
        premises[:SIGNATURE_COUNT] = await self._retrievers.at(scope).describe(
            scope, premises[:SIGNATURE_COUNT]
        )
        query = Query(
            await situation.site.show(goal.state),
            tuple(PremiseText(premise.text, premise.signature) for premise in premises),
            tuple(step.tactic for step in situation.previous),
            situation.typed,
            tuple(definition.name for definition in goal.definitions if not definition.depth),
        )
        samples = await self._model.sample(query, SAMPLES)
        # Flattened, since a small model is too sure of its first choice.
        guesses = (guess(s.text, 0.7 * max(math.exp(0.35 * s.logprob), 0.1)) for s in samples)
        # The time to write them is spent, and most take a millisecond to try.
        return [replace(one, chance=min(1.0, EAGERNESS * one.chance)) for one in guesses]

    async def _whole_proofs(self, situation: Situation) -> list[Candidate]:
        """Each proof, and every beginning of it, so that the search can go on where it broke."""
        candidates = []
        query = Query(await situation.site.show(situation.goal.state))
        for sample in await self._model.sample(query, WHOLE_PROOFS):
            steps = proof_steps(sample.text)
            for count in range(len(steps), 0, -1):
                share = count / len(steps)
                script = "\n".join(steps[:count])
                candidates.append(
                    Candidate(script, rules.WHOLE_PROOF, share, 0.9 * share, 100, 5.0)
                )
        return candidates

    async def close(self) -> None:
        await self._model.close()
