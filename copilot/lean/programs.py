"""Asks a program of the toolchain one question."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from copilot.errors import TactfulError


def output_of(
    command: Sequence[Path | str],
    folder: Path,
    environment: dict[str, str] | None = None,
    question: str = "",
) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        input=question,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        reason = " ".join((done.stderr or done.stdout).split())[:300]
        raise TactfulError(f"`{Path(command[0]).name}` failed in {folder}: {reason}")
    return done.stdout.strip()
