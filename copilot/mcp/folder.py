"""The folder that the server was started in. No path of a caller's leads out of it."""

from pathlib import Path

from copilot.errors import TactfulError
from copilot.files import lean_files


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def _inside(self, given: str | Path) -> Path:
        try:
            path = (self.root / given).resolve()
        except (ValueError, RuntimeError) as error:  # A null byte, or links that form a loop.
            raise TactfulError(f"{given!r} is not a path: {error}") from error
        if not path.is_relative_to(self.root):
            raise TactfulError(f"{given} leads out of {self.root}, where this server was started")
        return path

    def file(self, given: str) -> Path:
        """With its links resolved."""
        path = self._inside(given)
        if not path.exists():
            raise TactfulError(f"{given} does not exist in {self.root}")
        if path.suffix != ".lean" or not path.is_file():
            raise TactfulError(f"{given} is not a Lean file")
        return path

    def file_or_folder(self, given: str) -> Path:
        if not (path := self._inside(given)).is_dir():
            return self.file(given)
        if not (files := lean_files([path])):
            raise TactfulError(f"{path} has no Lean files")
        for one in files:
            self.file(str(one.relative_to(self.root)))
        return path
