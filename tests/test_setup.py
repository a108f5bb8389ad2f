"""What `tactful setup` installs, and what Tactful does without it."""

import asyncio
import importlib.metadata
import json
import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from test_dependencies import write

from copilot.errors import TactfulError
from copilot.lean import install
from copilot.lean.toolchain import NoLeanError, Toolchain, installed_prefix, unfinished_mark
from copilot.model import llama, store
from copilot.system import program

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
WHEEL = "llama_cpp_python-0.3.99-py3-none-any.whl"


@pytest.fixture
def no_lean(tmp_path, monkeypatch):
    """And a conda channel that has none, as conda-forge has none for Windows."""
    for variable in ("PATH", "ELAN_HOME", "TACTFUL_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    write(tmp_path, {"channel/noarch/repodata.json": '{"packages": {}}'})
    monkeypatch.setattr(install, "CHANNEL", (tmp_path / "channel").as_uri())


def test_where_conda_forge_has_no_lean_the_user_is_sent_to_elan(no_lean, tmp_path):
    with pytest.raises(TactfulError, match=r"no Lean \S+ for this computer: .* with elan \(https"):
        asyncio.run(install.ensure_lean(tmp_path, print))


def test_a_lean_whose_install_was_interrupted_is_not_used(toolchain, no_lean, tmp_path):
    (installed_prefix() / "bin").mkdir(parents=True)
    program(installed_prefix() / "bin", "lean").symlink_to(toolchain.lean)
    assert Toolchain.find(tmp_path).version == toolchain.version
    unfinished_mark().touch()
    with pytest.raises(NoLeanError):
        Toolchain.find(tmp_path)


def test_the_default_install_needs_no_compiler():
    assert not [it for it in PROJECT["dependencies"] if it.startswith(llama.PACKAGE)]


def test_without_llama_cpp_tactful_proves_and_says_how_to_add_it(tactful, tmp_path, monkeypatch):
    monkeypatch.setenv("TACTFUL_DATA_DIR", str(tmp_path / "data"))
    files = {
        "sitecustomize.py": "import sys\nsys.modules['llama_cpp'] = None\n",
        "A.lean": "example (a : Nat) : a < a + 1 := sorry\n",
        "B.lean": "opaque p : Nat → Prop\nexample (xs : List Nat) : p xs.sum := sorry\n",
    }
    write(tmp_path, files)
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    done = tactful("prove", "A.lean", cwd=tmp_path, env=env)
    assert (done.returncode, "llama" in done.stderr) == (0, False)
    for command in ("setup", "doctor", "models add A.lean"):
        done = tactful(*command.split(), cwd=tmp_path, env=env)
        assert "tactful setup --model" in done.stdout + done.stderr
    # Someone who has chosen a model is not left to wonder.
    store.add(store.Entry("mine", "slots", store.find(store.BUILT_IN).path), use=True)
    done = tactful("prove", "B.lean", "--time", 3, cwd=tmp_path, env=env)
    assert (done.returncode, done.stderr.count("tactful setup --model")) == (1, 1)


def index_with(folder, code):
    """A package index whose llama-cpp-python is this code, or else a corrupt file."""
    (page := folder / llama.PACKAGE).mkdir(parents=True)
    (page / WHEEL).write_bytes(b"corrupt")
    information = "llama_cpp_python-0.3.99.dist-info"
    files = {
        "llama_cpp/__init__.py": code,
        f"{information}/METADATA": f"Metadata-Version: 2.1\nName: {llama.PACKAGE}\nVersion: 0.3.99",
        f"{information}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        f"{information}/RECORD": "",
    }
    if code:
        with zipfile.ZipFile(page / WHEEL, "w") as wheel:
            for name, text in files.items():
                wheel.writestr(name, text)
    return folder.as_uri()


def test_a_wheel_that_is_corrupt_or_does_not_load_gives_way_to_the_next(tmp_path, monkeypatch):
    # An environment of its own, which borrows this one's pip.
    venv.create(tmp_path / "venv")
    scripts = sysconfig.get_path("scripts", "venv", {"base": str(tmp_path / "venv")})
    python = program(Path(scripts), "python")
    (tmp_path / "borrowed").mkdir()
    (tmp_path / "borrowed/pip").symlink_to(
        importlib.metadata.distribution("pip").locate_file("pip")
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "borrowed"))
    monkeypatch.setattr(sys, "executable", str(python))

    bad = [index_with(tmp_path / "metal", ""), index_with(tmp_path / "avx", "raise OSError('CPU')")]
    monkeypatch.setenv("TACTFUL_LLAMA_INDEX", " ".join(bad))
    with pytest.raises(TactfulError, match=r"could not be added.*OSError: CPU"):
        llama.add_llama_cpp("prebuilt", print)
    assert not list((tmp_path / "venv").rglob("llama_cpp*"))

    good = index_with(tmp_path / "cpu", "llama_backend_init = int")
    monkeypatch.setenv("TACTFUL_LLAMA_INDEX", f"{bad[0]} {good}")
    assert llama.add_llama_cpp("any", print)
    assert subprocess.run([python, "-c", "import llama_cpp"]).returncode == 0
    assert not llama.add_llama_cpp("any", print)


def test_apple_silicon_tries_metal_and_then_the_cpu(monkeypatch):
    monkeypatch.delenv("TACTFUL_LLAMA_INDEX", raising=False)
    for machine, flavours in [("arm64", ["metal", "cpu"]), ("x86_64", ["cpu"])]:
        assert [it.split("/")[-1] for it in llama.wheel_indexes("darwin", machine)] == flavours


@pytest.mark.skipif(not llama.has_llama_cpp(), reason=llama.HOW_TO_ADD)
def test_a_llama_cpp_that_works_is_left_alone(tactful):
    done = tactful("setup", "--model", "prebuilt", "--json", env={"TACTFUL_LLAMA_INDEX": " "})
    assert json.loads(done.stdout) == {"model": True, "installed": False}
