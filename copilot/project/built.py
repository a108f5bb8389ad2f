"""Which files are built from their present text and imports, and what their `.olean` files hold."""

import contextlib
import functools
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from copilot.lean.build import BuildError, build_library
from copilot.lean.site import SORRY_WARNING
from copilot.lean.terms import Terms
from copilot.lean.toolchain import Project
from copilot.premises.readers import OleanReader, UnreadableError
from copilot.project.fingerprint import content
from copilot.text import Document

# Windows allows a command line of only 32,767 characters.
TARGETS_AT_ONCE = 300 if sys.platform == "win32" else 5000
_JOB = re.compile(r"^\S+ \[\d+/\d+\] (\w+) (\S+).*", re.M)
# Lake's artifact cache keeps no log, so a module from there may have had any warning.
_LOST = "(lost)"
_FROM_CACHE = dict.fromkeys(("Fetched", "Reused", "Unpacked"), _LOST)


@dataclass(frozen=True)
class Built:
    terms: Terms
    is_clean: bool
    """It has no `sorry`, not even in an example, which leaves only a warning behind."""
    may_lean: bool
    """It has examples, and an import with a `sorry` that they may use."""


def plain(module: str) -> str:
    return re.sub("[«»]", "", module)


def _ask_lake(project: Project, modules: list[str]) -> dict[str, str | None]:
    """For each module that Lake looked at, the log of its build, or None if that is out of date.

    Only Lake knows all that a build depends on. It compares hashes, so dates do not mislead it.
    """
    jobs = lake_jobs(project, project.lake, modules).items()
    return {
        name: log if verb == "Replayed" else _FROM_CACHE.get(verb) for name, (verb, log) in jobs
    }


def lake_jobs(project: Project, lake: list[str], modules: list[str]) -> dict[str, tuple[str, str]]:
    """For each module that `lake build` looked at, Lake's word for what it did, and the log."""
    while modules:
        done = subprocess.run(
            [*lake, "build", "--verbose", "--no-ansi"]
            + ["+«" + module.replace(".", "».«") + "»" for module in modules],
            cwd=project.root,
            env=project.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        # An `.olean` stays when its module is taken out of a library.
        unknown = re.search(r"^error: unknown module .(.*).$", plain(done.stderr), re.M)
        if not unknown or unknown[1] not in modules:
            parts = _JOB.split(done.stdout)[1:]
            jobs = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
            return {plain(name): (verb, log) for verb, name, log in jobs}
        modules = [module for module in modules if module != unknown[1]]
    return {}


class Builds:
    def __init__(
        self, project: Project, paths: Iterable[Path], imports: Iterable[str] = ()
    ) -> None:
        """Lake is asked about the files, and about `imports` for the sake of `lacks`."""
        self._project = project
        self._modules: dict[Path, str] = {}
        for path in paths if project.root else ():
            module = project.module_name(path)
            source = module and project.olean_of(module) and project.source_of(module)
            if module and source and source.resolve() == path.resolve():
                self._modules[path] = module
        others = (plain(one) for one in imports if project.root and project.olean_of(one))
        modules = list(dict.fromkeys([*self._modules.values(), *others]))
        self._logs = dict[str, str | None]()
        self._missing = functools.cache(
            lambda module: bool(project.source_of(module) and not project.olean_of(module))
        )
        for start in range(0, len(modules), TARGETS_AT_ONCE):
            self._logs |= _ask_lake(project, modules[start : start + TARGETS_AT_ONCE])

    def lacks(self, module: str) -> bool:
        """Whether to import it is sure to fail until `lake build` has run."""
        return self._logs[module] is None if module in self._logs else self._missing(module)

    def read(self, documents: Mapping[Path, Document]) -> dict[Path, Built]:
        """Of those saved files that are up to date. The others are for a worker to check."""
        logs = {path: self._logs.get(self._modules.get(path, "")) for path in documents}
        current, found = {path: log for path, log in logs.items() if log is not None}, {}
        if not current:
            return {}
        try:
            indexer = build_library(self._project.toolchain, "TactfulIndex").shared
        except (BuildError, OSError):
            return {}
        with contextlib.closing(OleanReader(self._project, indexer)) as reader:
            for path, log in current.items():
                with contextlib.suppress(UnreadableError, OSError):
                    terms = Terms.of(reader.terms(self._modules[path]), documents[path])
                    text = documents[path].text
                    examples = "example" in text
                    silenced = examples and (
                        log == _LOST or "warn.sorry" in text or "#guard_msgs" in text
                    )
                    is_clean = not (terms.holes or SORRY_WARNING in log or silenced)
                    found[path] = Built(terms, is_clean, examples and self._imports_sorry(path))
        return found

    def _imports_sorry(self, path: Path) -> bool:
        """For downloaded packages it is enough that any of their modules has one."""
        logs = self._logs.items()
        warned = {module for module, log in logs if log == _LOST or SORRY_WARNING in (log or "")}
        modules = list(content(path)[1]) if warned else []
        for module in modules:
            source = self._project.source_of(module)
            if source and ".lake" not in source.parts and plain(module) not in warned:
                modules += [one for one in content(source)[1] if one not in modules]
        roots = {plain(module).partition(".")[0] for module in modules}
        own = {module.partition(".")[0] for module in self._modules.values()}
        foreign = any(module.partition(".")[0] in roots - own for module in warned)
        return foreign or not warned.isdisjoint(map(plain, modules))
