"""Makes elan's choice of toolchain without running elan, which downloads what it lacks."""

import os
import re
import tomllib
from pathlib import Path

from copilot.errors import TactfulError
from copilot.system import program

_CHANNELS = {"stable": r"v[\d.]+", "beta": r"v.+-.+", "nightly": r"nightly-.+"}


def home() -> Path:
    return Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan").absolute()


def is_proxy(lean: Path) -> bool:
    """Elan's `lean` is a link to elan, or a copy of it that has no Lean library beside it."""
    real = lean.resolve()
    beside_elan = program(real.parent, "elan").exists()
    return "elan" in real.stem or (beside_elan and not (real.parents[1] / "lib/lean/Init").is_dir())


def _in_file(file: Path) -> str:
    name = file.read_text("utf-8-sig", "replace").strip().partition("\n")[0].strip()
    if not name:
        raise TactfulError(f"{file} is empty: name a toolchain in it, or delete it")
    # Not normalised, since Lake names its cache after the text that elan makes of it.
    path = os.path.join(file.parent, name)  # noqa: PTH118
    is_path = name.startswith(".") or program(Path(path) / "bin", "lean").exists()
    return path if is_path else name


def _chosen(folder: Path) -> tuple[str, str]:
    """A toolchain's name or folder, and what chose it."""
    if name := os.environ.get("ELAN_TOOLCHAIN"):
        return name, "ELAN_TOOLCHAIN"
    file = home() / "settings.toml"
    try:
        settings = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
    except ValueError as error:
        raise TactfulError(f"{file} is damaged: {error}") from error
    overrides = {
        Path(place.removeprefix("\\\\?\\")): name  # Windows marks a canonical path so.
        for place, name in settings.get("overrides", {}).items()
    }
    for above in [folder, *folder.parents]:
        if above in overrides:
            return str(overrides[above]), f"elan's override for {above}"
        if (choice := above / "lean-toolchain").is_file():
            return _in_file(choice), str(choice)
        if above.parent == (home() / "toolchains").resolve():
            return _name_of(above), "this folder"
    if "default_toolchain" not in settings:
        raise TactfulError("elan has no default toolchain: run `elan default stable`")
    return str(settings["default_toolchain"]), "elan's default"


def _name_of(toolchain: Path) -> str:
    return toolchain.name.replace("---", ":").replace("--", "/")


def _age(toolchain: Path) -> list[int]:
    """Sorts versions by number, and a release after its candidates."""
    version, _, candidate = toolchain.name.rpartition("---")[2].partition("-rc")
    numbers = [int(number) for number in re.findall(r"\d+", version)]
    return [*numbers, not candidate, *map(int, re.findall(r"\d+", candidate))]


def _installed_as(name: str) -> list[Path]:
    """Where a toolchain may be. A channel stands for its newest installed release."""
    toolchains = home() / "toolchains"
    origin, _, release = name.rpartition(":")
    origin = (origin or "leanprover/lean4").replace("/", "--")
    origins = [origin, f"{origin}-nightly"] if release.startswith("nightly") else [origin]
    folders = [toolchains / f"{it}---{v}{release}" for it in origins for v in ("", "v")]
    if release in _CHANNELS:
        pattern = f"(?:{'|'.join(map(re.escape, origins))})---{_CHANNELS[release]}"
        releases = [it for it in toolchains.glob("*") if re.fullmatch(pattern, it.name)]
        folders += sorted(releases, key=_age, reverse=True)
    return [toolchains / release, *folders]  # The first is a linked toolchain.


def lean_for(folder: Path) -> tuple[Path, str]:
    """The `lean` that elan would run there, and the `ELAN_TOOLCHAIN` that it would give it."""
    name, chooser = _chosen(folder.resolve())
    if Path(name).is_absolute():
        if (lean := program(Path(name) / "bin", "lean")).is_file():
            return lean, name
        raise TactfulError(f"{chooser} names the toolchain in {name}, but there is no {lean}")
    for prefix in _installed_as(name):
        if (lean := program(prefix / "bin", "lean")).is_file():
            return lean, _name_of(prefix)
        if prefix.is_symlink():
            lost = f"the toolchain {name} is linked to {prefix.readlink()}, which has no Lean"
            raise TactfulError(f"{lost}: link it again with `elan toolchain link`")
    if name.endswith(":lean-toolchain"):
        fix = "Tactful does not ask the network which that is: name the release itself"
        raise TactfulError(f"{chooser} follows the toolchain of a repository, and {fix}")
    lack = f"the toolchain {name}, which {chooser} names, is not installed"
    raise TactfulError(f"{lack}: run `elan toolchain install {name}`")
