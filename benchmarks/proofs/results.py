"""One JSON line for each theorem and system, so that a run can stop and go on."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

LEAN, TACTFUL = "lean", "tactful"


@dataclass(frozen=True)
class Result:
    project: str
    theorem: str
    system: str
    limit: float
    seconds: float | None = None
    """From the goal being known to the first proof. None when there was none."""
    proof: str | None = None
    refuted: bool = False
    rejected: str | None = None
    """What plain `lean` held against a suggestion."""
    error: str | None = None
    skipped: bool = False
    """The statement does not elaborate, so it counts for no system."""
    sources: list[str] = field(default_factory=list)
    tactics: dict[str, float | None] = field(default_factory=dict)
    """For Lean: each tactic that was run, and its time if it closed the goal."""
    steps: int = 0
    steps_taken: int | None = None
    """How many of the author's last steps Tactful replaced. None when that was not measured."""
    peak_megabytes: int = 0
    declaration: str = ""

    def closed_within(self, seconds: float) -> bool:
        return self.seconds is not None and self.seconds <= seconds and not self.rejected

    @property
    def closed(self) -> bool:
        return self.closed_within(self.limit)


def read(folder: Path) -> list[Result]:
    path = folder / "results.jsonl"
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [Result(**json.loads(line)) for line in lines]


def append(folder: Path, results: Iterable[Result]) -> None:
    """A single write, so that shards can share the file."""
    lines = "".join(json.dumps(asdict(result), ensure_ascii=False) + "\n" for result in results)
    with (folder / "results.jsonl").open("ab", buffering=0) as file:
        file.write(lines.encode())
