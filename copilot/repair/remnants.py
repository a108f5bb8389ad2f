"""What is left of the old proof, as a source of candidates for the new one."""

from collections.abc import Iterable

from copilot.propose import Candidate, Situation, Source, guess
from copilot.propose.rules import listed
from copilot.repair.draft import Draft
from copilot.repair.lists import cited
from copilot.text import Edit

MOST_STEPS = 12
MOST_LEMMAS = 16


class Remnants(Source):
    name = "old proof"

    def __init__(self, draft: Draft, replaced: Edit) -> None:
        inside = (step for step in draft.steps if replaced.start <= step.start < replaced.stop)
        steps = [step for step in inside if step.keyword not in "·."][:MOST_STEPS]
        self._candidates = [
            *(guess(draft.command.code(step.start, step.block.stop), 0.5) for step in steps),
            *(guess(draft.command.code(step.start, step.stop), 0.5) for step in steps),
        ]
        unknown = " ".join(fault.heading for fault in draft.faults if fault.is_unknown_name)
        lemmas = [
            lemma.removeprefix("←").strip()
            for lemma in cited(draft)
            if " " not in lemma.removeprefix("← ") and lemma != "*" and f"`{lemma}`" not in unknown
        ]
        self._lemmas = lemmas[:MOST_LEMMAS]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        # A hypothesis of another branch would fail the whole list.
        known = {hypothesis.name for hypothesis in situation.goal.hypotheses}
        lemmas = [lemma for lemma in self._lemmas if len(lemma) > 3 or lemma in known]
        tactics = ("simp", "simp_all", "grind +lax") if lemmas else ()
        return [*self._candidates, *(guess(listed(tactic, lemmas), 0.3) for tactic in tactics)]
