"""Puts a goal to a whole-proof model as a theorem, and takes the proof out of its answer."""

import re
import textwrap
from dataclasses import dataclass

from copilot.lean.textual.goals import parse_goal, with_names

_NAME = "goal_to_prove"


@dataclass(frozen=True)
class Posed:
    text: str
    renamed: tuple[str, ...]
    """For `rename_i`: the names given to the goal's inaccessible hypotheses, `_` for instances."""

    def proof_in(self, answer: str) -> str | None:
        """The tactics of the last proof of this theorem. It may be cut off, or wrong."""
        proofs = re.split(rf"\b(?:theorem|lemma) {_NAME}\b", answer)[1:]
        # A local definition in the statement has a `:=` of its own.
        earlier = len(re.findall(r":=\s*by\b", self.text))
        parts = re.split(r":=\s*by\b", proofs[-1], maxsplit=earlier) if proofs else []
        if len(parts) <= earlier:
            return None
        # The proof ends with the code block, or where the next command begins.
        body = re.split(r"```|\n(?=\S)(?!--)", parts[-1])[0]
        body = re.sub(r"/-.*?-/|--[^\n]*", "", body, flags=re.DOTALL)
        first, *others = [line.rstrip() for line in body.split("\n")]
        lines = [first.strip(), *textwrap.dedent("\n".join(others)).split("\n")]
        proof = "\n".join(line for line in lines if line)
        if any(re.search(rf"\b{name}\b", proof) for name in self.renamed if name != "_"):
            return f"rename_i {' '.join(self.renamed)}\n{proof}"
        return proof or None


def statement_of(printed: str) -> Posed:
    text, renamed = with_names(printed)
    goal = parse_goal(text)
    binders = (
        f" [{type_}]" if name.startswith("inst✝") else f" ({name} : {type_})"
        for name, type_ in goal.hypotheses
    )
    return Posed(f"theorem {_NAME}{''.join(binders)} :\n    {goal.target} := by", renamed)


def proof_steps(proof: str) -> list[str]:
    """The top-level tactics of a proof, so that those before the first failure can be kept."""
    return re.split(r"(?<!<;>)\n(?![\s|]|<;>)", proof)
