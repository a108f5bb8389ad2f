"""Whether Lean would load a file's imports as their texts now are."""

from collections.abc import Sequence
from dataclasses import dataclass

from copilot.lean.toolchain import Project
from copilot.project.built import Builds, plain
from copilot.project.declarations import File
from copilot.project.fingerprint import Imports


@dataclass(frozen=True)
class Footing:
    """How things stand with the imports of a file."""

    digest: str
    obstacle: str | None
    """Why Lean would not load what their saved texts say."""
    unsaved: str | None = None
    """Which of them has changes that Lean cannot see."""


def footing_of(
    project: Project, builds: Builds, imports: Imports, file: File, direct: Sequence[str]
) -> Footing:
    modules, lead = imports.reached(direct), f"{file.path.name} imports"
    # An `.olean` stays when its file is deleted or renamed.
    orphans = ((name, project.olean_of(name)) for name, one in modules.items() if not one.source)
    builds_at = {project.root, project.view and project.view.mirrors}
    gone = (
        f"{lead} {name}, whose file is gone"
        for name, olean in orphans
        if olean and builds_at.intersection(olean.parents)
    )
    lacking = (
        f"{lead} {name}, which is not built or out of date: run `lake build`"
        for name in modules
        if builds.lacks(plain(name))
    )
    unsaved = (
        f"{lead} {name}, which has changes that are not saved: "
        f"save {one.source.name} and run `lake build`"
        for name, one in modules.items()
        if one.source and one.edited
    )
    obstacle = next(gone, None) or next(lacking, None)
    return Footing(imports.on_disk(direct), obstacle, next(unsaved, None))
