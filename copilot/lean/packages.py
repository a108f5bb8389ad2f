"""Reads which packages a Lake project uses, and where they lie."""

import contextlib
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from copilot.errors import TactfulError

MANIFEST = "lake-manifest.json"
OVERRIDES = ".lake/package-overrides.json"
DOWNLOADS = ".lake/packages"


@dataclass(frozen=True)
class Package:
    name: str
    """As Lake writes it, such as `«doc-gen4»`."""
    folder: Path
    config_file: str = "lakefile"
    scope: str = ""
    checkout: Path | None = None
    """The repository that holds `folder`, if Lake manages the package with git."""
    revision: str = ""

    @property
    def lean_lakefile(self) -> Path | None:
        """None if the package is configured in TOML."""
        file = self.folder / self.config_file
        file = file if file.suffix else file.with_suffix(".lean")
        return file if file.suffix == ".lean" and file.is_file() else None

    def difference(self) -> str | None:
        """Why the user's next `lake build` would replace the package, if it would."""
        if self.checkout is None:
            return None
        if not (self.checkout / ".git").exists():
            return f"{self.name} in {self.checkout} is not a git repository"
        # Left to itself, git would go on to the repository of the project around the package.
        command = ["git", f"--git-dir={self.checkout / '.git'}", "rev-parse", "--verify", "HEAD"]
        with contextlib.suppress(OSError):
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
            if (head := done.stdout.decode().strip()) != self.revision:
                where = f"is at {head[:8] or 'no commit'}, but the manifest has {self.revision[:8]}"
                return f"{self.name} in {self.checkout} {where}"
        return None


def read_packages(root: Path) -> list[Package]:
    """The packages of the manifest, which lists those of every depth, with their overrides."""
    packages, downloads = {}, None
    for file in [MANIFEST, OVERRIDES] if (root / OVERRIDES).exists() else [MANIFEST]:
        try:
            listing = json.loads((root / file).read_bytes())
            downloads = downloads or root / (listing.get("packagesDir") or DOWNLOADS)
            for entry in listing.get("packages") or []:
                name = entry["name"]
                checkout = downloads / re.sub("[«»]", "", name) if entry["type"] == "git" else None
                packages[name] = Package(
                    name,
                    checkout / (entry.get("subDir") or "") if checkout else root / entry["dir"],
                    entry.get("configFile") or "lakefile",
                    entry.get("scope") or "",
                    checkout,
                    entry.get("rev") or "",
                )
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            fix = "run `lake build`" if file == MANIFEST else f"correct or remove {file}"
            raise TactfulError(f"{fix} in {root}: it has no readable {file}") from error
    return list(packages.values())


def has_downloaded(root: Path, folder: Path) -> bool:
    places: list[Path | None] = [root / DOWNLOADS]
    with contextlib.suppress(TactfulError):
        places += [package.checkout for package in read_packages(root)]
    return any(place and folder.is_relative_to(place.resolve()) for place in places)


def lakefile(folder: Path) -> Path | None:
    files = (folder / name for name in ("lakefile.lean", "lakefile.toml"))
    return next((file for file in files if file.is_file()), None)


def project_root(folder: Path) -> Path | None:
    """A downloaded package is built by, and seen through, the project that requires it."""
    root = None
    for above in filter(lakefile, [folder, *folder.parents]):
        if root is None or has_downloaded(above, root):
            root = above
    return root
