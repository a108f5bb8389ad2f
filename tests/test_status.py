"""`tactful status`, its page in a real browser, and the editor's request for the same list."""

import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from editor import Editor, RequestError
from pages import chromium

from copilot.cli.prove import _finished
from copilot.files import lean_files
from copilot.lean.worker import Worker
from copilot.project.survey import Surveyor

QUICK = ["--without=model", "--without=memory", "--without=premises"]
HOSTILE = "«</script><img src=x onerror=alert(1)>»"
DEPENDENTS = {
    "Sorting.insert_nil": ["Sorting.sort_one", "Sorting.sort_seven", "length_seven", HOSTILE],
    "Sorting.insert_front": ["sort_cons"],
}


# Each theorem from `bySimp` on rests on a sorry that it does not name.
BASE = """\
def f (n : Nat) : Nat := n.rec 0 fun _ k => k
@[simp, grind =] theorem gap (n : Nat) : f n = 0 := sorry
class Good (n : Nat) : Prop where ok : f n = 0
instance good : Good 1 := ⟨by stop rfl⟩
macro "later" : tactic => `(tactic| sorry)
theorem hidden : f 2 < 1 := by later
def size : Nat := sorry
theorem «sorry» : "sorry" = "sorry" := rfl
"""
USERS = """\
theorem bySimp (n : Nat) : f n + 1 = 1 := by simp
theorem byGrind (n : Nat) : f n < 1 := by grind
theorem byInstance : f 1 = 0 := Good.ok
theorem unfolded : size + 0 = size := by unfold size; rfl
theorem shadowed (gap : 2 = 2) : 2 = 2 := gap
"""
RESTING = {"gap": ["bySimp", "byGrind"], "good": ["byInstance"], "hidden": [], "size": ["unfolded"]}


def survey(path):
    return asyncio.run(Surveyor().survey(path))


def dependents(path):
    return {s.vertex.name: [d.name for d in s.dependents] for s in survey(path).sorries}


def write_project(root, settings="", **modules):
    root.mkdir(exist_ok=True)
    libraries = "".join(f'[[lean_lib]]\nname = "{name}"\n' for name in modules)
    targets = f"defaultTargets = {json.dumps(list(modules))}"
    (root / "lakefile.toml").write_text(f'name = "{root.name}"\n{targets}\n{settings}{libraries}')
    for name, text in modules.items():
        (root / f"{name}.lean").write_text(text, "utf-8")
    return root


@pytest.fixture
def build(toolchain):
    def run(root):
        subprocess.run([toolchain.lake, "build"], cwd=root, env=toolchain.environment, check=True)
        return root

    return run


@pytest.fixture
def workers(monkeypatch):
    """The names of the files for which Lean is started."""
    names, start = [], Worker.start

    def noting(worker, *args):
        names.append(worker.path.name)
        return start(worker, *args)

    monkeypatch.setattr(Worker, "start", noting)
    return names


def copy_of_project(folder):
    return shutil.copytree(Path(__file__).parent / "project", folder / "sorting")


@pytest.fixture(scope="module")
def project(tmp_path_factory, toolchain):
    root = copy_of_project(tmp_path_factory.mktemp("built"))
    subprocess.run([toolchain.lake, "build"], cwd=root, env=toolchain.environment, check=True)
    return root


@pytest.fixture(scope="module")
def searched(project, tactful):
    return tactful("status", "--json", "--html", "../status.html", *QUICK, cwd=project)


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def test_each_sorry_has_a_verdict_and_its_dependents(searched):
    assert searched.returncode == 1, searched.stderr
    report = json.loads(searched.stdout)
    closable, false, data = report["sorries"]
    assert [s["state"] for s in report["sorries"]] == ["closable", "false", "data"]
    assert (closable["path"], closable["line"], closable["column"]) == (
        "Sorting/Insert.lean",
        12,
        53,
    )
    assert "false for" in false["detail"]
    assert {s["declaration"]: s["dependents"] for s in (closable, false)} == DEPENDENTS
    assert all(s["dependentsComplete"] for s in report["sorries"])
    assert (closable["result"], false["counterexample"]["theorem"]) == ("proved", True)
    assert data["dependents"][0] == "List.cheap"
    assert data["dependents"][1].startswith("instInhabitedProp")


def test_a_project_that_was_never_built_is_listed_but_not_called_done(tactful, tmp_path):
    root = copy_of_project(tmp_path)
    (root / "Sorting.lean").write_text("import Sorting.Correct\ntheorem last : True := sorry\n")
    before = sorted(root.rglob("*"))
    table = tactful("status", "--no-search", cwd=root)
    rows = [line.split() for line in table.stdout.splitlines()]
    assert table.returncode == 1
    assert ["Sorting/Insert.lean:15:3", "Sorting.insert_front", "unknown"] in rows
    assert ["Sorting.lean:2:24", "last", "unknown"] in rows
    unchecked = tactful("status", "--no-search", "Sorting/Correct.lean", cwd=root)
    assert (unchecked.returncode, unchecked.stdout) == (2, "")
    assert "Files that could not be checked: 1" in unchecked.stderr
    assert sorted(root.rglob("*")) == before


def test_an_unbuilt_file_has_its_dependents_from_the_terms(tmp_path):
    more = (
        "mutual\ndef ping : Nat → Nat | 0 => 0 | n + 1 => pong n\n"
        "def pong : Nat → Nat | 0 => sorry | n + 1 => ping n\nend\n"
        "example : ping 1 = ping 1 := rfl\n#check (sorry : Nat)\n#exit\nexample : False := sorry\n"
    )
    (tmp_path / "A.lean").write_text(BASE + USERS + more, "utf-8")
    expected = {**RESTING, "pong": ["ping", "example at A:18"], "command at A:19": []}
    assert dependents(tmp_path) == expected


@pytest.mark.parametrize("system", ["legacy", "module"])
def test_a_built_file_without_a_sorry_needs_no_worker(system, tmp_path, build, workers):
    base, users = BASE, f"import A\n{USERS}"
    if system == "module":
        base = f"module\n@[expose] public section\n{BASE}"
        users = f"module\n{users}"  # All of it is private.
    quiet = "module\nset_option warn.sorry false\ntheorem quiet : False := by stop skip\n"
    example = "-- No sorry is written.\nexample : False := by stop skip\n"
    far = "import A\n-- No sorry is here.\ntheorem far : f 7 = 0 := by simp\n"
    root = build(write_project(tmp_path / "p", A=base, B=users, C=quiet, D=example, E=far))
    more = {"gap": [*RESTING["gap"], "far"], "quiet": [], "example at D:2": []}
    assert dependents(root) == RESTING | more
    assert "E.lean" not in workers


def test_the_importers_of_a_changed_file_are_unknown(tactful, tmp_path, build):
    root = build(write_project(tmp_path / "p", A=BASE, B=f"import A\n{USERS}"))
    (root / "A.lean").write_text(BASE + "theorem new : f 9 = 0 := gap 9\n", "utf-8")
    for built in root.glob(".lake/build/**/*"):  # As in a copy, where dates say nothing.
        built.touch()
    report = json.loads(tactful("status", "--no-search", "--json", cwd=root).stdout)
    gap = report["sorries"][0]
    assert (gap["dependents"], gap["dependentsComplete"]) == (["new"], False)
    assert [one["path"] for one in report["unchecked"]] == ["B.lean"]


def test_a_sorry_in_a_package_is_noticed(tactful, tmp_path, build):
    write_project(tmp_path / "dep", A=BASE)
    require = '[[require]]\nname = "dep"\npath = "../dep"\n'
    root = build(write_project(tmp_path / "p", require, B=f"import A\n{USERS}"))
    (root / "Unbuilt.lean").write_text("import A\nexample (n : Nat) : f n = 0 := by simp\n")
    done = tactful("status", "--json", cwd=root)
    resting = {one["declaration"]: one["unproved"] for one in json.loads(done.stdout)["resting"]}
    expected = {user: [name] for name, users in RESTING.items() for user in users}
    assert (done.returncode, resting) == (1, {**expected, "example at Unbuilt:2": ["gap"]})


@pytest.mark.parametrize("plugin", [True, False])
def test_only_what_lean_accepts_is_done(tactful, tmp_path, broken_plugin, plugin):
    env = None if plugin else broken_plugin
    (tmp_path / "Broken.lean").write_text("theorem x : 1 = 2 := by exact Nat.made_up\n")
    (tmp_path / "Hidden.lean").write_text("theorem x : 1 = 2 := by stop rfl\n")
    (tmp_path / "Fine.lean").write_text("theorem x : 1 = 1 := rfl\n")
    broken, hidden, fine = (
        tactful("status", "--no-search", f"{name}.lean", cwd=tmp_path, env=env)
        for name in ("Broken", "Hidden", "Fine")
    )
    assert (broken.returncode, broken.stdout) == (1, "")
    assert "Broken.lean:1:31: error: Unknown constant" in broken.stderr
    assert (hidden.returncode, "Hidden.lean:1:" in hidden.stdout) == (1, True)
    assert (fine.returncode, fine.stdout) == (0, "No sorry is left.\n")
    proving = tactful("prove", "Hidden.lean", cwd=tmp_path, env=env)
    assert (proving.returncode, "Closed 0 of 1" in proving.stderr) == (1, True)


def test_prove_skips_only_what_is_built_as_it_is(tmp_path, build):
    hidden = "example : False := by stop skip\n"
    root = write_project(tmp_path / "p", A="def a := 1", B="import A", C="", D=hidden, E="")
    copy = shutil.copytree(build(root), tmp_path / "copy")

    def skipped(folder):
        return {path.stem for path, _ in _finished(lean_files([folder]))}

    assert skipped(root) == {"A", "B", "C", "E"}
    (copy / "A.lean").write_text("def a := x")
    os.utime(copy / "A.lean", (0, 0))
    settings = (copy / "lakefile.toml").read_text()
    (copy / "lakefile.toml").write_text(settings.removesuffix('[[lean_lib]]\nname = "E"\n'))
    assert skipped(copy) == {"C"}


def test_the_states_that_are_not_done(tactful, tmp_path, browser):
    (tmp_path / "A.lean").write_text(
        "opaque g : Nat → Nat\n@[simp] theorem gap (n : Nat) : g n = 0 := sorry\n"
        "theorem leans : g 1 + g 2 = 0 := sorry\n"
        "theorem broken : g 3 = 0 := made_up\ntheorem after : 0 = g 3 := broken.symm\n"
        "theorem astray (n : Nat) : n = 0 ∨ 0 < n := by\n  left\n  sorry\n"
        "theorem sound : 1 = 0 ∨ 0 < 1 := astray 1\n",
        "utf-8",
    )
    (tmp_path / "B.lean").write_text("import Nowhere\ntheorem unread : True := sorry\n")
    done = tactful("status", "--json", "--html", "page.html", "--time=2", *QUICK, cwd=tmp_path)
    report = json.loads(done.stdout)
    leans = report["sorries"][1]
    assert (leans["state"], leans["unproved"]) == ("conditional", ["gap"])
    assert "uses gap, which is not proved" in leans["detail"]
    assert (report["counts"]["conditional"], report["counts"]["closable"]) == (1, 0)
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    colours = [node.get_attribute("class").split()[1] for node in page.locator(".node").all()]
    expected = "proved ready conditional rejected waiting misstep waiting unknown"
    assert colours == expected.split()
    assert page.locator(".node.undermined").count() == 0  # Only a goal of `astray` is false.
    assert all(page.locator(f"#legend :enabled .{colour}").count() for colour in colours)
    assert page.inner_text("#summary").endswith("rejects 1 file · 1 file could not be checked")


def test_a_bad_file_is_named_and_the_rest_is_listed(tactful, tmp_path):
    (tmp_path / "A.lean").write_bytes(b"-- \xe9")
    (tmp_path / "B.lean").write_text("import Nowhere\nexample : True := sorry\n")
    done = tactful("status", "--json", *QUICK, cwd=tmp_path)
    report = json.loads(done.stdout)
    assert done.returncode == 2
    assert sorted(error["path"] for error in report["errors"]) == ["A.lean", "B.lean"]
    assert "Nowhere" in report["sorries"][0]["detail"]
    assert "overwrite" in tactful("status", "--html", "B.lean", cwd=tmp_path).stderr


def test_the_page_in_a_browser(searched, project, browser):
    page, requests, problems = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda problem: problems.append(problem))
    address = (project.parent / "status.html").as_uri()
    page.goto(address)

    def node(name):
        return page.locator(".node").and_(page.get_by_title(name))

    def look_of(name):
        return node(name).get_attribute("class").removeprefix("node ")

    assert page.inner_text("#summary") == "3 sorries · 1 closable · 1 false"
    assert node("Sorting.insert_nil").inner_text() == "insert_nil"
    assert look_of("Sorting.insert_nil") == "closable theorem"
    assert look_of("length_seven") == "waiting theorem"
    assert look_of("sort_cons") == "waiting undermined theorem"
    assert look_of("Sorting.cost") == "data"
    assert "Sorting.Insert" in page.locator(".title").all_text_contents()
    assert node("unrelated").count() == 0

    node("Sorting.insert_front").click()
    assert "the theorem is false for" in page.inner_text("#details")
    assert "faded" in look_of("length_seven")
    assert "faded" not in look_of("sort_cons")

    page.fill("#find", "ONERROR")
    page.click("#details button")
    assert page.inner_text("#details h2") == HOSTILE
    assert page.locator("img").count() == 0
    assert (requests, problems) == ([address], [])


def test_the_editor_gets_the_list_for_its_unsaved_text(project):
    path = project / "Sorting" / "Correct.lean"
    unsaved = "import Sorting.Insert\nexample (𝒫 : Prop) (h : 𝒫) : 𝒫 := ‸sorry\n"
    with Editor({"without": ["model", "memory", "premises"]}) as editor:
        _, at = editor.open(path, unsaved + "def fresh := Sorting.cost\n")
        asked = {"textDocument": at["textDocument"]}
        own, *others = editor.request("tactful/sorries", {**asked, "search": False})["sorries"]
        assert (own["uri"], own["range"]["start"]) == (path.as_uri(), at["position"])
        assert {sorry["state"] for sorry in [own, *others]} == {"open"}
        assert (others[2]["module"], others[2]["dependents"]) == ("Sorting.Insert", ["fresh"])
        assert not others[2]["dependentsComplete"]  # Sorting.lean was built with the saved text.

        cancelled = editor.send("tactful/sorries", {**asked, "search": True, "workDoneToken": "a"})
        editor.wait_for("$/progress", lambda progress: progress["token"] == "a")
        editor.notify("$/cancelRequest", {"id": cancelled})
        with pytest.raises(RequestError, match="-32800"):
            editor.wait(cancelled)

        tried = editor.request("tactful/sorries", {**asked, "search": True, "workDoneToken": "b"})
        assert [s["state"] for s in tried["sorries"]] == ["closable", "closable", "false", "data"]
        editor.wait_for("$/progress", lambda p: p["value"].get("message") == "4 of 4")


def test_the_examples_of_a_built_file_are_looked_at(tactful, toolchain, tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "P"\n')
    (tmp_path / "P").mkdir()
    files = {
        "Gap": "theorem gap : 1 = 2 := sorry",
        "Leans": "import P.Gap\nexample : 2 = 1 := gap.symm",
        "Silent": "#guard_msgs (drop warning) in example : 1 = 2 := by stop rfl",
    }
    for name, text in files.items():
        (tmp_path / "P" / f"{name}.lean").write_text(text + "\n")
    command = [toolchain.lake, "build", "P.Leans", "P.Silent"]
    subprocess.run(command, cwd=tmp_path, env=toolchain.environment, check=True)
    report = json.loads(tactful("status", "--no-search", "--json", cwd=tmp_path).stdout)
    assert [one["dependents"] for one in report["sorries"]] == [["example at P.Leans:2"], []]
    assert tactful("prove", "P/Silent.lean", cwd=tmp_path).returncode == 1
