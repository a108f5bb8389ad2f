"""Changes to the one line at which Lean stopped parsing a proof.

Nobody knows where such a proof ends, so these remove a character or one unknown tactic at most.
"""

import re
from collections.abc import Iterator

from copilot.lean.strays import resembles, resembles_command
from copilot.repair.dialects import PLACEHOLDER
from copilot.repair.draft import Change, Draft, brief
from copilot.text import Edit, line_end, line_start

_CLOSERS = ")]⟩}"
_TACTICS = """apply assumption by_cases cases constructor contradiction decide exact exfalso funext
    fun_induction generalize grind have induction intro intros obtain omega rcases refine rfl rintro
    rw simp simp_all simpa specialize split subst suffices trivial unfold""".split()


def _typos(text: str, start: int, stop: int, at: int) -> Iterator[Change]:
    marks = [found.start() + start for found in re.finditer(r'["«»()\[\]{}⟨⟩]', text[start:stop])]
    for mark in sorted(marks, key=lambda mark: abs(mark - at)):
        if text[mark] == '"':
            yield Change(Edit(mark, mark + 1, "'"), "slip", "replace \" with '")
        yield Change(Edit(mark, mark + 1, ""), "slip", f"remove a stray {text[mark]}")
    for end in dict.fromkeys([stop, len(text[: min(at, stop)].rstrip())]):
        yield from (Change(Edit(end, end, c), "slip", f"add a missing {c}") for c in _CLOSERS)


def slips(draft: Draft) -> Iterator[Change]:
    """An unknown tactic that is no slip gives way to `PLACEHOLDER`, which fails in its stead."""
    text, at = draft.text, draft.command.failure
    assert at is not None
    start = max(line_start(text, at), draft.start)
    stop = start + len(re.split("--|/-", text[start : line_end(text, at)])[0].rstrip())
    unknown = [node for node in draft.command.node.find("Tactic.unknown") if node.start >= start]
    if not unknown:
        yield from _typos(text, start, stop, at)
        return
    word = unknown[0].tokens[0]
    if resembles_command(word.text):
        return
    for known in (known for known in _TACTICS if resembles(word.text, known)):
        yield Change(
            Edit(word.start, word.stop, known), "slip", f"replace {word.text} with {known}"
        )
    for end in re.compile(r"\s*([,)⟩;]|<;>|$)").finditer(text, word.stop, stop):
        # With a type or a value, it may be a declaration under a keyword that is not imported.
        old = text[word.start : end.start()]
        if ":" not in old and old.count('"') % 2 == 0:
            yield Change(
                Edit(word.start, end.start(), PLACEHOLDER), "removal", f"remove {brief(old)}"
            )
