"""Fills all proofs of some lone files on one core, on two and on all, with `taskset`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.proofs.problems import find_problems
from copilot.text import Edit, applied


def _without_proofs(text: str) -> str:
    edits = [Edit(one.proof_start, one.stop, " by\n  sorry") for one in find_problems(text)]
    return applied(edits, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--time", default="10", help="seconds for each goal (default: 10)")
    args, cores = parser.parse_args(), sorted(os.sched_getaffinity(0))
    print("| Cores | Sorries | Proved | Time |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path in args.files:
            (Path(folder) / path.name).write_text(_without_proofs(path.read_text("utf-8")), "utf-8")
        for count in sorted({1, min(2, len(cores)), len(cores)}):
            command = ["taskset", "-c", ",".join(map(str, cores[:count])), sys.executable]
            command += ["-m", "copilot", "prove", folder, "--json", "--time", args.time]
            began = time.monotonic()
            report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
            total = sum(len(file["sorries"]) for file in report["files"])
            print(f"| {count} | {total} | {report['closed']} | {time.monotonic() - began:.1f} s |")


if __name__ == "__main__":
    main()
