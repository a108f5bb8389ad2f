"""Tactful sees a project as the user's Lake does, and never lets Lake change a package."""

import asyncio
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from editor import CURSOR, Editor

from copilot.errors import TactfulError
from copilot.lean.lake import KEPT_SECONDS
from copilot.lean.toolchain import Project, project_of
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
    (root / "vendor/deep-one/.git").rename(root.parent / "removed")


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


@pytest.mark.parametrize("copies_lakefiles", [False, True])
def test_lake_says_what_it_would_say_to_the_user(
    toolchain, tmp_path, monkeypatch, copies_lakefiles
):
    if copies_lakefiles:
        monkeypatch.setattr("copilot.lean.lake.SHARE_COMPILED_LAKEFILES", (toolchain.version,))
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


def test_a_copied_lakefile_follows_its_original(toolchain, tmp_path, monkeypatch):
    monkeypatch.setattr("copilot.lean.lake.SHARE_COMPILED_LAKEFILES", (toolchain.version,))
    files = {
        "lakefile.toml": 'name = "p"\n[[require]]\nname = "d"\npath = "d"\n',
        "d/lakefile.lean": 'import Lake\nopen Lake DSL\npackage d\nlean_lib D {srcDir := "a"}\n',
        "d/a/D.lean": "",
        "d/b/D.lean": "",
    }
    write(tmp_path, files)
    lake(toolchain, tmp_path, "update")
    assert project_of(tmp_path).source_of("D") == tmp_path / "d/a/D.lean"
    replace_in(tmp_path / "d/lakefile.lean", '"a"', '"b"')
    assert project_of(tmp_path).source_of("D") == tmp_path / "d/b/D.lean"


SERVER_SETTINGS = {
    "lakefile.toml": """name = "p"
moreGlobalServerArgs = ["-DautoImplicit=false", "-j1"]
moreServerOptions = {maxRecDepth = 777}
moreLeanArgs = ["-DmaxSynthPendingDepth=7"]
leanOptions = {maxHeartbeats = 77777}
[[lean_lib]]
name = "Base"
leanOptions = {synthInstance.maxSize = 77}
""",
    "lakefile.lean": """import Lake
open Lake DSL
package p where
  moreGlobalServerArgs := #["-DautoImplicit=" ++ toString false, "-j1"]
  moreServerOptions := #[⟨`maxRecDepth, (777 : Nat)⟩]
  moreLeanArgs := #["-DmaxSynthPendingDepth=7"]
  leanOptions := #[⟨`maxHeartbeats, (77777 : Nat)⟩]
lean_lib Base where
  leanOptions := #[⟨`synthInstance.maxSize, (77 : Nat)⟩]
""",
}
SHOW_OPTIONS = """import Lean.Elab.Command
open Lean in run_cmd
  let options ← getOptions
  let numbers := [maxRecDepth, maxHeartbeats, Meta.synthInstance.maxSize, Meta.maxSynthPendingDepth]
  logInfo m!"{Elab.autoImplicit.get options} {numbers.map (·.get options)}"
"""


def said_by_lake_serve(project, path, text):
    start, toolchain = asyncio.create_subprocess_exec, project.toolchain

    def serve(*_, env, **settings):
        return start(toolchain.lake, "serve", env=toolchain.environment, **settings)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(asyncio, "create_subprocess_exec", serve)
        return complaints(project, path, text)


@pytest.mark.parametrize(
    ("name", "file"), [("lakefile.toml", "Base.lean"), ("lakefile.lean", "Loose.lean")]
)
def test_the_options_are_those_of_the_users_server(tactful, toolchain, tmp_path, name, file):
    unbound = "example : n + 0 = (n : Nat) := by\n  sorry\n"
    write(tmp_path, {name: SERVER_SETTINGS[name], "Base.lean": unbound, "Loose.lean": unbound})
    lake(toolchain, tmp_path, "update")
    project = Project.find(tmp_path)
    (said,) = complaints(project, tmp_path / file, SHOW_OPTIONS)
    assert said.startswith("false") and "77777" in said
    assert [said] == said_by_lake_serve(project, tmp_path / file, SHOW_OPTIONS)
    assert project.options_for(tmp_path / file)["maxHeartbeats"] == 77777
    report = json.loads(tactful("prove", tmp_path / file, "--json", "--time", 1).stdout)
    assert "identifier" in report["files"][0]["errors"][0]["message"]


def test_a_server_argument_that_lean_refuses_is_named(tactful, toolchain, tmp_path):
    lakefile = 'name = "p"\nmoreGlobalServerArgs = ["--tstak=9"]\n'
    write(tmp_path, {"lakefile.toml": lakefile, "A.lean": "example : True := sorry\n"})
    lake(toolchain, tmp_path, "update")
    assert "moreGlobalServerArgs: --tstak=9" in tactful("prove", tmp_path / "A.lean").stderr


def test_the_stack_is_as_large_as_the_users(toolchain, tmp_path):
    """The recursion needs several hundred megabytes of stack."""
    text = "def down : Nat → Nat\n  | 0 => 0\n  | n + 1 => down n + 1\n#eval down 200000\n"
    write(tmp_path, {"lakefile.toml": 'name = "p"\nmoreGlobalServerArgs = ["--tstack=900000"]\n'})
    lake(toolchain, tmp_path, "update")
    assert complaints(Project.find(tmp_path), tmp_path / "A.lean", text) == ["200000"]


def test_views_that_are_no_longer_needed_are_removed(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("TACTFUL_CACHE_DIR", str(tmp_path / "cache"))

    def view_of(name):
        write(tmp_path / name, {"lakefile.toml": 'name = "p"\n', "lake-manifest.json": "{}"})
        return Project.find(tmp_path / name).view.folder

    gone, old, used = map(view_of, ["gone", "old", "used"])
    shutil.rmtree(tmp_path / "gone")
    for file in [*old.iterdir(), *used.iterdir()]:
        os.utime(file, (0, time.time() - KEPT_SECONDS - 60))
    view_of("used")
    new = view_of("new")
    assert set(gone.parent.iterdir()) == {used, new}
