"""A place for questions that name no file: an empty one that imports the project's libraries."""

from dataclasses import replace
from pathlib import Path

from copilot.engine.core import Engine
from copilot.errors import TactfulError
from copilot.files import read_document
from copilot.lean.toolchain import Project
from copilot.premises import Premise


def header_for(project: Project) -> str:
    """Imports of whole libraries, so that a question may use their notation and definitions."""
    roots = [olean.stem for folder in project.olean_roots[:-1] for olean in folder.glob("*.olean")]
    own = [name for name in roots if project.root and (project.root / name).is_dir()]
    libraries = dict.fromkeys(["Std", *({"Batteries", "Mathlib"} & set(roots)), *own])
    return "".join(f"import {name}\n" for name in libraries)


async def setting(engine: Engine, file: Path | None, folder: Path) -> tuple[Path, str]:
    """The path and the text at whose end a question is asked."""
    if file:
        return file.resolve(), read_document(file).text + "\n"
    path = folder.resolve() / "TactfulSearch.lean"
    try:
        header = header_for(await engine.workspace.project(path))
        await engine.workspace.outline(path, header)
    except TactfulError:
        return path, ""  # The libraries are half built or clash. Any other error will come again.
    return path, header


async def find_lemmas(
    engine: Engine, query: str, file: Path | None, folder: Path, limit: int
) -> list[Premise]:
    if not query.strip():
        raise TactfulError("the query is empty: give some words, a name or a pattern")
    path, text = await setting(engine, file, folder)
    found = await engine.premises(path, text, len(text), query, limit)
    if file:
        return found
    return [replace(one, imported=one.module.partition(".")[0] == "Init") for one in found]
