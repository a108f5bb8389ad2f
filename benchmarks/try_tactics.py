"""`try_tactics` of `tactful mcp` against `lean_multi_attempt` of lean-lsp-mcp, in one run.

    python -m benchmarks.try_tactics PATH/TO/lean-lsp-mcp [ITS ARGUMENTS]

Both get the same 20 tactics at the end of a file of 500 lines, through the SDK's client. The rounds
alternate, and the run fails unless both report the same of every tactic.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

from benchmarks.screening import STATEMENT, TACTICS
from copilot.lean.toolchain import Toolchain

LINES = 500
FILE = "Long.lean"
_FILLER = """theorem filler_{n} (xs ys : List Nat) (h : xs.length ≤ {n}) :
    (xs ++ ys).length ≤ {n} + ys.length := by
  simp only [List.length_append]
  omega

"""


def long_file(edits: int) -> str:
    """Each of an agent's edits changes the last statement, and nothing above it."""
    last = STATEMENT.replace("(n : Nat)", f"(n unused{edits} : Nat)") + "sorry\n"
    text = "".join(_FILLER.format(n=n) for n in range(LINES // _FILLER.count("\n") - 1))
    return text + "\n" * (LINES - text.count("\n") - last.count("\n")) + last


def _ours(answer: Any) -> list[int | None]:
    return [None if "error" in one else len(one["goals"]) for one in answer["results"]]


def _theirs(answer: Any) -> list[int | None]:
    def failed(one: Any) -> bool:
        errors = (it["message"] for it in one["diagnostics"] if it["severity"] == "error")
        return any(not error.startswith("unsolved goals") for error in errors)

    return [None if failed(one) else len(one["goals"]) for one in answer["items"]]


@dataclass
class Entrant:
    name: str
    command: list[str]
    tool: str
    arguments: dict[str, Any]
    read: Callable[[Any], list[int | None]]
    """For each tactic, the number of goals that it leaves, or None if it fails."""
    seconds: list[float] = field(default_factory=list)

    async def call(self, client: Client) -> list[int | None]:
        began = time.monotonic()
        result = await client.call_tool(self.tool, self.arguments)
        self.seconds.append(time.monotonic() - began)
        if result.is_error:
            sys.exit(f"{self.name} failed: {result.content}")
        return self.read(result.structured_content)


def _make_project(root: Path, toolchain: Toolchain, environment: dict[str, str]) -> None:
    (root / "lakefile.toml").write_text('name = "long"\n[[lean_lib]]\nname = "Long"\n')
    (root / "lean-toolchain").write_text(f"leanprover/lean4:v{toolchain.version}\n")
    (root / FILE).write_text(long_file(0), "utf-8")
    subprocess.run(["lake", "build"], cwd=root, env=environment, check=True, capture_output=True)


async def race(root: Path, entrants: list[Entrant], rounds: int) -> None:
    toolchain = Toolchain.find(Path.cwd())
    search_path = os.pathsep.join([str(Path(toolchain.lean).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": search_path, "LEAN_PROJECT_PATH": str(root)}
    _make_project(root, toolchain, environment)
    async with AsyncExitStack() as stack:
        clients = []
        for command, *arguments in (entrant.command for entrant in entrants):
            server = StdioServerParameters(
                command=command, args=arguments, cwd=root, env=environment
            )
            clients.append(await stack.enter_async_context(Client(server)))
        for number in range(1 + 2 * rounds):
            if number > rounds:
                (root / FILE).write_text(long_file(number), "utf-8")
            ours, theirs = [await it.call(to) for it, to in zip(entrants, clients, strict=True)]
            if ours != theirs:
                sys.exit(f"they disagree: {list(zip(TACTICS, ours, theirs, strict=True))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("peer", nargs=argparse.REMAINDER, help="the command of lean-lsp-mcp")
    args = parser.parse_args()
    if not args.peer:
        parser.error("give the command of lean-lsp-mcp")
    asked = {"path": FILE, "line": LINES, "column": 3, "tactics": TACTICS}
    ours = Entrant("Tactful", [sys.executable, "-m", "copilot", "mcp"], "try_tactics", asked, _ours)
    asked = {"file_path": FILE, "line": LINES, "snippets": TACTICS}
    theirs = Entrant("lean-lsp-mcp", args.peer, "lean_multi_attempt", asked, _theirs)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(race(Path(folder).resolve(), [ours, theirs], args.rounds))
    print(f"| {len(TACTICS)} tactics | Tactful, ms | lean-lsp-mcp, ms | Times faster |")
    print("|---|---|---|---|")
    for title, rounds in {
        "the first call, which starts Lean": slice(1),
        "again, on the same file": slice(1, 1 + args.rounds),
        "after an edit to the last theorem": slice(1 + args.rounds, None),
    }.items():
        we, they = (1000 * statistics.median(one.seconds[rounds]) for one in (ours, theirs))
        print(f"| {title} | {we:.0f} | {they:.0f} | {they / we:.1f} |")


if __name__ == "__main__":
    main()
