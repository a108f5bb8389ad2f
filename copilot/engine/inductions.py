"""The inductions that a goal is inside of. To do one of them again there leads nowhere."""

import re
from dataclasses import dataclass

from copilot.engine.graph import Step
from copilot.lean.syntax import IDENT, Command, Syntax
from copilot.lean.tactics import blocks_in

_INDUCTION = re.compile(r"(?<![\w.'])(fun_induction|induction)\s+(?:\S+\s+:\s+)?([^\s,;]+)")
_KINDS = ("Tactic.induction", "Tactic.funInduction")


def _named_in(tactic: str) -> set[tuple[str, str]]:
    """A lemma that a step proves has its own variables, and its inductions are its own."""
    return set() if tactic.startswith("have ") else set(_INDUCTION.findall(tactic))


def _covers(induction: Syntax, offset: int) -> bool:
    """With alternatives, an induction ends with them. Without, its goals come after it."""
    arms = [part for part in induction.children if part.kind == "Tactic.inductionAlts"]
    return induction.start < offset and (offset < induction.stop or not arms)


@dataclass(frozen=True)
class Inductions:
    subjects: frozenset[tuple[str, str]]
    """Each tactic's keyword, and the variable or function that it goes by."""

    @staticmethod
    def around(command: Command, offset: int) -> "Inductions":
        """Those of the user's proof. The variables that an arm binds count as its subject."""
        tactics = [
            tactic
            for block in blocks_in(command, command.node.start, offset + 1)
            for tactic in block.tactics
            if tactic.start <= offset < tactic.stop
        ]
        subjects: set[tuple[str, str]] = set()
        for tactic in [tactics[-1], *tactics[-1].earlier] if tactics else []:
            for node in tactic.parts():
                if node.kind in _KINDS and _covers(node, offset):
                    subjects |= _named_in(" ".join(token.text for token in node.tokens[:4]))
                elif node.kind == "Tactic.inductionAlt" and node.start < offset < node.stop:
                    bound = node.children[0].children if _is_in_induction(node) else []
                    subjects |= {("induction", it.text) for it in bound if it.kind == IDENT}
            if tactic.block.opener.text == "by" and tactic is tactic.block.tactics[0]:
                break
        return Inductions(frozenset(subjects))

    def below(self, step: Step) -> "Inductions":
        return Inductions(self.subjects | _named_in(step.candidate.tactic))

    def repeats(self, step: Step) -> bool:
        # The cases of a function are those of its induction, without the hypotheses.
        tactic = re.sub(r"^fun_cases\b", "fun_induction", step.candidate.tactic)
        return not self.subjects.isdisjoint(_named_in(tactic))

    def recur_in(self, step: Step) -> bool:
        """Whether the proof that begins with a step does any induction inside itself."""
        solutions = (child.solved_by for child in step.children if child.solved_by)
        return self.repeats(step) or any(map(self.below(step).recur_in, solutions))


def _is_in_induction(arm: Syntax) -> bool:
    return bool(arm.parent and arm.parent.parent and arm.parent.parent.kind in _KINDS)
