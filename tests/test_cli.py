"""The commands, run as a user runs them."""

import json
import subprocess
from pathlib import Path

import pytest
from editor import judge

from copilot.errors import TactfulError
from copilot.files import rewrite

EXAMPLE = Path(__file__).parent.parent / "examples" / "Demo.lean"
EASY = "theorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  sorry\n"


def one_line_error(done, *words):
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1, done.stderr
    assert all(word in done.stderr for word in words), done.stderr


@pytest.fixture
def project(tmp_path, toolchain):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Base"\n')
    (tmp_path / "Base.lean").write_text("opaque secret : Nat\naxiom secret_eq : secret = 7\n")
    (tmp_path / "Use.lean").write_text("import Base\ntheorem t : secret < 9 := by\n  sorry\n")

    def lake(*args):
        subprocess.run([toolchain.lake, *args], cwd=tmp_path, env=toolchain.environment, check=True)

    lake("update")
    return lake


def test_the_example_is_proved(tactful, toolchain, tmp_path):
    copy = tmp_path / "Demo.lean"
    copy.write_bytes(EXAMPLE.read_bytes())
    done = tactful("prove", copy, "--write", "--time", 60)
    assert done.returncode == 0, done.stderr
    assert judge(toolchain, copy.read_text("utf-8")) == ([], False)
    assert list(tmp_path.iterdir()) == [copy]


def test_write_changes_only_the_sorries_that_it_closed(tactful, tmp_path):
    parts = ["\ufeff-- sorry é  \r\ndef data : Nat := sorry\r\n", "example : 2 < 1 := sorry\r\n"]
    before = "".join([*parts, "example (p : Prop) (h : p) : p := sorry"]).encode()
    real, link = tmp_path / "real.lean", tmp_path / "link.lean"
    real.write_bytes(before)
    real.chmod(0o640)
    mode = real.stat().st_mode
    link.symlink_to(real)

    dry = tactful("prove", link, "--without", "automation")
    assert (dry.returncode, real.read_bytes()) == (1, before)
    assert "+example (p : Prop) (h : p) : p := h\n\\ No newline" in dry.stdout

    report = json.loads(
        tactful("prove", link, "--write", "--json", "--without", "automation").stdout
    )
    assert (report["closed"], report["remaining"]) == (1, 2)
    data, false, closed = report["files"][0]["sorries"]
    assert "data" in data["message"]
    assert false["counterexample"] == {"values": {}, "theorem": True}
    assert (closed["line"], closed["sources"]) == (4, ["structure"])
    assert real.read_bytes() == before.removesuffix(b"sorry") + b"h"
    assert link.is_symlink()
    assert real.stat().st_mode == mode


def test_a_file_that_changed_meanwhile_is_not_written(tmp_path):
    path = tmp_path / "A.lean"
    path.write_text("newer")
    with pytest.raises(TactfulError, match="changed"):
        rewrite(path, "older", "ours")
    assert [p.read_text() for p in tmp_path.iterdir()] == ["newer"]


def test_a_folder_is_worked_through_past_a_bad_file(tactful, tmp_path):
    (tmp_path / "A.lean").write_text("import Nowhere\n" + EASY, "utf-8")
    (tmp_path / "B.lean").write_text(EASY, "utf-8")
    done = tactful("prove", tmp_path, "--json")
    bad, good = json.loads(done.stdout)["files"]
    assert done.returncode == 2
    assert "Nowhere" in bad["error"]
    assert good["sorries"][0]["closed"]


def test_suggest_gives_an_edit(tactful, tmp_path):
    (tmp_path / "A.lean").write_text(EASY, "utf-8")
    done = tactful("suggest", "A.lean:2:3", "--json", cwd=tmp_path)
    answer = json.loads(done.stdout)
    assert done.returncode == 0
    assert answer["goals"] == ["a b : Nat\nh : a < b\n⊢ a ≤ b"]
    edit = answer["suggestions"][0]["edit"]
    assert (edit["start"], edit["end"]) == ({"line": 2, "column": 3}, {"line": 2, "column": 8})


def test_a_wrong_step_is_told_apart_from_a_wrong_theorem(tactful, tmp_path):
    path = tmp_path / "A.lean"
    path.write_text(
        "example (p q : Prop) (h : q) : p ∨ q := by\n  left\n  sorry\n"
        "example (a b : Nat) : a - b + b = a := by\n  symm\n  sorry\n",
        "utf-8",
    )
    step, theorem = json.loads(tactful("prove", path, "--json").stdout)["files"][0]["sorries"]
    assert step["counterexample"] == {"values": {"p": "False", "q": "True"}, "theorem": False}
    assert theorem["counterexample"]["theorem"]
    values = theorem["counterexample"]["values"]
    assert int(values["a"]) < int(values["b"])


def test_bad_input_gives_one_line(tactful, tmp_path):
    good, latin = tmp_path / "A.lean", tmp_path / "Latin.lean"
    good.write_text(EASY, "utf-8")
    latin.write_bytes("\n-- é".encode("latin-1"))
    one_line_error(tactful("prove", tmp_path / "No.lean"), "No.lean", "does not exist")
    one_line_error(tactful("suggest", f"{tmp_path}/No.lean:1:1"), "No.lean", "No such file")
    one_line_error(tactful("suggest", good), "FILE:LINE:COL")
    one_line_error(tactful("suggest", f"{good}:9:1"), "no line 9")
    one_line_error(tactful("suggest", f"{good}:2:40"), "no column 40")
    one_line_error(tactful("prove", latin), "not UTF-8", "line 2")


def test_without_lean(tactful, tmp_path):
    (tmp_path / "A.lean").write_text(EASY, "utf-8")
    bare = {"PATH": str(tmp_path), "ELAN_HOME": str(tmp_path), "TACTFUL_CACHE_DIR": str(tmp_path)}
    one_line_error(tactful("prove", tmp_path / "A.lean", env=bare), "tactful setup")
    doctor = tactful("doctor", env=bare)
    assert doctor.returncode == 2
    assert "tactful setup" in doctor.stdout


def test_a_project_is_never_built_for_the_user(tactful, project, tmp_path):
    one_line_error(tactful("prove", tmp_path / "Use.lean"), "lake build")
    assert not list(tmp_path.rglob("*.olean"))
    project("build", "Base")
    done = tactful("prove", tmp_path / "Use.lean")
    assert done.returncode == 0, done.stderr
    assert "secret_eq" in done.stdout


def test_no_command_looks_up_a_host_or_connects(tactful, tmp_path, chosen_model):
    (tmp_path / "hook").mkdir()
    (tmp_path / "hook" / "sitecustomize.py").write_text(
        f"""import sys
log = open({str(tmp_path / "log")!r}, "a", buffering=1)
print("started", file=log)
EVENTS = {{"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}}
sys.addaudithook(lambda event, args: event in EVENTS and print(event, args, file=log))
"""
    )
    (tmp_path / "A.lean").write_text(EASY + "opaque p : Prop\nexample : p := sorry\n", "utf-8")
    commands = ["prove A.lean --time 3", "repair A.lean", "status --no-search", "search comm"]
    for command in [*commands, "doctor", "setup", "models list"]:
        done = tactful(*command.split(), cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "hook")})
        assert done.returncode < 2, done.stderr
    assert set((tmp_path / "log").read_text().splitlines()) == {"started"}


def test_a_dependency_is_never_downloaded(tactful, tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n')
    (tmp_path / "lake-manifest.json").write_text('{"packages": [{"name": "dep", "type": "git"}]}')
    (tmp_path / "A.lean").write_text(EASY, "utf-8")
    one_line_error(tactful("prove", tmp_path / "A.lean"), "dep", "lake build")


def test_without_the_plugin_doctor_says_why_and_search_goes_on(tactful, broken_plugin):
    doctor = tactful("doctor", "--json", env=broken_plugin)
    (plugin,) = [c for c in json.loads(doctor.stdout)["checks"] if c["name"] == "plugin"]
    assert (doctor.returncode, plugin["status"]) == (0, "warning")
    assert "renamedSinceThen" in plugin["detail"]
    assert "List.length_reverse" in tactful("search", "length_reverse", env=broken_plugin).stdout
