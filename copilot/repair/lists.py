"""Changes to the lemma lists of `simp`, `rw`, `grind` and their kin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copilot.lean.syntax import ATOM, Syntax
from copilot.lean.tactics import Tactic
from copilot.repair.draft import Change, Draft, Fault
from copilot.repair.spots import Spot
from copilot.text import Edit

_REWRITES = ("rw", "rwa", "erw", "rewrite", "simp_rw")
_TAKES_LIST = (
    *_REWRITES,
    *"simp simpa simp_all dsimp grind linarith nlinarith norm_num field_simp".split(),
)
_AFTER_LIST = ("at", "using", "=>")


@dataclass(frozen=True)
class LemmaList:
    tactic: str
    only: tuple[int, int] | None
    opening: int
    """Just after the tactic's name and options."""
    closing: int | None
    """Where its `]` is, if it has brackets."""
    items: tuple[tuple[int, int], ...]

    @property
    def is_ordered(self) -> bool:
        return self.tactic in _REWRITES

    def adding(self, lemma: str, index: int) -> Edit:
        if self.closing is None:
            return Edit(self.opening, self.opening, f" [{lemma}]")
        if index < len(self.items):
            return Edit(self.items[index][0], self.items[index][0], f"{lemma}, ")
        end = self.items[-1][1] if self.items else self.closing
        return Edit(end, end, ", " * bool(self.items) + lemma)

    def dropping(self, index: int) -> Edit:
        if len(self.items) == 1:
            assert self.closing is not None
            return Edit(self.opening, self.closing + 1, "")
        if index:
            return Edit(self.items[index - 1][1], self.items[index][1], "")
        return Edit(self.items[0][0], self.items[1][0], "")


def _list_of(tactic: Syntax) -> LemmaList:
    keyword = tactic.children[0]
    # Some tactics have their list, or all that follows their name, in a node of its own.
    parts = tactic.children[1:]
    while wrappers := [p for p in parts if p.kind.endswith(("Args", "Rest", "RuleSeq"))]:
        parts = [c for p in parts for c in (p.children if p in wrappers else [p])]
    only, opening = None, keyword.stop
    for index, part in enumerate(parts):
        if part.text == "[":
            inside = parts[index + 1 : next(i for i, p in enumerate(parts) if p.text == "]") + 1]
            items = tuple((item.start, item.stop) for item in inside if item.kind != ATOM)
            return LemmaList(keyword.text, only, opening, inside[-1].start, items)
        if part.tokens[0].text in _AFTER_LIST:
            break
        only, opening = (opening, part.stop) if part.text == "only" else only, part.stop
    return LemmaList(keyword.text, only, opening, None, ())


def lemma_lists(step: Tactic) -> list[LemmaList]:
    """Those of the step itself, and not of the blocks in it."""
    tactics = (n for n in step.parts() if n.children and n.children[0].kind == ATOM)
    return [_list_of(one) for one in tactics if one.children[0].text.rstrip("!") in _TAKES_LIST]


def cited(draft: Draft) -> list[str]:
    """The lemmas in all lists of the proof. What one step needs, another often needs too."""
    items = (item for step in draft.steps for found in lemma_lists(step) for item in found.items)
    return list(dict.fromkeys(" ".join(draft.command.code(*item).split()) for item in items))


def without_unknown(draft: Draft, fault: Fault) -> Iterator[Change]:
    """A lemma that is gone may not be needed, and then any other name would pass in its place."""
    for found in lemma_lists(fault.step) if fault.step else ():
        for index, (start, stop) in enumerate(found.items):
            if start <= fault.at < stop and not found.is_ordered:
                summary = f"drop {draft.text[start:stop]} from {found.tactic}"
                yield Change(found.dropping(index), "lemmas", summary)


def shorter_lists(draft: Draft, step: Tactic, at: int) -> Iterator[Change]:
    """One lemma fewer or turned round, those nearest to the error first."""
    for found in lemma_lists(step):
        for index, (start, stop) in sorted(enumerate(found.items), key=lambda i: abs(i[1][0] - at)):
            lemma = " ".join(draft.text[start:stop].split())
            yield Change(found.dropping(index), "lemmas", f"drop {lemma} from {found.tactic}")
            if found.is_ordered:
                first, *rest = draft.command.tokens_in(start, stop)
                turned = first.text in ("←", "<-")
                edit = Edit(start, rest[0].start, "") if turned else Edit(start, start, "← ")
                yield Change(
                    edit, "lemmas", f"rewrite with {lemma} the other way", start <= at < stop
                )


def looser_rewrites(step: Tactic) -> Iterator[Change]:
    """`simp only` also rewrites under binders, and reduces what hides the pattern."""
    if step.keyword == "rw":
        edit = Edit(step.start, step.start + len("rw"), "simp only")
        yield Change(edit, "step", "replace rw with simp only", True)


async def longer_lists(
    draft: Draft, step: Tactic, spot: Spot, at: int, likely: Sequence[str]
) -> list[Change]:
    lists = list(lemma_lists(step))
    definitions = [definition.name for definition in spot.goal.definitions]
    premises = [premise.text for premise in await spot.premises()]
    lemmas = [
        *likely,
        *spot.facts,
        *definitions[:6],
        *premises[:8],
        *cited(draft)[:12],
        *premises[8:],
    ]
    lemmas += [f"← {name}" for name in [*spot.facts, *premises[:12]]]
    changes = []
    for lemma in dict.fromkeys(lemmas):
        for found in lists:
            last = len(found.items)
            failing = next((i for i, item in enumerate(found.items) if item[1] > at), last)
            places = [failing, last, failing - 1, 0] if found.is_ordered else [last]
            changes += [
                Change(found.adding(lemma, index), "lemmas", f"add {lemma} to {found.tactic}")
                for index in dict.fromkeys(places)
                if index >= 0
            ]
    return changes + [
        Change(Edit(*found.only, ""), "lemmas", f"drop `only` from {found.tactic}")
        for found in lists
        if found.only
    ]
