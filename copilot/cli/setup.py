"""`tactful setup`: gets what the first suggestion would otherwise wait for."""

import argparse
import asyncio
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from copilot.cli.command import DONE, Commands, add_command, out, print_json, progress
from copilot.cli.searching import running_engine
from copilot.errors import TactfulError
from copilot.lean.install import ensure_lean
from copilot.model import llama

if TYPE_CHECKING:
    from copilot.engine import Engine

_FILE = Path("Setup.lean")


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "setup", "install Lean if there is none, and prepare for it", run
    )
    parser.add_argument(
        "--model",
        nargs="?",
        const="any",
        choices=llama.KINDS,
        help="only add llama.cpp, which runs the language model: a prebuilt one, or else one "
        "that is compiled here",
    )


def _add_model(args: argparse.Namespace) -> int:
    with progress() as display:
        task = display.add_task("Looking for llama.cpp", total=None)
        added = llama.add_llama_cpp(args.model, lambda work: display.update(task, description=work))
    if args.json:
        print_json({"model": True, "installed": added})
    elif added:
        out.print("Added llama.cpp. Tactful uses its language model from its next start.")
    else:
        out.print("llama.cpp is already installed.")
    return DONE


async def _index_meanwhile(engine: "Engine") -> None:
    """The index needs no plugin, so it is built while that compiles. A failure is told later."""
    from copilot.lean.scope import Scope

    with contextlib.suppress(TactfulError, OSError):
        scope = Scope(await engine.workspace.project(_FILE), _FILE, "", ("Init",), None)
        await engine.retrievers.at(scope).ready(scope)


async def run(args: argparse.Namespace) -> int:
    if args.model:
        return _add_model(args)
    async with running_engine([]) as (engine, display, task):
        toolchain, installed = await ensure_lean(
            Path.cwd(), lambda work: display.update(task, description=work)
        )
        indexing = asyncio.create_task(_index_meanwhile(engine))
        try:
            async with engine.workspace.open(_FILE, "", 0, 0) as site:
                await engine.retrievers.at(site.scope).ready(site.scope)
                plugin = site.scope.has_plugin
        finally:
            indexing.cancel()
    model = llama.has_llama_cpp()
    if args.json:
        lean = {"path": toolchain.lean, "version": toolchain.version}
        print_json({"lean": lean, "installed": installed, "plugin": plugin, "model": model})
        return DONE
    out.print(f"Ready, with Lean {toolchain.version} from {toolchain.prefix}.")
    if not plugin:
        out.print("The plugin does not compile, so suggestions are slower: see `tactful doctor`.")
    if not model:
        out.print("Tactful proves without its language model. `tactful setup --model` adds it.")
    return DONE
