"""Makes elan's choice of toolchain without running elan, which downloads what it lacks."""

import os
import re
import tomllib
from pathlib import Path

from copilot.errors import TactfulError
from copilot.system import program

_CHANNELS = {"stable": r"v[\d.]+", "beta": r"v.+", "nightly": r"nightly-.+"}


def home() -> Path:
    return Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")


def is_proxy(lean: Path) -> bool:
    """Elan's `lean` is a link to elan, or a copy of it that has no Lean library beside it."""
    real = lean.resolve()
    beside_elan = program(real.parent, "elan").exists()
    return "elan" in real.stem or (beside_elan and not (real.parents[1] / "lib/lean/Init").is_dir())


def _chosen(folder: Path) -> str:
    if name := os.environ.get("ELAN_TOOLCHAIN"):
        return name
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
            return str(overrides[above])
        choice = above / "lean-toolchain"
        if choice.is_file() and (text := choice.read_text("utf-8", "replace").strip()):
            name = text.splitlines()[0].strip()
            return str(above / name) if program(above / name / "bin", "lean").exists() else name
        if above.parent == (home() / "toolchains").resolve():
            return str(above)
    if "default_toolchain" not in settings:
        raise TactfulError("elan has no default toolchain: run `elan default stable`")
    return str(settings["default_toolchain"])


def _age(toolchain: Path) -> list[int]:
    """Sorts versions by number, and a release after its candidates."""
    version, _, candidate = toolchain.name.rpartition("---")[2].partition("-rc")
    numbers = [int(number) for number in re.findall(r"\d+", version)]
    return [*numbers, not candidate, *map(int, re.findall(r"\d+", candidate))]


def lean_for(folder: Path) -> Path:
    """The `lean` that elan would run there. A channel stands for its newest installed release."""
    name, toolchains = _chosen(folder.resolve()), home() / "toolchains"
    origin, _, release = name.rpartition(":")
    origin = (origin or "leanprover/lean4").replace("/", "--")
    origins = [origin, f"{origin}-nightly"] if release.startswith("nightly") else [origin]
    folders = [toolchains / f"{it}---{v}{release}" for it in origins for v in ("", "v")]
    if release in _CHANNELS:
        pattern = f"(?:{'|'.join(map(re.escape, origins))})---{_CHANNELS[release]}"
        releases = [it for it in toolchains.glob("*") if re.fullmatch(pattern, it.name)]
        folders += sorted(releases, key=_age, reverse=True)
    # The first is a linked toolchain, or the name itself where that is an absolute path.
    for prefix in [toolchains / name, *folders]:
        if (lean := program(prefix / "bin", "lean")).is_file():
            return lean
    raise TactfulError(
        f"the toolchain {name} is not installed: run `elan toolchain install {name}`"
    )
