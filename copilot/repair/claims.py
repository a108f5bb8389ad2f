"""The `have`s that an error casts doubt on, each with a text in which it can be tested."""

from collections.abc import Iterator
from dataclasses import dataclass

from copilot.engine.holes import Hole
from copilot.lean.syntax import Syntax
from copilot.lean.tactics import Tactic
from copilot.repair.branches import Branch, values_around
from copilot.repair.draft import Draft, Fault, brief
from copilot.text import Edit, applied, moved

# They assume nothing, so what is false without them is false after them too.
_NEUTRAL = """rw rwa erw rewrite simp simpa simp_all simp_rw dsimp unfold change show conv apply
    exact refine constructor exists use left right symm have replace specialize omega grind decide
    rfl norm_num ring_nf push_neg push_cast norm_cast field_simp""".split()


@dataclass(frozen=True)
class Claim:
    stated: str
    text: str
    hole: Hole
    """Its proof, in `text`."""
    branch: Branch
    """What stays open if it is false."""
    origin: int
    """Where it is in the author's text."""
    is_hidden: bool
    """Lean stops before it."""


def _have_of(value: Syntax) -> Syntax | None:
    node = value.parent
    while node and node.parent and node.kind.endswith("Decl"):
        node = node.parent
    return node if node and node.tokens[0].text == "have" else None


def _claim(draft: Draft, have: Syntax, proof: Syntax, branch: Branch, edits: list[Edit]) -> Claim:
    stated = brief(draft.text[have.start : proof.start].rstrip(" \n:="))
    hole = Hole(moved(edits, proof.start), moved(edits, proof.stop), "sorry")
    origin = draft.amended.before(have.start)
    return Claim(stated, applied(edits, draft.text), hole, branch, origin, bool(edits))


def _around(draft: Draft, fault: Fault) -> Iterator[Claim]:
    for proof in reversed(list(values_around(draft, fault))):
        if have := _have_of(proof):
            first, *rest = proof.tokens
            is_block = first.text == "by" and rest and "\n" in draft.text[first.stop : proof.stop]
            start = rest[0].start if is_block else proof.start
            yield _claim(draft, have, proof, Branch(start, proof.stop, None), [])


def _is_neutral(step: Tactic) -> bool:
    return step.keyword in _NEUTRAL and all(part.text != "<;>" for part in step.parts())


def _behind(draft: Draft, fault: Fault) -> Iterator[Claim]:
    step = fault.step
    if not step or fault.unfinished or not _is_neutral(step) or not step.block.closes:
        return
    rest = Branch(step.start, step.block.stop, None)
    for later in draft.steps:
        if later.keyword == "have" and step.stop <= later.start < rest.stop:
            signs = (it for it in later.parts() if it.text == ":=" and it.parent)
            proofs = (it.parent.children[-1] for it in signs if it.parent)
            if proof := next((it for it in proofs if it.stop == later.stop), None):
                passed = [
                    it for it in later.earlier if step.start <= it.start < it.stop <= later.start
                ]
                edits = [
                    edit
                    for it in reversed(list(filter(_is_neutral, passed)))
                    for edit in (Edit(it.start, it.start, "(try "), Edit(it.stop, it.stop, ")"))
                ]
                yield _claim(draft, later.node, proof, rest, edits)


def claims(draft: Draft, fault: Fault) -> Iterator[Claim]:
    """Those around the error, from the outside in, and then those that it keeps Lean from."""
    yield from _around(draft, fault)
    yield from _behind(draft, fault)
