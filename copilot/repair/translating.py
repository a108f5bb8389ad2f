"""Puts Lean's own tactics in place of foreign ones, at the line where parsing failed."""

import re
from collections.abc import Iterator

from copilot.lean.names import IDENTIFIER
from copilot.lean.textual.source import code, outside_brackets
from copilot.repair.dialects import ALIASES, OLD_FORMS, TRANSLATIONS, clause
from copilot.repair.draft import Change, Draft, brief
from copilot.repair.spots import Spot
from copilot.text import Edit, line_end, line_start

SCREEN_SECONDS = 2.0
MOST_VALUES = 16
_BEFORE_TACTIC = re.compile(r"(^|\bby|[·;({|]|<;>|=>|\btry|_goals|\brepeat'?|^ *\.)\s*$")
# Elsewhere these marks belong to the term around the tactic.
_WITH_MARK = {
    ",": ("use", "use!", "existsi", "induction", "induction'", "cases", "cases'", "wlog"),
    " : ": ("set", "assume", "by_contra", "by_contra!", "wlog", "cases", "cases'", "induction'"),
}
# Lean 3's punctuation, each with what Lean 4 has in its place.
_PUNCTUATION = (
    (r"(?:λ|\bfun\b|\bassume\b)([^,]+),", r"fun\1 =>"),
    (r"\b(show\b.*), *(from|by)\b", r"\1 \2"),
    (r"\b(show\b.*?),? +from\b", r"exact \1 from"),
    (r"\b((?:have|let)\b.*), *from\b", r"\1 :="),
    (r"\b(have\b.*), *by\b", r"\1 := by"),
    (r"\b(have\b(?:(?!:=).)*),$", r"\1 := by"),
    (r"(?<=\S),(?= *$)", ""),
    (r"(?<=\S),(?= +[a-z])", ";"),
)


def _end_of_tactic(blanked: str, start: int, name: str) -> int:
    """It goes on below inside a bracket, or after a `=>` as far as the lines are indented."""
    for found in outside_brackets(r"<;>|;|,| [|:] |\n|$", blanked, start):
        said, rest = blanked[start : found.start()], blanked[found.end() :]
        goes_on = name in _WITH_MARK.get(found[0], ()) and rest.partition("\n")[0].strip()
        if not goes_on and not (found[0] == "\n" and said.rstrip().endswith("=>")):
            return start + len(said.rstrip())
    return start


def _fitted(text: str, start: int, stop: int, tactic: str) -> str:
    """Several tactics need brackets where they stand for one link of a chain."""
    before, after = text[line_start(text, start) : start].rstrip(), text[stop:].lstrip(" ")
    is_chained = before.endswith(("<;>", "|")) or after.startswith("<;>")
    takes_rest = re.search(r"\b(try|repeat'|conv) ", tactic)
    if is_chained and (takes_rest or re.search("[^<];", tactic)):
        return f"({tactic})"
    return f"({tactic})" if takes_rest and after.startswith(";") else tactic


def _change(old: str, start: int, stop: int, forms: list[str]) -> Change:
    summary = f"replace {brief(old)} with {brief(forms[0])}"
    return Change(Edit(start, stop, forms[0]), "translation", summary, True, tuple(forms[1:]))


def translations(draft: Draft) -> Iterator[Change]:
    text, at = draft.text, draft.command.failure
    assert at is not None
    begin, end = max(line_start(text, at), draft.start), line_end(text, at)
    # A blanked comment loses its line ends, but one that ends a line does not take that with it.
    blanked = code(text)
    for word in reversed(list(IDENTIFIER.finditer(blanked, begin, end))):
        name, start = word[0], word.start()
        if name not in TRANSLATIONS or start > at:
            continue
        stop = max(word.end(), _end_of_tactic(blanked, start, name))
        rest = text[word.end() : stop].strip()
        is_foreign = re.match(OLD_FORMS.get(name, ""), rest) and at <= stop
        if is_foreign and _BEFORE_TACTIC.search(blanked[begin:start]):
            forms = [_fitted(text, start, stop, form) for form in TRANSLATIONS[name](rest)]
            yield _change(text[start:stop], start, stop, forms)
    line = blanked[begin:end].rstrip()
    for pattern, modern in _PUNCTUATION:
        for found in re.finditer(pattern, line):
            start, stop = begin + found.start(), begin + found.end()
            if start <= at < stop and text[start:stop] == found[0]:
                yield Change(Edit(start, stop, found.expand(modern)), "slip", "use Lean 4's syntax")


def from_begin_to_end(draft: Draft) -> Change | None:
    """A block of Lean 3 as a `by` block. Its commas go one by one, when Lean stops at them."""
    blanked = code(draft.text)
    block = re.compile(r"begin\b(.*?)\bend\b(?= *$)", re.S | re.M).match(blanked, draft.start)
    if not block:
        return None
    last = block.start(1) + len(draft.text[block.start(1) : block.end(1)].rstrip())
    pieces = [Edit(block.start(), block.start(1), "by"), Edit(last, block.end(), "")]
    return Change.of(pieces, draft.text, "slip", "replace `begin … end` with `by`")


def other_readings(draft: Draft, start: int, stop: int) -> Iterator[Change]:
    """The further translations of the foreign tactics in a range."""
    for change, (a, b) in draft.standing:
        if start <= a and b <= stop:
            for index in range(len(change.others)):
                forms = list(change.others[index:])
                yield _change(draft.amended.was(a, b), a, b, forms)


async def with_values(draft: Draft, start: int, stop: int, spot: Spot) -> list[Change]:
    """`interval_cases n` has a case for each value within the bounds, which `omega` can find."""
    old = draft.amended.was(start, stop)
    name, _, subject = old.partition(" ")
    if name != "interval_cases":
        return []
    label, _, term = subject.rpartition(" : ")
    probes = [(f"have : {term} ≠ {k} := by omega", SCREEN_SECONDS) for k in range(MOST_VALUES + 1)]
    outcomes = await spot.site.screen(spot.subgoal.state, probes, first=False)
    values = [k for k, outcome in enumerate(outcomes) if outcome.goals is None]
    if not values or MOST_VALUES in values:
        return []
    pattern = "rfl" if term in spot.hypotheses and not label else label or "hcase"
    form = f"rcases (by omega : {' ∨ '.join(f'{term} = {k}' for k in values)}) with "
    form += " | ".join([pattern] * len(values)) + f" <;> (try rw [{pattern}])" * (pattern != "rfl")
    return [_change(old, start, stop, [form])]


async def with_named_cases(draft: Draft, start: int, stop: int, spot: Spot) -> Iterator[Change]:
    """`induction' n with k ih` hands out its names in order, and only Lean knows the cases."""
    old = draft.amended.was(start, stop).removesuffix(",")  # Lean 3 ends each tactic so.
    found = re.match(r"(cases|induction)'? (.*)", old, re.S)
    if not found:
        return iter(())
    subject, names = clause(found[2], "with")
    names, general = clause(names, "generalizing")
    subject = IDENTIFIER.sub(lambda name: ALIASES.get(name[0], name[0]), subject)
    head = f"{found[1]} {subject}" + f" generalizing {general}" * bool(general)
    (outcome,) = await spot.site.screen(spot.subgoal.state, [(head, SCREEN_SECONDS)])
    goals, given, forms = outcome.goals or (), names.split(), []
    left = iter(given)
    own = [[next(left, "_") for name in it.names if name not in it.implicit] for it in goals]
    if found[1] == "cases" and all(own) and not any(left):
        patterns = (f"⟨{', '.join(names)}⟩" if names[1:] else names[0] for names in own)
        forms.append(f"rcases {subject} with {' | '.join(patterns)}")
    if len(goals) == 1:
        last = [name for name in given if name != "_"][-len(goals[0].names) :]
        forms.append(f"{head}; rename_i {' '.join(last)}")
    tags = (goal.tag.rpartition(".")[2] or "_" for goal in goals)
    cases = [" ".join(["|", tag, *names, "=> ?_"]) for tag, names in zip(tags, own, strict=True)]
    forms += [f"{head} with {' '.join(cases)}"] * bool(cases)
    fitted = (_fitted(draft.text, start, stop, form) for form in forms)
    return (_change(old, start, stop, [form]) for form in fitted)
