"""What the Sorries view says of a file."""

from collections import Counter
from dataclasses import dataclass

from copilot.engine.attempt import NO_PROOF
from copilot.lean.audit import HIDDEN
from copilot.project.labels import PART, UNNAMED
from copilot.project.survey import detail_of, state_of
from copilot.results import Result, for_values
from copilot.sorries.following import Gap, Sheet
from copilot.sorries.marks import NO_MARK, Listed, Marked

INCOMPLETE = "A file that may need it has errors or could not be checked."
MOST_DEPENDENTS = 20


@dataclass(frozen=True)
class Row:
    key: str
    """Stays the same while the text around it is edited."""
    start: int
    look: str
    label: str
    description: str
    tooltip: str
    insertable: bool = False


def _heading(sheet: Sheet, declaration: str, offset: int) -> tuple[str, str]:
    """The last part of a name, and what tells it from others that end alike."""
    if unnamed := UNNAMED.fullmatch(declaration):
        return unnamed[1], f"line {sheet.document.line_column(offset)[0] + 1}"
    *namespace, last = PART.findall(declaration) or [declaration]
    return last, ".".join(namespace)


def _verdict(mark: Result) -> str:
    if mark.refutation:
        subject = "false" if mark.refutation.theorem else "this goal is false"
        return subject + for_values(mark.refutation.values)
    verdicts = {
        "closable": "Tactful can prove it",
        "conditional": f"conditional on {', '.join(mark.unproved)}",
        "data": "data, or a broken statement",
    }
    return verdicts.get(
        state_of(mark), "no proof found" if mark.remark == NO_PROOF else mark.remark or ""
    )


def _blocking(gap: Gap) -> str:
    if not (count := len(gap.dependents)):
        return "" if gap.complete else "dependents unknown"
    return f"blocks {'' if gap.complete else 'at least '}{count} declaration{'s' * (count > 1)}"


def _needed_by(gap: Gap) -> str:
    more = len(gap.dependents) - MOST_DEPENDENTS
    names = ", ".join(gap.dependents[:MOST_DEPENDENTS]) + (f" and {more} more" if more > 0 else "")
    return names and f"Needed by {names}"


def _described(*parts: str) -> str:
    return " ".join(" · ".join(filter(None, parts)).split())


def _sorry_row(sheet: Sheet, one: Marked, number: int, among: int) -> Row:
    gap, mark = one.gap, one.mark or NO_MARK
    label, place = _heading(sheet, gap.declaration, gap.start)
    look, verdict, detail = str(state_of(mark)), _verdict(mark), detail_of(mark)
    if gap.start == gap.stop:
        verdict, detail = "hidden sorry", HIDDEN
    elif not one.mark and not sheet.loaded:
        verdict, detail = "skipped", sheet.unknown
    elif not one.mark and one.leads:
        look, verdict = "checking", "checking again"
    which = f"sorry {number} of {among}" if among > 1 else ""
    tooltip = (gap.declaration, detail, _needed_by(gap), "" if gap.complete else INCOMPLETE)
    return Row(
        f"{gap.declaration} {number}",
        gap.start,
        look,
        label,
        _described(verdict, _blocking(gap), which, place),
        "\n".join(filter(None, tooltip)),
        mark.proof is not None,
    )


def rows_of(listed: Listed) -> list[Row]:
    """From top to bottom. Only a file that is finished has none."""
    sheet, rows = listed.sheet, []
    if reason := sheet.unknown:
        # A narrow view shows only the first words, so those say what to do.
        cause, _, fix = reason.rpartition(": ")
        short = _described(fix, cause) if "lake build" in fix else _described(reason)
        rows.append(Row("unchecked", 0, "unchecked", "Not checked", short, reason))
    for number, error in enumerate(sheet.errors):
        said = "Lean error", _described(error.text), error.text
        rows.append(Row(f"error {number}", error.start, "error", *said))
    for one in sheet.resting:
        label, place = _heading(sheet, one.declaration, one.start)
        rests = f"rests on unproved {', '.join(one.unproved)}"
        said = label, _described(rests, place), f"{one.declaration}\n{rests}"
        rows.append(Row(f"resting {one.declaration}", one.start, "conditional", *said))
    totals, seen = Counter(gap.declaration for gap in sheet.gaps), Counter[str]()
    for marked in listed.sorries:
        seen[name := marked.gap.declaration] += 1
        rows.append(_sorry_row(sheet, marked, seen[name], totals[name]))
    return sorted(rows, key=lambda row: row.start)
