"""What the interfaces ask for: to finish a document, or some of its declarations."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.engine import Engine
from copilot.errors import TactfulError
from copilot.project.searches import Progressed, Report, finish, run_job
from copilot.project.selection import Selection, selectable
from copilot.text import Document


@dataclass(frozen=True)
class Finished:
    text: str
    """As it would be saved, with the document's own line ends."""
    report: Report
    """The edits, and a finding for each declaration that had an error or a `sorry`."""


async def finish_document(
    engine: Engine,
    path: Path,
    document: Document,
    *,
    seconds: float,
    names: Sequence[str] = (),
    lines: Sequence[int] = (),
    using: Sequence[str] = (),
    partial: bool = False,
    progressed: Progressed = lambda done, total: None,
) -> Finished:
    """Writes nothing. `seconds` is for each error or `sorry`, and `lines` count from 1."""
    selection = Selection(tuple(names), tuple((path.resolve(), line) for line in lines))
    if names and (
        lacking := selection.unknown(await selectable(engine.workspace, path, document.text))
    ):
        raise TactfulError(f"{path.name} has no theorem or definition named {lacking[0]}")
    job = functools.partial(
        finish, seconds=seconds, selection=selection, using=tuple(using), partial=partial
    )
    report = await run_job(job, engine, path, document.text, progressed)
    return Finished(document.edited(report.edits), report)
