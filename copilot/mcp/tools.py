"""The tools as an agent sees them. Their docstrings are what it reads."""

import logging
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import Field

from copilot.engine import Engine
from copilot.mcp.calls import answer, tell
from copilot.mcp.session import Session

logger = logging.getLogger(__name__)

INSTRUCTIONS = """Tactful finishes Lean 4 proofs locally, and reports only what Lean has verified.
Check a new statement with check_statement. Write a draft of its proof, with `sorry` where you are \
unsure, save it, and call finish. For what stays open, read the advice, and use search and \
try_tactics. Every call reads the saved file afresh."""

File = Annotated[
    str, Field(description="A .lean file, absolute or relative to the server's folder")
]
Setting = Annotated[
    str | None,
    Field(description="A .lean file whose imports and declarations apply. Default: the libraries"),
]
Line = Annotated[int, Field(ge=1, description="From 1")]
Column = Annotated[int, Field(ge=0, description="In characters, from 1")]
Seconds = Annotated[float | None, Field(gt=0, le=3600, description="For each error or sorry")]
Tactics = Annotated[
    list[Annotated[str, Field(max_length=20_000)]], Field(min_length=1, max_length=200)
]
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


class _Server(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK ignores a misspelt argument, so `finish` might write more than was asked for."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                raise ToolError(f"{name} has no argument {unknown[0]}: it has {', '.join(known)}")
        return await super().call_tool(name, arguments, context)


def _server(session: Session) -> MCPServer:
    server = _Server(
        "tactful", instructions=INSTRUCTIONS, version=version("tactful"), log_level=None
    )

    @server.tool(annotations=_WRITES)
    async def finish(
        context: Context,
        path: File,
        name: Annotated[str | None, Field(description="Only this declaration")] = None,
        seconds: Seconds = None,
        partial: Annotated[bool, Field(description="Turn what stays broken into sorry")] = False,
        write: Annotated[bool, Field(description="Apply the diff to the file")] = False,
    ) -> CallToolResult:
        """Mend the errors of a file's proofs and fill its sorries, keeping the draft's outline.
        Gives a diff, and for each goal that stays open a counterexample or advice: the best partial
        proof and the nearest real lemmas."""
        return await answer(context, session.finish(path, name, seconds, partial, write))

    @server.tool(annotations=_READS)
    async def suggest(context: Context, path: File, line: Line, column: Column) -> CallToolResult:
        """Search for a proof of the goal at a `sorry`, or where a proof stops. Gives verified
        proofs or first steps, each with its edit, or a counterexample, or advice."""
        return await answer(context, session.suggest(path, line, column))

    @server.tool(annotations=_READS)
    async def try_tactics(
        context: Context, path: File, line: Line, column: Column, tactics: Tactics
    ) -> CallToolResult:
        """Run each of some tactics, of one line or several, in place of the `sorry` or the tactic
        at a position, or after a line's end. Gives the goals left or Lean's error for each. It is
        quick and changes nothing, so try many at once."""
        return await answer(context, session.try_tactics(path, line, column, tactics))

    @server.tool(annotations=_READS)
    async def search(context: Context, query: str, path: Setting = None) -> CallToolResult:
        """Find lemmas of the project and its libraries by words ("length of a reversed list"), by
        a name that may be misspelt, or by a pattern ("x * 0 = 0")."""
        return await answer(context, session.search(query, path))

    @server.tool(annotations=_READS)
    async def check_statement(
        context: Context,
        statement: Annotated[
            str, Field(description="A proposition, a theorem, or the name of a theorem in the file")
        ],
        path: Setting = None,
        same_as: Annotated[str | None, Field(description="Another wording to compare")] = None,
    ) -> CallToolResult:
        """Before proving a statement, learn whether it elaborates, has a counterexample, has
        contradictory or needless hypotheses, binds a misspelt name, or is already proved."""
        return await answer(context, session.check_statement(statement, path, same_as))

    @server.tool(annotations=_READS)
    async def status(
        context: Context, path: Annotated[str, Field(description='A .lean file, or a folder: "."')]
    ) -> CallToolResult:
        """List Lean's errors, the sorries with what depends on each, and the theorems that rest on
        unproved imports. It searches for no proof."""
        return await answer(context, session.status(path))

    return server


async def serve(root: Path, seconds: float, without: Collection[str]) -> None:
    def on_index(done: int, total: int) -> None:
        tell(f"Indexing premises: {done} of {total}" if done < total else None)

    async with Engine(without, tell, on_index, on_problem=logger.warning) as engine:
        await _server(Session(engine, root, seconds)).run_stdio_async()
