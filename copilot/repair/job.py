"""The work of `tactful repair` on one file."""

from pathlib import Path

from copilot.engine import Engine
from copilot.project.searches import Finding, Progressed
from copilot.repair.repairs import repair_file


async def mend(
    engine: Engine, path: Path, text: str, progressed: Progressed, *, seconds: float
) -> list[Finding]:
    findings = []
    for repair in await repair_file(engine, path, text, seconds, progressed):
        details = {
            "name": repair.name,
            "error": repair.error,
            "kinds": list(repair.kinds),
            "seconds": repair.seconds and round(repair.seconds, 3),
        }
        edits = (repair.edit,) if repair.edit else ()
        findings.append(Finding(repair.offset, repair.result, edits, details))
    return findings
