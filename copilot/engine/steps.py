"""The most promising first steps, for when there is no proof yet."""

from collections.abc import Sequence
from functools import cached_property

from copilot.engine.confirm import Place, Wording, confirm
from copilot.engine.graph import Node, Step, sources_of
from copilot.engine.inductions import Inductions
from copilot.engine.leaning import leaning_of
from copilot.engine.polish import Polisher
from copilot.engine.refute import SAMPLES, SECONDS
from copilot.engine.script import Proof, Style, as_bullet, renamed, write
from copilot.engine.search import Search
from copilot.lean.site import Subgoal

POLISH_SECONDS = 0.15


def outlook(step: Step) -> float:
    """A step's promise, raised when the search got somewhere below it."""
    further = (below for child in step.open_children for below in child.steps)
    return step.promise * (
        1.2 if any(len(it.open_children) < len(it.children) for it in further) else 1
    )


class Steps:
    def __init__(self, place: Place, search: Search) -> None:
        self._place, self._search = place, search
        self._known: dict[str, Wording | None] = {}
        self.confirmed: list[Wording] = []

    @cached_property
    def _around(self) -> Inductions:
        return Inductions.around(self._place.site.baseline.command, self._place.hole.marked[0])

    async def update(self, most: int) -> None:
        """Each step brings along the proofs of those of its goals that are solved."""
        root, *others = self._search.roots
        if others and len(self._place.site.visits) > 1:
            return  # Behind `<;>`, a step would have to suit every goal.
        steps = (
            [root.solved_by] if root.solved_by else sorted(root.steps, key=outlook, reverse=True)
        )
        steps = [step for step in steps if step.promise and not self._around.repeats(step)]
        found: dict[str, Wording] = {}
        for step in steps[: 2 * most]:
            if len(found) < most and not await self._search.refutes(step, SAMPLES, SECONDS):
                # The search goes on meanwhile, so all that is shown is noted at once.
                kept = [self._kept(step, child) for child in step.children]
                branches = tuple(map(Proof.of, step.subgoals, kept))
                proof = Proof(root.subgoal, step.candidate.tactic, branches, step.leans)
                sources = sources_of([step, *(it for one in kept if one for it in one.proof())])
                if (key := write(proof, Style.LITERAL)) not in self._known:
                    self._known[key] = await self._confirm(proof, sources)
                if suggestion := self._known[key]:
                    found.setdefault(suggestion.script, suggestion)
        self.confirmed = list(found.values())

    def _kept(self, step: Step, child: Node) -> Step | None:
        """The proof of one of a step's goals, unless it does an induction again inside itself."""
        inside, solution = self._around.below(step), child.solved_by
        return None if solution and step.open_children and inside.recur_in(solution) else solution

    async def _confirm(self, proof: Proof, sources: tuple[str, ...]) -> Wording | None:
        alone = self._place.hole.kind != "sorry" and not proof.takes_alternatives
        others = [root.subgoal for root in self._search.roots[1:]]
        return await confirm_unfinished(self._place, proof, sources, others, first_step_alone=alone)


def gaps_of(proof: Proof) -> list[Subgoal]:
    below = [gap for branch in proof.branches for gap in gaps_of(branch)]
    return [proof.subgoal] if proof.tactic == "sorry" else below


async def confirm_unfinished(
    place: Place,
    proof: Proof,
    sources: tuple[str, ...],
    others: Sequence[Subgoal],
    *,
    first_step_alone: bool = False,
) -> Wording | None:
    """For a proof that has gaps, or that leaves the hole's `others` goals."""
    site, left = place.site, gaps_of(proof)
    subgoals = [branch.subgoal for branch in proof.branches]
    proof = await Polisher(site, POLISH_SECONDS, place.typed).polish(proof)
    leaning = await leaning_of(site, [proof], place.refuted)
    if leaning.objection:
        return None
    scripts = [renamed(proof, style) for style in Style]
    if not left:
        scripts = [as_bullet(script) for script in scripts]
    elif first_step_alone:
        scripts, left = [renamed(Proof(proof.subgoal, proof.tactic), Style.BULLETS)], subgoals
    elif any(goal.count > 1 for goal in left):
        scripts = [script.removesuffix("sorry") + "all_goals sorry" for script in scripts]
    goals = tuple([await site.show(goal.state) for goal in [*left, *others]])
    for script in dict.fromkeys(scripts):
        if goals and (found := await confirm(place, script, sources, leaning.names, goals)):
            return found
    return None
