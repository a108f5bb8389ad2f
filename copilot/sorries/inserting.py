"""Turns marks into edits, each of which Lean has checked against the present text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from copilot.engine.amended import Amended, shifted
from copilot.engine.holes import Hole
from copilot.errors import TactfulError
from copilot.lean.workspace import Workspace
from copilot.project.searches import Progressed
from copilot.results import Result, caveat
from copilot.sorries.following import Gap
from copilot.sorries.marks import Listed, Marked
from copilot.sorries.recheck import recheck
from copilot.text import Edit

MOST_NAMED = 4


@dataclass(frozen=True)
class Insertion:
    path: Path
    gap: Gap
    result: Result
    edit: Edit | None
    """Its offsets refer to the text before any insertion."""


def proofs_for(listed: Listed, one: Marked) -> list[Result]:
    """A mark that an edit has hidden counts too, if Lean can tell whether it still holds."""
    leads = [one.mark] if one.mark else one.leads if listed.sheet.loaded else ()
    return [lead for lead in leads if lead.proof is not None]


async def _checked(
    workspace: Workspace, listed: Listed, one: Marked, earlier: Amended
) -> Insertion:
    path, gap = listed.sheet.path, one.gap
    if not (proofs := proofs_for(listed, one)):
        return Insertion(path, gap, Result(remark="Tactful has no proof of it as it now is"), None)
    shift = earlier.shift(gap.start)
    hole = shifted(Hole(gap.start, gap.stop, "sorry"), shift)
    try:
        result, edit = await recheck(workspace, path, earlier.text, hole, proofs, {})
    except (TactfulError, OSError) as error:
        result, edit = Result(remark=str(error)), None
    return Insertion(path, gap, result, edit and shifted(edit, -shift))


def _across_files(listing: Sequence[Listed], made: list[Insertion]) -> list[Insertion]:
    """Lean sees an import as it was built, and so without the proofs that go into it now."""
    sheets = [listed.sheet for listed in listing]
    if any(sheet.errors or sheet.unknown or sheet.resting or not sheet.checked for sheet in sheets):
        return made
    filled = {(one.path, one.gap.start): one for one in made if one.result.kind == "proved"}
    left = (gap for it in sheets for gap in it.gaps if (it.path, gap.start) not in filled)
    proved = {
        name for one in filled.values() for name in (one.gap.declaration, *one.gap.dependents)
    }
    proved -= {name for gap in left for name in (gap.declaration, *gap.dependents)}

    def lightened(one: Insertion) -> Insertion:
        unproved = tuple(name for name in one.result.unproved if name not in proved)
        return replace(one, result=replace(one.result, unproved=unproved))

    after = [*map(lightened, made)]
    return made if after == made else _across_files(listing, after)


async def insert(
    workspace: Workspace,
    listing: Sequence[Listed],
    is_wanted: Callable[[Listed, Marked], bool],
    progressed: Progressed,
) -> list[Insertion]:
    """Each proof is checked with those before it in place, so the edits hold together."""
    wanted = [
        (listed, one) for listed in listing for one in listed.sorries if is_wanted(listed, one)
    ]
    made: list[Insertion] = []
    for listed, one in wanted:
        progressed(len(made), len(wanted))
        edits = (it.edit for it in made if it.path == listed.sheet.path)
        earlier = Amended.of(listed.sheet.document.text, edits)
        made.append(await _checked(workspace, listed, one, earlier))
    return _across_files(listing, made)


def warning(made: Sequence[Insertion]) -> str | None:
    """Names the proofs that rest on unproved lemmas, and those that were left out."""
    sentences = [
        f"The proof of {one.gap.declaration} {caveat(one.result.unproved)}."
        if one.edit
        else f"Nothing was inserted in {one.gap.declaration}: {one.result.message}."
        for one in made
        if one.result.kind != "proved"
    ]
    if not made:
        return "Tactful has no proof to insert. Run “Try All Sorries in Project” first."
    if len(sentences) > MOST_NAMED:
        resting = sum(one.result.kind == "conditional" for one in made)
        left = len(sentences) - resting
        sentences[MOST_NAMED:] = [f"In all: {resting} conditional, {left} not inserted."]
    return " ".join(sentences) or None
