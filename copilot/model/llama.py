"""Adds llama.cpp to Tactful's own environment.

It does not come with Tactful: PyPI has only its source, which takes a compiler and some minutes.
"""

import importlib.metadata
import importlib.util
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from copilot.errors import TactfulError
from copilot.system import usable_cores

PACKAGE = "llama-cpp-python"
HOW_TO_ADD = "Run `tactful setup --model`."
KINDS = ("any", "prebuilt", "compiled")
_MAINTAINERS_WHEELS = "https://abetlen.github.io/llama-cpp-python/whl"
_NO_COMPILER = re.compile(r"CMAKE_(C|CXX)_COMPILER|could not find (the )?compiler|'nmake'", re.I)
_COMPILER = {
    "darwin": "run `xcode-select --install`",
    "win32": "install Visual Studio Build Tools, with “Desktop development with C++”",
}.get(sys.platform, "install one (on Debian and Ubuntu, the package build-essential)")


class _Failure(Exception):
    """Holds all that the program printed."""


def has_llama_cpp() -> bool:
    return importlib.util.find_spec("llama_cpp") is not None


def wheel_indexes(system: str, machine: str) -> list[str]:
    """Some of the wheels for Metal have been corrupt, so those for the CPU come after them."""
    if own := os.environ.get("TACTFUL_LLAMA_INDEX"):
        return own.split()
    flavours = ["metal", "cpu"] if (system, machine) == ("darwin", "arm64") else ["cpu"]
    return [f"{_MAINTAINERS_WHEELS}/{flavour}" for flavour in flavours]


def _requirement() -> str:
    requirements = importlib.metadata.requires("tactful") or []
    return next(it.partition(";")[0] for it in requirements if it.startswith(PACKAGE))


def _python(*arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-P", *arguments],
        env={"CMAKE_BUILD_PARALLEL_LEVEL": str(usable_cores()), **os.environ},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        printed = done.stdout.decode(errors="replace").strip()
        raise _Failure(printed or f"it ended with status {done.returncode}")


def _pip(*arguments: str) -> None:
    _python("-m", "pip", "--disable-pip-version-check", "--no-input", *arguments)


def _load() -> None:
    """A wheel may install and still not load, when it was built for another system or processor."""
    _python("-c", "import llama_cpp; llama_cpp.llama_backend_init()")


def _is_usable() -> bool:
    try:
        _load()
        _pip("install", "--no-index", _requirement())
    except _Failure:
        return False
    return True


def _install(*options: str) -> None:
    """What is installed stays until there is a wheel to put in its place."""
    with tempfile.TemporaryDirectory() as folder:
        _pip("wheel", "--no-deps", "--wheel-dir", folder, *options, _requirement())
        (wheel,) = Path(folder).glob("*.whl")
        _pip("install", "--force-reinstall", "--no-deps", str(wheel))
    try:
        _pip("install", _requirement())
        _load()
    except _Failure:
        _pip("uninstall", "--yes", PACKAGE)
        raise


def _prebuilt(index: str) -> list[str]:
    # As a page of links, the index can supply no package but this one.
    links = ["--no-index", "--find-links", f"{index.rstrip('/')}/{PACKAGE}/"]
    return [*links, "--only-binary", PACKAGE, "--retries=1", "--timeout=15"]


def _compiled() -> list[str]:
    settings = {
        "LLAVA_BUILD": "OFF",
        "CMAKE_PROJECT_llama.cpp_INCLUDE": Path(__file__).with_suffix(".cmake").as_posix(),
    }
    defines = [f"--config-settings=cmake.define.{name}={it}" for name, it in settings.items()]
    # Pip's cache does not know with which options a wheel was compiled.
    return ["--no-binary", PACKAGE, *defines, *["--no-cache-dir"] * ("CMAKE_ARGS" in os.environ)]


def _cause(printed: str) -> str:
    if "No module named pip" in printed:
        return f"this Python has no pip, so add {PACKAGE} with the tool that installed Tactful"
    if _NO_COMPILER.search(printed):
        return f"no C++ compiler was found: {_COMPILER}, and try again"
    lines = printed.splitlines()
    return next(
        (it for it in lines if re.search(r"error:|^CMake Error", it, re.I)), lines[-1]
    ).strip()


def add_llama_cpp(kind: str, report: Callable[[str], None]) -> bool:
    """Says whether anything was installed. `compiled` replaces a llama.cpp that is there."""
    if kind != "compiled" and _is_usable():
        return False
    indexes = [] if kind == "compiled" else wheel_indexes(sys.platform, platform.machine())
    ways = [("Fetching llama.cpp", _prebuilt(index)) for index in indexes]
    if kind != "prebuilt":
        ways.append(("Compiling llama.cpp, which takes a few minutes", _compiled()))
    cause = "TACTFUL_LLAMA_INDEX names no index"
    for work, options in ways:
        report(work)
        try:
            _install(*options)
        except _Failure as failure:
            cause = _cause(str(failure))
        else:
            return True
    raise TactfulError(f"llama.cpp could not be added, so the language model is off: {cause}")
