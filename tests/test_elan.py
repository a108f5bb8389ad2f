"""Tactful chooses the toolchain that elan chooses, and never runs elan, which would download."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from test_dependencies import complaints, snapshot, write

from copilot.errors import TactfulError
from copilot.lean import elan
from copilot.lean.toolchain import Project, Toolchain
from copilot.system import program

RELEASE, ABSENT = "leanprover/lean4:v4.9.0", "leanprover/lean4:v4.1.0"
PROJECT = {
    "lakefile.toml": 'name = "p"\nenableArtifactCache = true\n[[lean_lib]]\nname = "P"\n',
    "P.lean": "def p := 1\n",
}
INSTALLED = [
    "mine",
    "leanprover--lean4---v4.9.0",
    "leanprover--lean4---v4.10.0-rc2",
    "leanprover--lean4---v4.10.0",
    "leanprover--lean4---v4.11.0-rc1",
    "leanprover--lean4-nightly---nightly-2026-01-02",
    "leanprover--lean4-nightly---nightly-2026-03-01",
]


@pytest.fixture
def elan_home(tmp_path, toolchain, monkeypatch):
    """An elan whose programs only record that they were run."""
    home = tmp_path / "elan"
    for name in ("elan", "lean", "lake"):
        write(home, {(file := program(home / "bin", name)): f"#!/bin/sh\ntouch '{home}/ran'\n"})
        file.chmod(0o755)
    (home / "toolchains").mkdir()
    for name in INSTALLED:
        (home / "toolchains" / name).symlink_to(toolchain.prefix)
    monkeypatch.setenv("ELAN_HOME", str(home))
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / "bin"), os.environ["PATH"]]))
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    yield home
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("name", "index"),
    [
        ("mine", 0),
        ("\ufeffleanprover/lean4:mine", 0),
        ("elan/toolchains/mine", 0),
        ("leanprover/lean4:v4.9.0", 1),
        ("4.9.0", 1),
        ("stable", 3),
        ("leanprover/lean4:beta", 4),
        ("leanprover/lean4:nightly-2026-01-02", 5),
        ("nightly", 6),
    ],
)
def test_a_toolchain_is_found_by_each_of_its_names(elan_home, tmp_path, name, index):
    write(tmp_path, {"lean-toolchain": f"{name}\r\n"})
    assert elan.lean_for(tmp_path / "inner")[0].parts[-3] == INSTALLED[index]


def test_the_choices_rank_as_in_elan(elan_home, tmp_path, monkeypatch):
    with pytest.raises(TactfulError, match="elan default stable"):
        Toolchain.find(tmp_path)
    default = 'default_toolchain = "mine"\n'
    for files, index in [
        ({"elan/settings.toml": default}, 0),
        ({"lean-toolchain": "v4.9.0"}, 1),
        ({"elan/settings.toml": f"{default}[overrides]\n'{tmp_path}' = 'stable'"}, 3),
    ]:
        write(tmp_path, files)
        assert elan.lean_for(tmp_path)[0].parts[-3] == INSTALLED[index]
    monkeypatch.setenv("ELAN_TOOLCHAIN", "nightly")
    assert elan.lean_for(tmp_path)[0].parts[-3] == INSTALLED[6]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n", "is empty"),
        ("../built/stage1", "there is no"),
        ("leanprover-community/mathlib4:lean-toolchain", "name the release"),
        ("moved", "elan toolchain link"),
    ],
)
def test_a_choice_that_leads_nowhere_says_why(elan_home, tmp_path, text, words):
    (elan_home / "toolchains" / "moved").symlink_to(tmp_path / "nowhere")
    write(tmp_path, {"lean-toolchain": text})
    with pytest.raises(TactfulError, match=words):
        Toolchain.find(tmp_path)


def test_elan_is_never_run(elan_home, tactful, tmp_path):
    write(tmp_path, {**PROJECT, "lake-manifest.json": "{}", "lean-toolchain": f"{ABSENT}\n"})
    for command in ("doctor", "setup", "prove P.lean", "search comm"):
        done = tactful(*command.split(), cwd=tmp_path)
        assert done.returncode == 2
        assert f"elan toolchain install {ABSENT}" in done.stdout + done.stderr
    write(tmp_path, {"lean-toolchain": "stable\n"})
    assert complaints(Project.find(tmp_path), tmp_path / "Use.lean", "") == []


@pytest.fixture
def real_elan(tmp_path, toolchain, monkeypatch):
    """Runs elan or one of its proxies. It asks no network for a toolchain that is there."""
    if not (found := shutil.which("elan")):
        pytest.skip("elan is not installed; `.ci/run` fetches it")
    home = tmp_path / "elan"
    (home / "bin").mkdir(parents=True)
    for name in ("elan", "lean", "lake"):
        shutil.copy(found, program(home / "bin", name))
    monkeypatch.setenv("ELAN_HOME", str(home))
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / "bin"), os.environ["PATH"]]))
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    monkeypatch.delenv("LAKE_CACHE_DIR", raising=False)

    def run(name, *args, cwd=tmp_path):
        command = [program(home / "bin", name), *args]
        return subprocess.check_output(command, cwd=cwd, encoding="utf-8").strip()

    # Each has a folder of its own, since Lake puts its artifact cache there.
    linked = [tmp_path / "builds" / name for name in ("one", "two", "three")]
    for folder in [*linked, home / "toolchains" / "leanprover--lean4---v4.9.0"]:
        folder.mkdir(parents=True)
        for part in ("bin", "lib"):
            (folder / part).symlink_to(toolchain.prefix / part, target_is_directory=True)
    for folder in linked:
        run("elan", "toolchain", "link", folder.name, folder)
    run("elan", "default", "one")
    return run


def test_the_choice_is_that_of_a_real_elan(real_elan, tmp_path, monkeypatch):
    outer, inner = tmp_path / "outer", tmp_path / "outer" / "a b" / "inner"
    inner.mkdir(parents=True)
    steps = [
        ("one", lambda: None),
        ("two", lambda: write(outer, {"lean-toolchain": "two\r\n"})),
        ("three", lambda: real_elan("elan", "override", "set", "three", cwd=outer)),
        (RELEASE, lambda: write(inner.parent, {"lean-toolchain": f"{RELEASE}\n"})),
        ("one", lambda: real_elan("elan", "override", "set", "one", cwd=inner)),
        ("two", lambda: monkeypatch.setenv("ELAN_TOOLCHAIN", "two")),
    ]
    for expected, change in steps:
        change()
        lean, name = elan.lean_for(inner)
        assert (lean, name) == (Path(real_elan("elan", "which", "lean", cwd=inner)), expected)


def test_a_toolchain_that_a_real_elan_lacks_is_left_to_the_user(real_elan, tactful, tmp_path):
    write(tmp_path / "work", {"lean-toolchain": ABSENT, "A.lean": "example : True := sorry\n"})
    assert ABSENT not in real_elan("elan", "toolchain", "list")
    before = snapshot(elan.home())
    done = tactful("prove", tmp_path / "work" / "A.lean")
    assert done.returncode == 2
    assert str(tmp_path / "work" / "lean-toolchain") in done.stderr
    assert f"elan toolchain install {ABSENT}" in done.stderr
    assert snapshot(elan.home()) == before


@pytest.mark.parametrize("name", ["two", RELEASE])
def test_lake_finds_the_cache_that_it_has_under_a_real_elan(real_elan, tmp_path, name):
    for root in (tmp_path / "first", tmp_path / "second"):
        write(root, {**PROJECT, "lean-toolchain": name})
        real_elan("lake", "build", "P", cwd=root)
    assert not list(root.rglob("*.olean"))
    show = "import json, os; print(json.dumps(dict(os.environ)))"
    theirs = json.loads(real_elan("lake", "env", sys.executable, "-c", show, cwd=root))
    project = Project.find(root)
    for variable in ("ELAN_HOME", "ELAN_TOOLCHAIN", "LAKE_CACHE_DIR"):
        assert project.environment[variable] == theirs[variable]
    assert project.olean_of("P")
    assert complaints(project, root / "Use.lean", "import P\n") == []
