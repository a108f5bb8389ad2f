"""Plain `lean` checks a file with the found proofs in it. No code of Tactful's runs there."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from benchmarks.proofs.problems import Batch, Problem
from copilot.errors import TactfulError


def judge(batch: Batch, proofs: Mapping[Problem, str], path: Path) -> dict[Problem, str]:
    """Write the file to `path`, up to the last of `proofs`, and return what Lean rejects."""
    if not proofs:
        return {}
    text, done, lines = "", 0, {}
    for problem in sorted(proofs, key=lambda problem: problem.start):
        text += batch.text[done : problem.start]
        first = text.count("\n") + 1
        text += batch.text[problem.start : problem.proof_start] + proofs[problem]
        lines[problem] = range(first, text.count("\n") + 2)
        done = problem.stop
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", encoding="utf-8")

    checked = plain_lean(batch, path)
    messages = [json.loads(line) for line in checked.stdout.splitlines() if line.startswith(b"{")]
    errors = [message for message in messages if message["severity"] == "error"]
    if checked.returncode not in (0, 1) or (checked.returncode and not errors):
        return dict.fromkeys(proofs, f"lean ended with status {checked.returncode}")
    objections: dict[Problem, str] = {}
    for message in messages:
        line, is_error = message["pos"]["line"], message in errors
        if is_error or "declaration uses" in message["data"]:
            blamed = [problem for problem in proofs if line in lines[problem]]
            # An error elsewhere, in the imports for one, leaves nothing that follows it checked.
            if is_error and not blamed:
                blamed = [problem for problem in proofs if line < lines[problem].start]
                blamed += [problem for problem in proofs if line >= lines[problem].stop][-1:]
            for problem in blamed:
                objections.setdefault(problem, f"line {line}: {message['data']}")
    return objections


def plain_lean(batch: Batch, path: Path, *options: str) -> subprocess.CompletedProcess[bytes]:
    """Check `path` in the place of the batch's file. Each message is a line of JSON."""
    return _run(
        batch, [batch.project.toolchain.lean, "--json", *options, *_setup(batch, path), path]
    )


def _setup(batch: Batch, path: Path) -> list[str]:
    """The module's name and options, as Lake would pass them."""
    if batch.project.root is None:
        return []
    lake = _run(batch, [batch.project.environment["LAKE"], "setup-file", batch.path])
    if lake.returncode:
        raise TactfulError(f"the imports of {batch.path} are not built: run `lake build`")
    setup = path.with_suffix(".json")
    setup.write_bytes(lake.stdout)
    return [f"--setup={setup}"]


def _run(batch: Batch, command: list[Path | str]) -> subprocess.CompletedProcess[bytes]:
    project = batch.project
    return subprocess.run(
        command,
        cwd=project.root,
        env=project.environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
