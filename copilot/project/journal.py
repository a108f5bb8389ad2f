"""The results of a run that has not finished, kept so that it can be taken up again."""

import contextlib
import json
import time
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from copilot.paths import cache_dir, shipped_models
from copilot.project.fingerprint import content, digest, surroundings
from copilot.project.tasks import Delivery, Task

KEPT_SECONDS = 30 * 24 * 3600


def _folder() -> Path:
    return cache_dir() / "unfinished"


@cache
def _tactful_itself() -> str:
    files = {*Path(__file__).parent.parent.rglob("*"), *shipped_models().rglob("*")}
    return digest([content(file)[0] for file in sorted(files) if "__pycache__" not in file.parts])


def key_of(task: Task) -> str:
    return digest(_tactful_itself(), task.path.resolve(), task.settings, surroundings(task.path))


def recall(key: str) -> Delivery | None:
    with contextlib.suppress(OSError, ValueError):
        seal, _, text = (_folder() / key).read_text("utf-8").partition("\n")
        if seal == digest(key, text):
            return Delivery(json.loads(text), resumed=True)
    return None


def record(key: str, outcome: Delivery) -> None:
    """A full or read-only cache costs only the chance to resume."""
    text, draft = json.dumps(outcome.result), _folder() / f"{uuid.uuid4().hex}.part"
    with contextlib.suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
        draft.write_text(f"{digest(key, text)}\n{text}", "utf-8")
        draft.replace(_folder() / key)


def forget(keys: Iterable[str]) -> None:
    """Drop a finished run's results, and those of runs that were given up long ago."""
    finished = set(keys)
    for entry in _folder().glob("*"):
        with contextlib.suppress(OSError):
            if entry.name in finished or entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                entry.unlink()
