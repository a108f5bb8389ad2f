"""`tactful setup`: gets what the first suggestion would otherwise wait for."""

import argparse
import asyncio
from pathlib import Path

from copilot.cli.command import DONE, Commands, add_command, out, print_json
from copilot.cli.searching import running_engine
from copilot.lean.toolchain import NoLeanError, Toolchain


def register(commands: Commands) -> None:
    add_command(commands, "setup", "install Lean if there is none, and prepare for it", run)


async def run(args: argparse.Namespace) -> int:
    async with running_engine([]) as (engine, display, task):
        try:
            toolchain, installed = await asyncio.to_thread(Toolchain.find, Path.cwd()), False
        except NoLeanError:
            from copilot.lean.install import VERSION, install_lean

            display.update(task, description=f"Installing Lean {VERSION} (600 MB)")
            await install_lean()
            toolchain, installed = Toolchain.find(Path.cwd()), True
        async with engine.workspace.open(Path("Setup.lean"), "", 0, 0) as site:
            await engine.retrievers.at(site.scope).ready(site.scope)
            plugin = site.scope.has_plugin
    if args.json:
        lean = {"path": toolchain.lean, "version": toolchain.version}
        print_json({"lean": lean, "installed": installed, "plugin": plugin})
    else:
        out.print(f"Ready, with Lean {toolchain.version} from {toolchain.prefix}.")
        if not plugin:
            out.print(
                "The plugin does not compile, so suggestions are slower: see `tactful doctor`."
            )
    return DONE
