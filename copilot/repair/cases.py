"""Cases that are new, and cases that have another tag."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from copilot.lean.names import IDENTIFIER, name_parts
from copilot.lean.syntax import IDENT, Syntax
from copilot.lean.tactics import Tactic
from copilot.repair.dialects import items
from copilot.repair.draft import Change, Draft, Fault
from copilot.repair.spots import Spot
from copilot.text import Edit, column, line_end

MOST_CASES = 2
_BY_PLACE = ("·", ".", "next")
_ALTERNATIVES = ("Tactic.inductionAlt", "Term.matchAlt")
_UNMATCHED = re.compile(r"Missing cases:\n(.+)")


def _siblings(draft: Draft, fault: Fault) -> list[Syntax]:
    """The cases of the `induction`, `cases` or `match` that lacks one."""
    node = next(iter(draft.command.tokens_in(fault.message.start, draft.stop)), None)
    while node and not node.find(*_ALTERNATIVES):
        node = node.parent
    first = node and node.find(*_ALTERNATIVES)[0]
    return first.parent.children if first and first.parent else []


def adding(draft: Draft, fault: Fault, case: str) -> Edit | None:
    """Puts a case, as in `succ n => simp`, below its siblings."""
    if not (siblings := [one for one in _siblings(draft, fault) if one.kind in _ALTERNATIVES]):
        return None
    text, last = draft.text, siblings[-1]
    end = line_end(text, last.stop)
    end = last.stop if draft.command.tokens_in(last.stop, end) else end
    below = "\n" + " " * column(text, last.start)
    return Edit(end, end, f"\n| {case}".replace("\n", below))


def missing_pattern(fault: Fault) -> str | None:
    found = _UNMATCHED.match(fault.message.text)
    return fault.missing_case or (found[1] if found else None)


def _without(body: str, gone: set[str]) -> str:
    """Drops from each list the lemmas that speak of a variable which this case lacks."""

    def shorter(found: re.Match[str]) -> str:
        return f"[{', '.join(item for item in items(found[1]) if not name_parts(item) & gone)}]"

    return re.sub(r"\[([^\[\]]*)\]", shorter, body) if gone else body


def _renamed(body: str, old: str, new: str) -> str:
    def name(found: re.Match[str]) -> str:
        return re.sub(rf"(?<![^._]){re.escape(old)}(?![^._])", lambda _: new, found[0])

    return IDENTIFIER.sub(name, body)


def copies(draft: Draft, fault: Fault, spot: Spot) -> Iterator[Change]:
    """A sibling's proof for a new constructor. `spot` has its goal."""
    tag, goal = fault.missing_case, spot.subgoal
    proofs = {hypothesis.name for hypothesis in spot.goal.hypotheses if hypothesis.is_proof}
    fields = [name in proofs for name in goal.names if name not in goal.implicit]
    found = []
    for sibling in (one for one in _siblings(draft, fault) if one.kind == _ALTERNATIVES[0]):
        arrow = next((token for token in sibling.tokens if token.text == "=>"), None)
        if not (tag and arrow):
            continue
        old, *names = (
            t.text for t in sibling.tokens if t.start < arrow.start and t.text not in "|@"
        )
        body = draft.command.code(sibling.start, sibling.stop).partition("=>")[2]
        for kept in itertools.combinations(names, min(len(names), len(fields))):
            # Authors give the names of hypotheses an `h`.
            odd = sum(("h" in name.lower()) != it for name, it in zip(kept, fields, strict=False))
            proof = _without(body, set(names) - set(kept))
            for text in (proof, _renamed(proof, old, tag)):
                rank = odd, max(0, len(fields) - len(names)), len(names)
                found.append((rank, old, " ".join([tag, *kept, f"=>{text}"])))
    for _, old, case in sorted(dict.fromkeys(found), key=lambda one: one[0]):
        if edit := adding(draft, fault, case):
            yield Change(edit, "case", f"add the case {tag}, after the model of {old}")


def retaggings(draft: Draft, fault: Fault, spot: Spot | None) -> Iterator[Change]:
    """For a `case` whose tag is gone: the tags that there are, or else its place in the order."""
    if not (lost := fault.lost_tag):
        return
    step = fault.step.node if fault.step else None
    tokens = (t for t in (step.tokens if step else ()) if t.kind == IDENT and t.text == lost)
    if not (token := next(tokens, None)):
        return
    tags = [goal.tag for goal in spot.site.visits[0].goals if goal.tag] if spot else []
    others = {t.text for t in draft.command.tokens_in(token.stop, draft.stop)}
    # A tag that a later `case` names is not the one that was renamed.
    tags.sort(key=lambda tag: (tag.rpartition(".")[2] in others, -fuzz.ratio(tag, lost) // 20))
    short = [".".join(tag.split(".")[-lost.count(".") - 1 :]) for tag in tags]
    for tag in dict.fromkeys([*short, *tags, "_"]):
        edit = Edit(token.start, token.stop, tag)
        yield Change(edit, "name", f"replace the tag {lost} with {tag}", True)


def _numbered(step: Tactic) -> Iterator[Change]:
    tag = step.node.tokens[1]
    found = re.fullmatch(r"(\D+)(\d+)", tag.text)
    taken = {it.node.tokens[1].text for it in step.block.tactics if it.keyword == "case"}
    for shift in (1, -1) if found else ():
        assert found
        if (new := f"{found[1]}{int(found[2]) + shift}") not in taken:
            summary = f"replace the tag {tag.text} with {new}"
            yield Change(Edit(tag.start, tag.stop, new), "pattern", summary)


def reassignments(draft: Draft, fault: Fault) -> Iterator[Change]:
    """The goals may come in another order, so that a proof now meets its neighbour's goal."""
    steps = [fault.step, *fault.step.earlier] if fault.step else []
    cases = (step for step in steps if step.keyword == "case" and step.node.tokens[1:])
    for step in itertools.islice(cases, MOST_CASES):
        yield from _numbered(step)
    around = (step for step in steps if step.keyword in _BY_PLACE and step.stop >= fault.at)
    for step in itertools.islice(around, 1):
        for other in step.block.tactics[step.block.tactics.index(step) + 1 :][:1]:
            fails = any(other.start <= it.at <= other.stop for it in draft.faults)
            if fails and other.keyword in _BY_PLACE:
                pairs = (step, other), (other, step)
                edits = [Edit(a.start, a.stop, draft.text[b.start : b.stop]) for a, b in pairs]
                change = Change.of(edits, draft.text, "pattern", "exchange the proofs of two goals")
                yield replace(change, likely=False)
