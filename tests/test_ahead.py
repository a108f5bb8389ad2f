"""What a search ahead of the cursor must keep to itself."""

import asyncio
import subprocess

from copilot.engine import Engine
from copilot.server.documents import Revision
from copilot.server.options import Options
from copilot.server.searches import Searches
from copilot.text import Document


async def type_by(path, statement, between=lambda: None):
    """The search ahead ends before `by` is typed. Gives what the user heard until and after."""
    ended, problems, shown = asyncio.Event(), [], []

    def on_change(job):
        if job.revision.version > 0:
            shown.extend(job.answer.suggestions)
        elif job.ended.is_set():
            ended.set()

    async def ask(version, raw, mode):
        searches.edited(path.as_uri(), revision := Revision(path.as_uri(), version, Document(raw)))
        return (await searches.answer(revision, len(revision.text), mode))[0]

    async with Engine(["model", "premises", "memory"]) as engine:
        searches = Searches(engine, Options(), on_change, problems.append, lambda _: None)
        await ask(1, statement, "typing")
        await asyncio.wait_for(ended.wait(), 300)
        early = list(problems)
        between()
        answer = await ask(2, f"{statement} by\r\n  ", "invoked")
        searches.edited(path.as_uri(), None)
    return early, problems, shown, answer


def test_a_proof_from_before_an_import_was_rebuilt_is_never_shown(toolchain, tmp_path):
    def build(value):
        (tmp_path / "Base.lean").write_text(f"def k := {value}\n")
        command = [toolchain.lake, "build", "Base"]
        subprocess.run(command, cwd=tmp_path, env=toolchain.environment, check=True)

    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Base"\n')
    build(7)
    typing = type_by(tmp_path / "Use.lean", "import Base\r\nexample : k = 7 :=", lambda: build(8))
    _, _, shown, answer = asyncio.run(typing)
    assert answer.refutation
    assert not any(one.closes for one in shown)


def test_a_problem_is_told_only_of_a_text_that_was_typed(tmp_path):
    statement = """import Lean
elab_rules : term | `(by $_) => IO.Process.forceExit 1
example : 1 = 1 :="""
    early, problems, _, _ = asyncio.run(type_by(tmp_path / "A.lean", statement))
    assert early == []
    assert problems[0].startswith("Lean stopped")
