"""What a run has refuted, so that no later proof of the run rests on it."""

from dataclasses import replace

from copilot.lean.site import Site, Visit
from copilot.lean.syntax import Command, Syntax
from copilot.results import Refutation

CLEAR_SECONDS = 2.0


def _fact(command: Command, sorry: Syntax) -> tuple[str, str, int] | None:
    """For the whole proof of a `have`: that text, a term for the fact, and its scope's end."""
    node = sorry
    while node.parent and node.kind != "Term.letIdDecl":
        node = node.parent
    parts = {part.kind: part for part in node.children}
    have = node.parent and node.parent.parent
    if not (have and have.parent and node.children[-1].stop == sorry.stop):
        return None
    if [token.text for token in node.children[-1].tokens][:-1] not in ([], ["by"]):
        return None
    name, typed = parts.get("Term.letId"), parts.get("Term.typeSpec")
    type_ = command.code(typed.children[-1].start, typed.stop) if typed else "_"
    term = name.tokens[0].text if name and name.tokens[0].text != "_" else f"‹{type_}›"
    end = have.parent.stop if have.kind.startswith("Tactic") else have.stop
    return command.code(node.start, node.stop), term, end


class Falsehoods:
    def __init__(self) -> None:
        self.lemmas: set[str] = set()
        """By their full names."""
        self._facts: set[tuple[str | None, str]] = set()

    def note(self, command: Command, start: int, refutation: Refutation) -> None:
        """The `sorry` at `start` stands for a false goal."""
        declaration = command.declaration_at(start)
        name = declaration.full_name if declaration else None
        if name and refutation.theorem:
            self.lemmas.add(name)
        facts = (_fact(command, sorry) for sorry in command.sorries if sorry.start == start)
        self._facts.update((name, fact[0]) for fact in facts if fact)

    async def clear(self, site: Site, start: int) -> bool:
        """Take each false `have` out of the site's goals. False if a goal cannot do without."""
        command = site.baseline.command
        declaration = command.declaration_at(start)
        name = declaration.full_name if declaration else None
        facts = (_fact(command, s) for s in command.sorries if self._facts and s.start < start)
        false = [f[1] for f in facts if f and (name, f[0]) in self._facts and start < f[2]]
        if not false:
            return True
        visits, script = [], (f"clear {' '.join(false)}", CLEAR_SECONDS)
        for visit in site.visits:
            goals = []
            for goal in visit.goals:
                (outcome,) = await site.screen(goal.state, [script])
                if not outcome.goals:
                    return False
                goals.append(replace(outcome.goals[0], names=goal.names, implicit=goal.implicit))
            visits.append(Visit(visit.is_term, tuple(goals)))
        site.visits = tuple(visits)
        return True
