"""A checkout that `lake build` serves from its artifact cache works as one that it has built."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from editor import Editor
from test_dependencies import complaints, lake, replace_in, write

from copilot.lean.toolchain import project_of
from copilot.premises.modules import built_modules

FILES = {
    "lakefile.toml": """name = "p"
defaultTargets = ["P"]
enableArtifactCache = true
leanOptions = {autoImplicit = false}
[[lean_lib]]
name = "P"
globs = ["P.+"]
""",
    "P/A.lean": """module
public opaque Zork : Nat → Prop
public axiom zork_axiom (n : Nat) : Zork (n + 0 * 1)
public theorem zork_frobnicate (n : Nat) : Zork n := by
  exact zork_axiom n
""",
    "P/Left.lean": "import P.A\nexample : Zork 3 := by\n  sorry\n",
    "P/Own.lean": "import P.A\ntheorem own : Zork 1 := by\n  exact zork_frobnicate 1\n",
}


@pytest.fixture(scope="module")
def first(tmp_path_factory, toolchain):
    """Fills the cache, also with a second version of `P.A`."""
    root = tmp_path_factory.mktemp("cached") / "first"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAKE_CACHE_DIR", str(root.parent / "cache"))
        write(root, {**FILES, "P/A.lean": FILES["P/A.lean"].replace("frobnicate", "twiddle")})
        lake(toolchain, root, "build", "P.A")
        write(root, FILES)
        lake(toolchain, root, "build")
        yield root


@pytest.fixture
def second(first, toolchain, tmp_path):
    write(tmp_path, FILES)
    lake(toolchain, tmp_path, "build")
    assert not list(tmp_path.rglob("*.olean"))
    return tmp_path


def strings_in(value):
    return [value] if isinstance(value, str) else [s for one in value for s in strings_in(one)]


def test_the_files_are_those_that_lake_gives_to_lean(second, toolchain):
    command = [toolchain.lake, "setup-file", "P/Own.lean"]
    setup = json.loads(subprocess.check_output(command, cwd=second, env=toolchain.environment))
    olean = project_of(second).olean_of("P.A")
    for theirs in map(Path, strings_in(setup["importArts"]["P.A"])):
        ours = olean.with_name("A" + "".join(theirs.suffixes))
        assert ours.read_bytes() == theirs.read_bytes()
    assert complaints(project_of(second), second / "Use.lean", "import P.Own\n") == []


@pytest.mark.parametrize("links", ["symbolic", "hard", "none"])
def test_later_builds_are_noticed(second, toolchain, monkeypatch, links):
    def refuse(*_):
        raise PermissionError

    for kind in {"symbolic": [], "hard": ["symlink"], "none": ["symlink", "hardlink"]}[links]:
        monkeypatch.setattr(Path, f"{kind}_to", refuse)

    def built():
        project = project_of(second)
        return {name: Path(file) for name, file in built_modules(project.olean_roots[:1]).items()}

    assert built().keys() == {"P.A", "P.Left", "P.Own"}
    replace_in(second / "P/A.lean", "frobnicate", "twiddle")
    write(second, {"P/In/New.lean": f"def {links} := 1\n"})
    lake(toolchain, second, "build", "P.A", "P.In.New")
    assert b"zork_twiddle" in built()["P.A"].read_bytes()
    assert links.encode() in built()["P.In.New"].read_bytes()
    shutil.rmtree(second / ".lake" / "build")
    assert built() == {}


def test_the_editor_finds_its_lemmas_and_follows_a_change_of_branch(second, toolchain):
    with Editor() as editor:
        _, at = editor.open(second / "Use.lean", "import P.A\nexample : Zork 3 := by\n  ‸sorry\n")

        def names():
            return {found["name"] for found in editor.request("tactful/premises", at)}

        assert "zork_frobnicate" in names()
        replace_in(second / "P/A.lean", "frobnicate", "twiddle")
        lake(toolchain, second, "build", "P.A")
        deadline = time.monotonic() + 120
        while "zork_twiddle" not in names():
            assert time.monotonic() < deadline
            time.sleep(0.2)
        assert "zork_frobnicate" not in names()


def test_the_commands_work_there(second, tactful, tmp_path_factory):
    assert "import P.A" in tactful("search", "zork_frobnicate", cwd=second).stdout
    assert "Closed 1 of 1" in tactful("prove", second).stderr
    # The cache keeps no warnings, and an example leaves nothing else behind.
    (left,) = json.loads(tactful("status", second, "--no-search", "--json").stdout)["sorries"]
    assert "Left" in json.dumps(left)
    traces = tmp_path_factory.mktemp("traces")
    assert tactful("trace", second / "P/Own.lean", "-o", traces).returncode == 0
    assert "zork_frobnicate" in (traces / "corpus.jsonl").read_text("utf-8")
