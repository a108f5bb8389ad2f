"""A survey and the results at its sorries, as the terminal and agents are given them."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from copilot.places import place_of
from copilot.project.declarations import File
from copilot.project.survey import Sorry, State, Survey
from copilot.results import Result


def overview(
    found: Survey, results: Mapping[Sorry, Result], errors: Mapping[Path, str], folder: Path
) -> dict[str, Any]:
    """Paths under `folder` are relative to it."""

    def shown(path: Path) -> Path:
        return path.relative_to(folder) if path.is_relative_to(folder) else path

    def place(file: File, offset: int) -> dict[str, Any]:
        return {"path": shown(file.path), **place_of(file.document, offset)}

    entries = [place(s.file, s.start) | s.to_json(result) for s, result in results.items()]
    states = Counter(entry["state"] for entry in entries)
    return {
        "sorries": entries,
        "counts": {state: states[state] for state in get_args(State)},
        "resting": [
            place(found.files[one], one.start) | {"declaration": one.name, "unproved": names}
            for one, names in found.resting.items()
        ],
        "rejected": [
            place(file, error.start) | {"message": error.text}
            for file in found.asked
            for error in file.errors
        ],
        "unchecked": [
            {"path": shown(file.path), "reason": file.unknown}
            for file in found.asked
            if file.unknown
        ],
        "errors": [{"path": shown(path), "error": error} for path, error in errors.items()],
    }
