"""`tactful learn`: fine-tune the tactic model on the user's own proofs."""

import argparse
import asyncio
import hashlib
import importlib.util
import sys
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from copilot.cli.command import DONE, Commands, add_command, out, print_json, progress
from copilot.cli.jobs import add_jobs_option, search_files
from copilot.cli.searching import add_search_options
from copilot.cli.trace import trace_with_progress
from copilot.errors import TactfulError
from copilot.model.llama import HOW_TO_ADD, has_llama_cpp
from copilot.paths import cache_dir
from copilot.project.searches import Report, fill
from copilot.system import hand_over
from copilot.text import Document

if TYPE_CHECKING:
    from copilot.learn.tracer import Source


def register(commands: Commands) -> None:
    parser = add_command(commands, "learn", "fine-tune the tactic model on your proofs", run)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "paths",
        nargs="*",
        type=Path,
        default=[],
        metavar="PATH",
        help="Lean files or folders (default: this folder)",
    )
    source.add_argument("--data", type=Path, metavar="FOLDER", help="what `tactful trace` wrote")
    source.add_argument("--undo", action="store_true", help="take the last learning back")
    parser.add_argument("--minutes", type=float, default=10, help="train no longer (default: 10)")
    add_search_options(parser, seconds=2)
    add_jobs_option(parser)
    parser.set_defaults(memory=None, ray=None)


def run(args: argparse.Namespace) -> int:
    if args.undo:
        return _undo(args.json)
    if not args.minutes > 0:
        raise TactfulError("--minutes must be more than 0")
    if importlib.util.find_spec("torch") is None:
        raise TactfulError(
            'Learning needs torch: run `pip install ".[train]"` in the Tactful checkout'
        )
    from copilot.learn.dataset import read_dataset, write_dataset

    if not args.data:
        paths = args.paths or [Path()]
        key = hashlib.sha256(bytes(paths[0].resolve())).hexdigest()[:12]
        sources = asyncio.run(_with_found_proofs(args, paths))
        folder = cache_dir() / "traces" / key
        write_dataset(trace_with_progress(sources, folder, args.jobs)[0], folder)
        # The search has loaded faiss. With torch in the same process, their two copies of OpenMP
        # crash on macOS.
        options = [f"--data={folder}", f"--minutes={args.minutes}", *["--json"] * args.json]
        hand_over(sys.executable, "-P", "-m", "copilot", "learn", *options)
    dataset = read_dataset(args.data)
    with progress() as bar:
        task = bar.add_task("Loading torch", total=1)
        from copilot.learn.personal import learn

        outcome = learn(
            dataset,
            args.minutes * 60,
            lambda stage, done: bar.update(task, description=stage, completed=done),
        )
    if args.json:
        print_json(asdict(outcome))
        return DONE
    out.print(f"Trained on {outcome.steps} steps. On {outcome.before.steps} held-out steps:")
    for label, score in (("before", outcome.before), ("after", outcome.after)):
        out.print(f"  {label:6}  loss {score.loss:.2f}, your own tactic first {score.exact:.0%}")
    if not outcome.kept:
        out.print("The new model is no better, so nothing was changed.")
    elif not has_llama_cpp():
        out.print(f"The new model is stored, and needs llama.cpp. {HOW_TO_ADD}")
    elif outcome.in_use:
        out.print("The new model is in use. `tactful learn --undo` takes it back.")
    else:
        out.print("The new model is stored. `tactful models use learned` switches to it.")
    return DONE


async def _with_found_proofs(args: argparse.Namespace, paths: list[Path]) -> list["Source"]:
    """The sorries that Tactful can close are filled in memory, so that they are learned from."""
    from copilot.learn.tracer import find_sources

    sources = {source.file: source for source in find_sources(paths)}

    def on_results(path: Path, document: Document, report: Report) -> None:
        # A proof that rests on an unproved lemma may be no proof at all.
        if edits := [e for f in report.findings if not f.result.unproved for e in f.edits]:
            sources[path] = replace(sources[path], filled=document.edited(edits))

    await search_files(
        args,
        partial(fill, seconds=args.time),
        list(sources),
        lambda _, text: "sorry" in text,
        on_results,
    )
    return list(sources.values())


def _undo(as_json: bool) -> int:
    from copilot.learn.learned import undo

    remains = undo()
    if as_json:
        print_json({"learned_model_remains": remains})
    else:
        out.print(
            "Went back to the earlier learned model." if remains else "Removed the learned model."
        )
    return DONE
