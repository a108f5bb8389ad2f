"""Has Lake build a project, as only `--build` asks, and tells which files can be worked on."""

from collections.abc import Iterable
from pathlib import Path

from copilot.errors import TactfulError
from copilot.lean.site import SORRY_WARNING
from copilot.lean.toolchain import project_of
from copilot.project.built import TARGETS_AT_ONCE, lake_jobs, plain
from copilot.project.fingerprint import content

_FAILED = "Building"


class Build:
    """Lake builds all that it can of the files and their imports. It changes no package."""

    def __init__(self, folder: Path, paths: Iterable[Path]) -> None:
        project = self._project = project_of(folder)
        if project.root is None:
            raise TactfulError(f"--build needs a Lake project, and {folder} is in none")
        self._modules = {path: project.module_name(path) or "" for path in paths}
        # A file that is in no library is not built, but its imports must be.
        imports = (
            plain(it) for path in self._modules for it in content(path)[1] if self._is_own(it)
        )
        modules = [*filter(None, dict.fromkeys([*self._modules.values(), *imports]))]
        command = [part for part in project.lake if part != "--no-build"]
        self._jobs: dict[str, tuple[str, str]] = {}
        for start in range(0, len(modules), TARGETS_AT_ONCE):
            self._jobs |= lake_jobs(project, command, modules[start : start + TARGETS_AT_ONCE])
        project.notice_builds()

    def _is_own(self, module: str) -> bool:
        source = self._project.source_of(module)
        return bool(source and not source.is_relative_to(self._project.toolchain.prefix.resolve()))

    def _has_failed(self, module: str) -> bool:
        return self._jobs.get(module, ("", ""))[0] == _FAILED

    def obstacle(self, path: Path) -> str | None:
        """A module that the file imports, however indirectly, and that does not build."""
        modules = list(content(path)[1])
        seen = set(modules)
        for module in modules:
            if self._has_failed(plain(module)):
                return plain(module)
            if self._is_own(module):
                more = [it for it in content(self._project.source_of(module))[1] if it not in seen]
                modules += more
                seen.update(more)
        return None

    def log(self, path: Path) -> str:
        return self._jobs.get(self._modules[path], ("", ""))[1]

    def complaint(self, path: Path) -> str | None:
        """Lake's first error, if the file does not build."""
        if not self._has_failed(self._modules[path]):
            return None
        errors = (line for line in self.log(path).split("\n") if line.startswith("error: "))
        return next(errors, "error: Lake does not build it").removeprefix("error: ")

    def is_clean(self, path: Path, *, of_sorries: bool) -> bool:
        """Whether Lake has built it, and said nothing that there is something to do about."""
        verb, log = self._jobs.get(self._modules[path], ("", ""))
        has_work = "has been deprecated" in log or (of_sorries and SORRY_WARNING in log)
        return verb in ("Built", "Replayed") and not has_work
