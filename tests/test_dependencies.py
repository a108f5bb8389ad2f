"""Tactful lets neither Lake change a package nor elan download a toolchain."""

import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from editor import CURSOR, Editor

from copilot.errors import TactfulError
from copilot.lean import elan
from copilot.lean.toolchain import Project, Toolchain, project_of
from copilot.lean.worker import Worker

USE = "import Dep\ntheorem t : secret < 9 := by\n  sorry\n"


def git(folder, *args):
    user = ["-c", "user.name=u", "-c", "user.email=u@example.org"]
    return subprocess.check_output(["git", *user, *args], cwd=folder, text=True).strip()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def replace_in(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def repository(folder, files):
    write(folder, {".gitignore": ".lake\n", **files})
    git(folder, "init", "-qb", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "one")


def lake(toolchain, root, *args):
    subprocess.run([toolchain.lake, *args], cwd=root, env=toolchain.environment, check=True)


def snapshot(root):
    """Every file but for Lake's build records, so all of each `.git` too."""
    files = (path for path in root.rglob("*") if path.is_file())
    records = ("/.lake/build/", "/.lake/config/")
    return {p: p.read_bytes() for p in files if not any(it in p.as_posix() for it in records)}


def complaints(project, path, text):
    async def ask():
        worker = Worker(project, path, None)
        try:
            await worker.start(text)
            return [diagnostic["message"] for diagnostic in await worker.diagnostics()]
        finally:
            await worker.close()

    return asyncio.run(ask())


@pytest.fixture(scope="module")
def built(tmp_path_factory, toolchain):
    """The project requires `dep`, which requires `deep-one` from a subfolder of its repository."""
    base = tmp_path_factory.mktemp("built")
    deep = {
        "sub/lakefile.toml": 'name = "deep-one"\n[[lean_lib]]\nname = "Deep"\n',
        "sub/Deep.lean": "opaque secret : Nat\n",
    }
    repository(base / "deep", deep)
    require = '[[require]]\nname = "{}"\ngit = "{}"\nrev = "main"\n'
    dep = {
        "lakefile.toml": 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n'
        + require.format("deep-one", (base / "deep").as_uri())
        + 'subDir = "sub"\n',
        "Dep.lean": "import Deep\naxiom secret_eq : secret = 7\n",
    }
    repository(base / "dep", dep)
    own = {
        "lakefile.toml": 'name = "my-project"\npackagesDir = "vendor"\n'
        "leanOptions = {autoImplicit = false}\n"
        + require.format("dep", (base / "dep").as_uri())
        + '[[require]]\nname = "near"\npath = "near"\n',
        "near/lakefile.toml": 'name = "near"\n[[lean_lib]]\nname = "Near"\n',
        "near/Near.lean": "def near := 1\n",
        "Use.lean": USE,
    }
    write(base / "project", own)
    lake(toolchain, base / "project", "build", "Dep", "Near")
    return base / "project"


@pytest.fixture
def root(built, tmp_path):
    root = shutil.copytree(built, tmp_path / "project")
    for name in ("dep", "deep-one"):
        write(root / "vendor" / name, {"Untracked.lean": "def mine := 1\n"})
    return root


def commit_in_package(root):
    git(root / "vendor/dep", "commit", "--allow-empty", "-qm", "unpushed")


def pull_a_new_manifest(root):
    replace_in(root / "lake-manifest.json", git(root / "vendor/dep", "rev-parse", "HEAD"), "1" * 40)
    for name in ("lake-manifest.json", "lakefile.toml"):
        replace_in(root / name, '/dep"', '/moved"')


def remove_git(root):
    shutil.rmtree(root / "vendor/deep-one/.git")


def remove_manifest(root):
    pull_a_new_manifest(root)
    (root / "lake-manifest.json").unlink()


def add_a_package(root):
    manifest = json.loads((root / "lake-manifest.json").read_bytes())
    (dep,) = [entry for entry in manifest["packages"] if entry["name"] == "dep"]
    manifest["packages"].append({**dep, "name": "extra"})
    write(root, {"lake-manifest.json": json.dumps(manifest), "vendor/extra/Mine.lean": ""})
    with (root / "lakefile.toml").open("a") as lakefile:
        lakefile.write(f'[[require]]\nname = "extra"\ngit = "{dep["url"]}"\n')


@pytest.mark.parametrize(
    ("change", "name"),
    [(commit_in_package, "dep"), (pull_a_new_manifest, "dep"), (remove_git, "deep-one")],
)
def test_a_package_that_differs_is_named_and_used_as_it_is(tactful, root, change, name):
    change(root)
    before = snapshot(root)
    checks = json.loads(tactful("doctor", "--json", root).stdout)["checks"]
    (check,) = [check for check in checks if check["name"] == "package"]
    assert str(root / "vendor" / name) in check["detail"]
    assert "lake build" in check["fix"]
    done = tactful("prove", root / "Use.lean", "--without", "premises", "--time", 1)
    assert done.returncode < 2, done.stderr
    assert done.stderr.count(check["detail"]) == 1
    assert snapshot(root) == before


def test_the_editor_is_told(root):
    commit_in_package(root)
    with Editor() as editor:
        editor.open(root / "Use.lean", USE + CURSOR)
        editor.wait_for("window/showMessage", lambda shown: "vendor" in shown["message"])


@pytest.mark.parametrize(
    "change", [commit_in_package, pull_a_new_manifest, remove_git, remove_manifest, add_a_package]
)
def test_a_change_just_before_a_worker_starts_costs_nothing(root, change):
    project = Project.find(root)
    change(root)
    before = snapshot(root)
    said = complaints(project, root / "Use.lean", "import Dep\nimport Near\n")
    assert bool(said) == (change is add_a_package), said
    assert snapshot(root) == before


def test_what_the_manifest_lacks_is_left_to_the_user(root):
    manifest = (root / "lake-manifest.json").read_bytes()
    add_a_package(root)
    (root / "lake-manifest.json").write_bytes(manifest)
    with pytest.raises(TactfulError, match="run `lake update extra`"):
        Project.find(root)
    (root / "lake-manifest.json").unlink()
    before = snapshot(root)
    with pytest.raises(TactfulError, match="run `lake build`"):
        Project.find(root)
    assert snapshot(root) == before


def test_overrides_are_honoured_from_when_they_appear(root):
    assert project_of(root).source_of("Dep") == root / "vendor/dep/Dep.lean"
    (root / "vendor/dep").rename(root / "fork")
    entry = {"name": "dep", "type": "path", "dir": "fork", "inherited": False}
    write(root, {".lake/package-overrides.json": json.dumps({"version": 7, "packages": [entry]})})
    project = project_of(root)
    assert (project.source_of("Dep"), project.differences) == (root / "fork/Dep.lean", ())
    assert complaints(project, root / "Use.lean", "import Dep\n") == []


def test_a_file_in_a_package_is_seen_through_the_project(root):
    before = snapshot(root)
    for inside in (root / "vendor/dep/Dep.lean", root / "vendor/deep-one/sub/Deep.lean"):
        project = project_of(inside)
        assert (project.root, project.module_name(inside)) == (root, inside.stem)
        assert complaints(project, inside, inside.read_text()) == []
    assert Project.folder_of(root / "near/Near.lean") == root / "near"
    assert snapshot(root) == before


def test_clearing_the_cache_does_no_harm(root):
    commit_in_package(root)
    before, project = snapshot(root), project_of(root)
    view = Path(project.environment["LAKE"]).parent
    (view / "lake-manifest.json").unlink()
    assert complaints(project, root / "Use.lean", "import Dep\n")
    assert not list(view.rglob(".git"))
    shutil.rmtree(view)
    (said, *_) = complaints(project_of(root), root / "Use.lean", "example : n = 0 := sorry\n")
    assert "Unknown identifier" in said  # The project's options hold outside its libraries too.
    assert snapshot(root) == before


def test_a_project_that_is_served_from_the_artifact_cache(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "artifacts"))
    lakefile = 'name = "p"\nenableArtifactCache = true\n[[require]]\nname = "d"\npath = "d"\n'
    library = 'name = "d"\n[[lean_lib]]\nname = "D"\n'
    for root in (tmp_path / "first", tmp_path / "second"):
        write(root, {"lakefile.toml": lakefile, "d/lakefile.toml": library, "d/D.lean": ""})
        lake(toolchain, root, "build", "D")
        assert complaints(Project.find(root), root / "Use.lean", "import D\n") == []


def test_lake_says_what_it_would_say_to_the_user(toolchain, tmp_path):
    lakefile = """import Lake
open Lake DSL
package «my-project» where
  leanOptions := #[⟨`pp.unicode.fun, true⟩, ⟨`autoImplicit, (get_config? loose).isSome⟩]
  moreServerOptions := #[⟨`maxRecDepth, (600 : Nat)⟩, ⟨`pp.unicode, true⟩, ⟨`weak.a, "é b"⟩]
    |>.push ⟨`pp.unicode.fun, false⟩
lean_lib Base where
  srcDir := "src"
"""
    root = tmp_path / "a b"
    write(root, {"lakefile.lean": lakefile, "src/Base.lean": "", "Use.lean": "import Base\n"})
    lake(toolchain, root, "-Kloose=yes", "build", "Base")
    project = Project.find(root)
    for file in ("src/Base.lean", "Use.lean"):
        ours, theirs = (
            subprocess.check_output([program, "setup-file", file], cwd=root, env=environment)
            for program, environment in [
                (project.environment["LAKE"], project.environment),
                (toolchain.lake, toolchain.environment),
            ]
        )
        assert json.loads(ours) == json.loads(theirs)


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
        write(home, {f"bin/{name}": f"#!/bin/sh\ntouch '{home}/ran'\nexit 1\n"})
        (home / "bin" / name).chmod(0o755)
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
    assert elan.lean_for(tmp_path / "inner").parts[-3] == INSTALLED[index]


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
        assert elan.lean_for(tmp_path).parts[-3] == INSTALLED[index]
    monkeypatch.setenv("ELAN_TOOLCHAIN", "nightly")
    assert elan.lean_for(tmp_path).parts[-3] == INSTALLED[6]


def test_elan_is_never_run(elan_home, tactful, root):
    write(root, {"lean-toolchain": "leanprover/lean4:v4.1.0\n"})
    for command in ("doctor", "setup", "prove Use.lean", "search comm"):
        done = tactful(*command.split(), cwd=root)
        assert done.returncode == 2
        assert "elan toolchain install leanprover/lean4:v4.1.0" in done.stdout + done.stderr
    write(root, {"lean-toolchain": "stable\n"})
    assert complaints(Project.find(root), root / "Use.lean", "import Dep\n") == []
