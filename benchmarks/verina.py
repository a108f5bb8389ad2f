"""Turns a copy of Verina's tasks into two folders for the proof benchmark, `even` and `odd`."""

import argparse
import re
import subprocess
from pathlib import Path

from copilot.lean.toolchain import Toolchain

# Verina was written for an older Lean.
RENAMED = {
    r"Array\.mkArray\b": "Array.replicate",
    r"(Hash(?:Set|Map))\.empty\b": r"\1.emptyWithCapacity",
}


def _part(name: str) -> str:
    return rf"(?s)-- !benchmark @start {name}\n.*?-- !benchmark @end {name}\b"


def posed(task: str) -> str:
    """Without its proof, and without the lemmas for that."""
    task = re.sub(_part("proof"), "sorry", re.sub(_part("proof_aux"), "", task))
    for old, new in RENAMED.items():
        task = re.sub(old, new, task)
    return re.sub(r" *-- !benchmark.*\n?", "", task).strip() + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="Verina's datasets/verina")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    lean = Toolchain.find(args.tasks).lean
    for task in sorted(args.tasks.glob("*/task.lean")):
        name, text = task.parent.name, posed(task.read_text("utf-8"))
        checked = subprocess.run([lean, "--stdin"], input=text.encode(), capture_output=True)
        if checked.returncode == 0:
            half = args.out / ("odd" if int(name.rpartition("_")[2]) % 2 else "even")
            half.mkdir(parents=True, exist_ok=True)
            (half / f"{name}.lean").write_text(text, "utf-8")


if __name__ == "__main__":
    main()
