"""Retrieval and search against a real Lean, through the interface that the engine uses."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

import copilot.lean
from copilot.lean.workspace import Workspace
from copilot.paths import cache_dir
from copilot.premises import Retriever

FILE = """\
/-- Twice a number. -/
def twice (n : Nat) := n + n
namespace Demo
private theorem twice_eq (n : Nat) : twice n = 2 * n := (Nat.two_mul n).symm
@[deprecated twice_eq (since := "2020-01-01")]
theorem twice_old (n : Nat) : twice n = 2 * n := twice_eq n
open List
theorem current (l m : List Nat) (length_append : True) :
    twice (l ++ m).reverse.length = 2 * (l.length + m.length) := by
  sorry
theorem later (l : List Nat) : twice l.reverse.length = 2 * l.length := by simp [twice_eq]
"""


@asynccontextmanager
async def opened(path, text, on_progress=None):
    """A retriever, with the scope and the goal at the text's `sorry`."""
    workspace = Workspace()
    retriever = Retriever(await workspace.project(path), on_progress)
    try:
        start = text.index("sorry")
        async with workspace.open(path, text, start, start + len("sorry")) as site:
            yield retriever, site.scope, await site.describe(site.visits[0].goals[0].state)
    finally:
        await retriever.close()
        await workspace.close()


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Runs `question(retriever, scope, goal)` at the `sorry` of `FILE`."""
    context = opened(tmp_path_factory.mktemp("premises") / "Demo.lean", FILE)
    with asyncio.Runner() as runner:
        place = runner.run(context.__aenter__())
        yield lambda question: runner.run(question(*place))
        runner.run(context.__aexit__(None, None, None))


def names(premises):
    return [premise.name for premise in premises]


def test_finds_the_lemmas_of_the_file_and_of_the_imports(ask):
    found = ask(lambda r, scope, goal: r.for_goal(scope, goal, 16, wait=True))
    assert {"Demo.twice_eq", "List.length_reverse", "List.length_append"} <= set(names(found))
    assert [p.score for p in found] == sorted((p.score for p in found), reverse=True)


def test_offers_only_what_is_in_scope_and_current(ask):
    ask(lambda r, scope, _: r.search(scope, "hash map", 1))
    found = ask(lambda r, scope, goal: r.for_goal(scope, goal, 1000, wait=True))
    assert len(found) > 100
    assert not {"Demo.current", "Demo.later", "Demo.twice_old"} & set(names(found))
    assert all(p.module == "Demo" or p.module.startswith("Init.") for p in found)


def test_names_are_the_shortest_that_resolve(ask):
    text = {p.name: p.text for p in ask(lambda r, s, g: r.for_goal(s, g, 32, wait=True))}
    assert text["Demo.twice_eq"] == "twice_eq"
    assert text["List.length_reverse"] == "length_reverse"
    # A hypothesis has taken the short name.
    assert text["List.length_append"] == "List.length_append"


def test_describes_and_locates(ask):
    async def question(retriever, scope, _):
        found = [(await retriever.search(scope, name, 1))[0] for name in ("twice", "Nat.two_mul")]
        places = [await retriever.location(scope, p.name, p.module) for p in found]
        return await retriever.describe(scope, found), places

    (own, imported), (here, (path, line, column)) = ask(question)
    assert (own.signature, own.doc.strip()) == ("twice (n : Nat) : Nat", "Twice a number.")
    assert imported.signature == "Nat.two_mul (n : Nat) : 2 * n = n + n"
    assert here[1:] == (1, 4)
    assert path.read_text("utf-8").split("\n")[line][column:].startswith("two_mul ")


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("a list and its tail differ in length by one", "List.length_tail"),
        ("lenght_append", "List.length_append"),
        ("twcie_eq", "Demo.twice_eq"),
        ("x * 0 = 0", "Nat.mul_zero"),
        ("0 = _ * 0", "Nat.mul_zero"),
        ("(l ++ m).length = _", "List.length_append"),
        ("a < b → a ≤ b", "Nat.le_of_lt"),
        ("twice _", "Demo.twice_eq"),
        ("a + b is commutative", "Nat.add_comm"),
    ],
)
def test_search_finds(ask, query, wanted):
    assert wanted in names(ask(lambda r, scope, _: r.search(scope, query, 10)))


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("2 ^ a ≤ 2 ^ b", "Nat.pow_le_pow_right"),
        ("2 ^ b ≥ 2 ^ a", "Nat.pow_le_pow_right"),
        ("2 ^ a * 2 ^ b = _", "Nat.pow_add"),
        ("n % 3 < 3", "Nat.mod_lt"),
        ("(n + 1) ^ a ≤ (n + 1) ^ b", "Nat.pow_le_pow_right"),
        ("n.toUInt8.toUInt16 = n.toUInt16 % 256", "UInt32.toUInt16_toUInt8"),
        ("Twice a number.", "twice"),
        (
            "Checks whether a sum is the left injection inl and, if so, retrieves its contents.",
            "Sum.getLeft?",
        ),
        # A Verso docstring.
        ("Checks whether the slice (s) begins with the pattern (pat).", "String.Slice.startsWith"),
    ],
)
def test_a_conclusion_or_a_docstring_is_in_the_top_three(ask, query, wanted):
    assert wanted in names(ask(lambda r, scope, _: r.search(scope, query, 3)))


def test_nothing_is_ranked_or_read_on_the_event_loop(ask):
    """Python's own hook sees every call that the loop's thread makes."""
    heavy = {"gather_evidence", "find_neighbours", "word_evidence", "distance", "quoted"}
    heavy |= {"load_encoder", "read_text", "details", "importers_of", "tabulate", "source_of"}
    called = set()

    def note(frame, event, _):
        called.add(frame.f_code.co_name)

    async def question(_, scope, goal):
        retriever = Retriever(scope.project)
        await retriever.for_goal(scope, goal, 8, wait=True)
        assert await retriever.similar_theorems(scope, goal, 8)
        for query in ("2 ^ a ≤ 2 ^ b", "size of a hash map after an insert"):
            assert await retriever.describe(scope, await retriever.search(scope, query, 3))
        assert await retriever.location(scope, "Nat.two_mul", "Init.Data.Nat.Basic")
        await retriever.close()

    sys.setprofile(note)
    try:
        ask(question)
    finally:
        sys.setprofile(None)
    assert "for_goal" in called
    assert not heavy & called


@pytest.mark.parametrize("query", ["x * 0 = 1", "", "   ", "(((", "\0"])
def test_search_finds_nothing(ask, query):
    assert ask(lambda r, scope, _: r.search(scope, query, 10)) == []


def test_a_repeated_variable_in_a_pattern_is_one_term(ask):
    found = names(ask(lambda r, scope, _: r.search(scope, "Nat.gcd n n", 50)))
    assert "Nat.gcd_self" in found
    assert "Nat.gcd_comm" not in found


def test_search_marks_what_is_not_imported(tactful, tmp_path):
    file = tmp_path / "Plain.lean"
    file.write_text("def one := 1")
    done = tactful("search", "size of a hash map after an insert", "--file", file, "--json")
    found = {premise["name"]: premise for premise in json.loads(done.stdout)}
    wanted = found["Std.HashMap.size_insert"]
    assert (wanted["imported"], wanted["module"]) == (False, "Std.Data.HashMap.Lemmas")
    assert "(m.insert k v).size" in wanted["signature"]


@pytest.mark.parametrize("arguments", [[" "], ["x", "--file", "no.lean"], ["x", "--limit", "0"]])
def test_search_refuses_bad_input_in_one_line(tactful, arguments):
    done = tactful("search", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


USER = "import Shapes.Area\nexample (n : Nat) : area n 1 = n := by sorry\n"


def build(toolchain, root, **modules):
    (root / "Shapes").mkdir(parents=True, exist_ok=True)
    (root / "lakefile.toml").write_text('name = "shapes"\n[[lean_lib]]\nname = "Shapes"\n')
    for name, text in modules.items():
        (root / "Shapes" / f"{name}.lean").write_text(text, "utf-8")
    command = [toolchain.lake, "build", *(f"Shapes.{name}" for name in modules)]
    subprocess.run(command, cwd=root, env=toolchain.environment, check=True, capture_output=True)


def retrieve(path, text, query=None):
    """What is offered at the `sorry`, and how many modules had to be indexed for it."""
    totals = [0]

    async def run():
        async with opened(path, text, lambda _, total: totals.append(total)) as (r, scope, goal):
            if query:
                return await r.search(scope, query, 10)
            return await r.for_goal(scope, goal, 32, wait=True)

    return asyncio.run(run()), max(totals)


@pytest.fixture
def shapes(toolchain, tmp_path, ask):
    ask(lambda retriever, scope, _: retriever.ready(scope))
    build(
        toolchain,
        tmp_path,
        Basic="def area (a b : Nat) := a * b\n",
        Area="import Shapes.Basic\ntheorem area_one (n) : area n 1 = n := Nat.mul_one n\n",
        More="import Shapes.Area\ntheorem area_zero (n) : area n 0 * 1 = 0 := rfl\n",
    )
    return tmp_path


def test_only_changed_modules_are_indexed_again(toolchain, shapes):
    found, indexed = retrieve(shapes / "Use.lean", USER)
    assert (found[0].name, found[0].module, indexed) == ("area_one", "Shapes.Area", 2)
    assert retrieve(shapes / "Use.lean", USER)[1] == 0
    renamed = "import Shapes.Basic\ntheorem area_unit (n) : area n 1 = n := Nat.mul_one n\n"
    build(toolchain, shapes, Area=renamed)
    found, indexed = retrieve(shapes / "Use.lean", USER)
    assert (found[0].name, indexed) == ("area_unit", 1)
    assert "area_one" not in names(found)


def test_a_file_is_not_offered_its_own_build_or_its_importers(shapes):
    text = "import Shapes.Basic\ntheorem area_one (n) : area n 1 = n := by sorry\n"
    for query in (None, "area"):
        found, _ = retrieve(shapes / "Shapes" / "Area.lean", text, query)
        assert found
        assert not {"area_one", "area_zero"} & set(names(found))


def test_a_pattern_finds_what_is_not_imported_and_a_damaged_module_is_passed_over(shapes):
    (shapes / ".lake/build/lib/lean/Shapes/Broken.olean").write_bytes(b"not an olean")
    found, _ = retrieve(shapes / "Use.lean", USER, "area _ 0")
    assert [(p.name, p.imported) for p in found] == [("area_zero", False)]


def test_answers_while_indexing_and_survives_a_damaged_index(toolchain, tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "libraries").symlink_to(cache_dir() / "libraries", target_is_directory=True)
    monkeypatch.setenv("TACTFUL_CACHE_DIR", str(cache))
    text = (
        "prelude\nimport Init.SimpLemmas\ntheorem mine (p : Prop) : (p ∧ True) = p := and_true p\n"
        "example (p : Prop) : (p ∧ True) = p := by sorry\n"
    )

    async def run():
        async with opened(tmp_path / "Early.lean", text) as (retriever, scope, goal):
            at_once = await retriever.for_goal(scope, goal, 10, wait=False)
            return names(at_once), names(await retriever.for_goal(scope, goal, 10, wait=True))

    at_once, in_the_end = asyncio.run(run())
    assert at_once == ["mine"]
    assert {"mine", "and_true"} <= set(in_the_end)
    [store] = cache.glob("index/*/*.sqlite")
    store.write_bytes(b"rubbish" * 1000)
    assert asyncio.run(run())[1] == in_the_end


def test_goes_on_when_none_of_our_lean_compiles(tmp_path, monkeypatch):
    sources = shutil.copytree(Path(copilot.lean.__file__).parent / "src", tmp_path / "src")
    for name in ("TactfulIndex", "TactfulPlugin"):
        (sources / f"{name}.lean").write_text("#check Lean.removedInTheNextRelease\n")
    monkeypatch.setenv("TACTFUL_LEAN_SOURCES", str(sources))

    async def run():
        async with opened(tmp_path / "Demo.lean", FILE) as (retriever, scope, goal):
            assert not scope.has_plugin
            found = await retriever.search(scope, "List.lenght_reverse", 1)
            found += await retriever.search(scope, "Twice a number.", 1)
            offered = await retriever.for_goal(scope, goal, 32, wait=True)
            return await retriever.describe(scope, found), names(offered)

    [found, documented], offered = asyncio.run(run())
    assert found.name == "List.length_reverse"
    assert (documented.name, documented.doc) == ("twice", "Twice a number.")
    assert found.signature.endswith("(as.reverse).length = as.length")
    assert {"Demo.twice_eq", "List.length_reverse"} <= set(offered)
    assert not {"Demo.current", "Demo.later", "Demo.twice_old"} & set(offered)


def test_the_editor_path_does_not_import_torch():
    code = (
        "import sys, copilot.premises.encoder as e; e.load_encoder().encode(['a = b']);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
