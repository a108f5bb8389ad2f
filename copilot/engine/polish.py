"""Trims a proof that the search found: no needless lemma, no needless step."""

import dataclasses
import math
import re
import time
from collections.abc import Awaitable, Callable

from copilot.engine.script import Proof, Style, write
from copilot.lean.names import IDENTIFIER
from copilot.lean.site import Outcome, Site

_TAKES_LEMMAS = r"simp\w*|grind|n?linarith|norm_num|solve_by_elim"
_LEMMA_LIST = re.compile(
    rf"((?:[^\[\n]* <;> )?(?:{_TAKES_LEMMAS})[^\[\n]*?) \[(.*?)\]((?: at .*| using .*)?)"
)
_TERM_STEP = re.compile(r"(apply|exact|assumption|solve_by_elim|constructor|left|right)\b")
_CLOSES_BY_THE_WAY = re.compile(r"omega|trivial|grind|simp_all|linarith")
_FACTS = re.compile(r"(?:have (?:: .* )?:= (?!by\b).*\n)+")
MOST_SINGLE_REMOVALS = 6
FEW_LEMMAS = 3
LONGEST_TERM = 70


async def _thinned(items: list[str], works: Callable[[list[str]], Awaitable[bool]]) -> list[str]:
    """Halves go first, so that a long list still shrinks quickly."""
    size = 1 if len(items) <= MOST_SINGLE_REMOVALS else len(items) // 2
    while size:
        for end in range(len(items), 0, -size):
            if await works(fewer := items[: max(0, end - size)] + items[end:]):
                items = fewer
        size //= 2
    return items


class Polisher:
    def __init__(self, site: Site, seconds: float, typed: str, *, hasty: bool = False) -> None:
        """A hasty polish, for the first proof that is shown, does not rerun slow tactics to try
        each of a few lemmas. It may guess, since its result still has to be confirmed."""
        self._site, self._typed, self._hasty = site, typed, hasty
        self._deadline = time.monotonic() + seconds

    async def _run(
        self, proof: Proof, script: str, inspect: bool = False, most: float = math.inf
    ) -> Outcome:
        left = min(self._deadline - time.monotonic(), most)
        if left <= 0:
            return Outcome(None, 0)
        return (await self._site.screen(proof.subgoal.state, [(script, left)], inspect=inspect))[0]

    async def _with(self, proof: Proof, tactic: str) -> Proof | None:
        """The proof with another first tactic, if that leaves the same goals."""
        outcome = await self._run(proof, tactic)
        wanted = [branch.subgoal.key for branch in proof.branches]
        if outcome.goals is None or [goal.key for goal in outcome.goals] != wanted:
            return None
        return dataclasses.replace(proof, tactic=tactic, leans=outcome.leans)

    async def _fewer_facts(self, proof: Proof) -> Proof:
        """Of the lines `have := …` before a closing tactic."""
        if proof.branches or not (found := _FACTS.match(proof.tactic)):
            return proof
        closer = proof.tactic[found.end() :]

        async def works(fewer: list[str]) -> bool:
            nonlocal proof
            shorter = await self._with(proof, "".join(fewer) + closer)
            proof = shorter or proof
            return shorter is not None

        await _thinned(found[0].splitlines(keepends=True), works)
        return proof

    async def _fewer_lemmas(self, proof: Proof, typed: str) -> Proof:
        lines = proof.tactic.count("\n") + 1
        for line in range(lines) if lines == 1 or not self._hasty else ():
            proof = await self._fewer_in_line(proof, typed, line)
        return proof

    async def _fewer_in_line(self, proof: Proof, typed: str, line: int) -> Proof:
        lines = proof.tactic.split("\n")
        found = _LEMMA_LIST.fullmatch(lines[line])
        # A lemma that has a comma of its own falls in two, of which Lean lets neither go.
        lemmas = found and found[2] and found[2].split(", ")
        if not found or not lemmas:
            return proof
        head = found[1]

        async def works(fewer: list[str], head: str) -> bool:
            nonlocal proof
            changed = head + (f" [{', '.join(fewer)}]" if fewer else "") + found[3]
            tactic = "\n".join([*lines[:line], changed, *lines[line + 1 :]])
            shorter = await self._with(proof, tactic) if tactic.startswith(typed) else None
            proof = shorter or proof
            return shorter is not None

        if len(lemmas) > FEW_LEMMAS and (used := (await self._run(proof, proof.tactic, True)).used):
            endings = {"." + name for name in used}
            endings |= {name.rpartition(".")[0] for name in endings}  # `f.eq_1` stands for `f`.
            fewer = [
                lemma
                for lemma in lemmas
                if not IDENTIFIER.fullmatch(cited := lemma.removeprefix("← "))
                or any(name.endswith("." + cited) for name in endings)
            ]
            if fewer != lemmas and await works(fewer, head):
                lemmas = fewer
        if self._hasty and len(lemmas) <= FEW_LEMMAS and "simp" not in head:
            return dataclasses.replace(proof, tactic=proof.tactic.replace(" +lax", ""))
        lemmas = await _thinned(lemmas, lambda fewer: works(fewer, head))
        if " +lax" in head:
            await works(lemmas, head.replace(" +lax", ""))
        return proof

    async def _as_term(self, proof: Proof) -> Proof:
        """`apply f` and two `assumption`s read better as `exact f h k`."""
        if proof.tactic.startswith(("exact", "assumption")) or not all(
            map(_TERM_STEP.match, proof.tactics)
        ):
            return proof
        shown = await self._run(
            proof, "show_term\n  " + write(proof, Style.LITERAL).replace("\n", "\n  ")
        )
        term = re.search(r"exact .*", " ".join(shown.message.split()))
        if not term or len(term[0]) > LONGEST_TERM:
            return proof
        return await self._with(Proof(proof.subgoal, ""), term[0]) or proof

    async def polish(self, proof: Proof, first: bool = True) -> Proof:
        typed = self._typed if first else ""
        if proof.tactic == "sorry":
            return proof
        if not typed and _CLOSES_BY_THE_WAY.match(proof.tactic) and not proof.branches:
            proof = await self._with(proof, "assumption") or proof
        proof = await self._fewer_lemmas(proof if typed else await self._fewer_facts(proof), typed)
        branches = tuple([await self.polish(branch, False) for branch in proof.branches])
        proof = dataclasses.replace(proof, branches=branches)
        if not typed:
            proof = await self._as_term(proof)
            branches = proof.branches
        if "sorry" in proof.tactics or not branches:
            return proof
        if len(branches) == 1 and not (typed or self._hasty or branches[0].branches):
            return await self._with(Proof(proof.subgoal, ""), branches[0].tactic) or proof
        return proof
