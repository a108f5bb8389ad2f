"""The most promising first steps, for when there is no proof yet."""

from copilot.engine.confirm import Place, Wording, confirm
from copilot.engine.graph import Step, sources_of
from copilot.engine.leaning import leaning_of
from copilot.engine.polish import Polisher
from copilot.engine.script import Proof, Style, as_bullet, renamed, write
from copilot.engine.search import Search

POLISH_SECONDS = 0.15


def _outlook(step: Step) -> float:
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

    async def update(self, most: int) -> None:
        """Each step brings along the proofs of those of its goals that are solved."""
        root, *others = self._search.roots
        if others and len(self._place.site.visits) > 1:
            return  # Behind `<;>`, a step would have to suit every goal.
        steps = (
            [root.solved_by] if root.solved_by else sorted(root.steps, key=_outlook, reverse=True)
        )
        found: dict[str, Wording] = {}
        for step in steps[: 2 * most]:
            if len(found) < most and step.promise:
                proof = Proof.of(root.subgoal, step)
                if (key := write(proof, Style.LITERAL)) not in self._known:
                    self._known[key] = await self._confirm(step, proof)
                if suggestion := self._known[key]:
                    found.setdefault(suggestion.script, suggestion)
        self.confirmed = list(found.values())

    async def _confirm(self, step: Step, proof: Proof) -> Wording | None:
        site = self._place.site
        proof = await Polisher(site, POLISH_SECONDS, self._place.typed).polish(proof)
        leaning = await leaning_of(site, [proof], self._place.refuted)
        if leaning.objection:
            return None
        scripts = [renamed(proof, style) for style in Style]
        left = [node.subgoal for node in step.open_children]
        if not left:
            scripts = [as_bullet(script) for script in scripts]
        elif self._place.hole.kind != "sorry" and not proof.takes_alternatives:
            scripts = [renamed(Proof(proof.subgoal, proof.tactic), Style.BULLETS)]
            left = list(step.subgoals)
        elif any(goal.count > 1 for goal in left):
            scripts = [script.removesuffix("sorry") + "all_goals sorry" for script in scripts]
        left += [root.subgoal for root in self._search.roots[1:]]
        goals = tuple([await site.show(goal.state) for goal in left])
        for script in dict.fromkeys(scripts):
            if goals and (
                found := await confirm(
                    self._place, script, sources_of(step.proof()), leaning.names, goals
                )
            ):
                return found
        return None
