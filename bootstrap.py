"""From a bare checkout to a running Tactful: `python3 bootstrap.py demo` or `... test`.

It makes `.venv`, installs what is missing, Lean too if there is none, and then proves the example
file or runs the tests. Further arguments go to `tactful prove` or to pytest.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
JOBS = {
    "demo": (".", ["copilot", "prove", "examples/Demo.lean"]),
    "test": (".[dev]", ["pytest"]),
}
# These are enough to fetch Lean, which can then go on beside the rest of the install.
FOR_LEAN = ["filelock", "platformdirs", "psutil", "py-rattler"]


def run(*arguments: str) -> int:
    return subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT)


def install(requirement: str) -> None:
    print("Installing into .venv, and Lean (750 MB) if there is none.", flush=True)
    if not (PROGRAMS / ("pip.exe" if os.name == "nt" else "pip")).exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check"]
    if status := run(*pip, *FOR_LEAN):
        sys.exit(status)
    # Should this fail, `tactful setup` tries again and says why.
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([PYTHON, "-m", "copilot.lean.install"], cwd=ROOT, **silent) as lean:
        if status := run(*pip, "--editable", requirement):
            lean.kill()
            sys.exit(status)


def has_model() -> bool:
    return subprocess.run([PYTHON, "-c", "import llama_cpp"], capture_output=True).returncode == 0


def main(job: str = "", *arguments: str) -> int:
    if job not in JOBS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Tactful needs Python 3.11 or newer.")
    requirement, command = JOBS[job]
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    installed = ENVIRONMENT / f"installed-{job}-{digest}"
    if not installed.exists():
        install(requirement)
        installed.touch()
    if job == "test" and not has_model():
        print("Compiling llama.cpp for the tests of the model, which takes minutes.", flush=True)
        if run("copilot", "setup", "--model", "compiled"):
            print("The tests that need llama.cpp will be skipped.", flush=True)
    print(f"The command `tactful` is in {PROGRAMS}.", flush=True)
    return run("copilot", "setup") or run(*command, *arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
