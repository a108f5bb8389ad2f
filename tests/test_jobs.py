"""Whole folders: in parallel, resumed, past failures, and on a cluster."""

import asyncio
import contextlib
import functools
import json
import logging
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from cluster import LOOPBACK, two_nodes, wait_until

from copilot.cli.jobs import run_with_progress
from copilot.project import jobs, journal
from copilot.project.fingerprint import surroundings
from copilot.project.jobs import Limits, run_tasks, width
from copilot.project.processes import Processes
from copilot.project.searches import SEARCH, fill, search_task
from copilot.project.tasks import GIGABYTE, Delivery, Needs, Task
from copilot.propose import SOURCE_NAMES
from copilot.system import kill_tree
from copilot.text import Document

# With one source, each goal has one proof, and no index is needed.
PLAIN = [f"--without={name}" for name in SOURCE_NAMES if name != "structure"]
GOAL = "example (p : Prop) (h : p) : p := sorry\n"
PROVED = "theorem t (p : Prop) (h : p) : p := by exact h\n"


def watched(folder, name, gate=None):
    """A file that notes each Lean process that reads it, and holds it up until `gate` exists."""
    log = folder / f"{name}.log"
    log.touch()
    wait = f"  while !(← System.FilePath.pathExists {json.dumps(str(gate))}) do IO.sleep 50\n"
    (folder / f"{name}.lean").write_text(
        "def note : IO Nat := do\n"
        f"  IO.FS.withFile {json.dumps(str(log))} .append"
        ' fun log => do log.putStrLn s!"{← IO.Process.getPID}"\n'
        f"{wait if gate else ''}  return 0\n"
        'macro "noted" : term => return Lean.quote ((unsafe unsafeIO note).toOption.getD 1)\n'
        f"def zero : Nat := noted\n{GOAL}",
        "utf-8",
    )
    return lambda: set(log.read_text().split())


@contextlib.contextmanager
def started(*args, env=None):
    command = [sys.executable, "-m", "copilot", *map(str, args)]
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill_tree(process.pid)


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def untimed(output):
    return json.loads(output, object_hook=lambda entry: {**entry, "seconds": None})


@pytest.fixture
def built(tmp_path, toolchain):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "P"\n')
    (tmp_path / "P").mkdir()
    (tmp_path / "P/A.lean").write_text(GOAL)
    (tmp_path / "P/B.lean").write_text("import P.A\n")
    (tmp_path / "P.lean").write_text("import P.B\n" + GOAL)

    def build():
        command = [toolchain.lake, "build", "P.B"]
        subprocess.run(command, cwd=tmp_path, env=toolchain.environment, check=True)

    build()
    return build


def test_a_killed_run_is_resumed_and_a_finished_one_is_not(tactful, tmp_path):
    gate = tmp_path / "gate"
    first, second = watched(tmp_path, "A"), watched(tmp_path, "B", gate)
    with started("prove", tmp_path, "-j", 2, *PLAIN) as run:
        assert "A.lean" in run.stdout.readline()
        wait_until(second, run)
        workers = psutil.Process(run.pid).children()
        run.kill()
    gate.touch()
    wait_until(lambda: all(map(has_ended, workers)))

    resumed = tactful("prove", tmp_path, "--json", "-j", 1, *PLAIN)
    assert "Took 1 of 2 files" in resumed.stderr
    assert (len(first()), len(second())) == (1, 2)
    fresh = tactful("prove", tmp_path, "--json", "-j", 1, *PLAIN)
    assert (len(first()), len(second())) == (2, 3)
    assert untimed(resumed.stdout) == untimed(fresh.stdout)
    assert json.loads(fresh.stdout)["closed"] == 2


def test_writing_a_file_does_not_fail_those_that_import_it(tactful, built, tmp_path):
    (tmp_path / "Z.lean").write_text("import P.B\n" + GOAL)
    done = tactful("prove", tmp_path, "--write", "-j", 1, *PLAIN)
    assert done.returncode == 0, done.stderr
    assert not any("sorry" in path.read_text() for path in tmp_path.glob("**/*.lean"))


def test_a_result_is_kept_under_all_that_decides_it(built, tmp_path):
    path = tmp_path / "P.lean"

    def key(seconds=10, without=(), text=GOAL):
        job = functools.partial(fill, seconds=seconds)
        return journal.key_of(search_task(job, path, Document(text), without))

    keys = [key(), key(seconds=5), key(without=("memory",)), key(text=GOAL * 2)]
    (tmp_path / "Other.lean").write_text(GOAL)
    assert key() == keys[0]
    (tmp_path / "P/A.lean").write_text("def far := 1\n")
    keys.append(key())
    built()
    keys.append(key())
    assert len(set(keys)) == len(keys)


def test_a_damaged_result_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("TACTFUL_CACHE_DIR", str(tmp_path))
    journal.record("key", Delivery(["omega"]))
    assert journal.recall("key") == Delivery(["omega"], resumed=True)
    (entry,) = tmp_path.glob("*/key")
    entry.write_text(entry.read_text().replace("omega", "omegb"))
    assert journal.recall("key") is None


def test_cores_and_memory_decide_how_many_run(monkeypatch):
    monkeypatch.setattr(jobs, "usable_cores", lambda: 16)
    assert width(100, SEARCH, None, 64 * GIGABYTE) == 8
    assert width(100, SEARCH, None, 7 * GIGABYTE) == 3
    assert width(100, SEARCH, 12, 64 * GIGABYTE) == 12
    assert width(100, SEARCH, 12, GIGABYTE) == 1
    assert width(1, SEARCH, 12, 64 * GIGABYTE) == 1


async def _process_id(bench):
    return os.getpid()


async def _crash(bench):
    os._exit(9)


async def _bug(bench):
    raise KeyError("nobody expected this")


def outcomes_of(*works):
    tasks, found = [Task(Path(work.__name__), work) for work in works], {}
    asyncio.run(run_tasks(tasks, Needs(1, 1), Limits(jobs=2), found.__setitem__))
    return [found[task] for task in tasks]


def test_one_file_needs_no_other_process():
    assert outcomes_of(_process_id) == [Delivery(os.getpid())]


def test_a_crash_costs_only_its_own_file():
    crash, bug, fine = outcomes_of(_crash, _bug, _process_id)
    assert "_crash died" in crash.error
    assert "nobody expected this" in bug.error
    assert fine.result not in (None, os.getpid())


async def _warn(bench):
    logging.getLogger("copilot").warning("a title: \x1b]0;mine\x07")


def test_a_warning_of_another_process_has_no_control_characters(capfd):
    tasks = [Task(Path(name), _warn) for name in "ab"]
    asyncio.run(run_with_progress(tasks, Needs(1, 1), Limits(jobs=2), lambda *_: None))
    assert capfd.readouterr().err == "tactful: a title: \ufffd]0;mine\ufffd\n" * 2


async def _hold(gate, bench):
    ballast = b"x" * (GIGABYTE // 8)
    gate.with_suffix(".held").touch()
    wait_until(gate.exists)
    return len(ballast)


def test_a_task_that_outgrows_the_budget_holds_back_the_next(tmp_path):
    gate = tmp_path / "gate"

    async def scenario(processes):
        first = asyncio.create_task(processes.perform(Task(gate, functools.partial(_hold, gate))))
        await asyncio.to_thread(wait_until, gate.with_suffix(".held").exists)
        second = asyncio.create_task(processes.perform(Task(gate, _process_id)))
        await asyncio.sleep(0)
        workers = len(multiprocessing.active_children())
        gate.touch()
        return workers, [outcome.error for outcome in await asyncio.gather(first, second)]

    with contextlib.closing(Processes(Needs(1, 1), GIGABYTE // 10)) as processes:
        assert asyncio.run(scenario(processes)) == (1, [None, None])


def test_a_wrong_cluster_address_gives_one_line(tactful, tmp_path):
    (tmp_path / "A.lean").write_text(GOAL)
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        silent = f"{LOOPBACK}:{deaf.getsockname()[1]}"
        for address, cause in [("local", "HOST:PORT"), (silent, "no Ray cluster answers")]:
            done = tactful("prove", tmp_path, "--ray", address)
            assert (done.returncode, done.stderr.count("\n")) == (2, 1)
            assert cause in done.stderr


def test_a_node_with_other_imports_is_refused(built, tmp_path):
    from copilot.project.cluster import _perform_on_node

    task = Task(tmp_path / "P.lean", _process_id)
    expected = surroundings(task.path)
    shutil.rmtree(tmp_path / ".lake/build")
    assert "other imports" in _perform_on_node(task, expected).error


def test_trace_goes_on_past_a_bad_file(tactful, tmp_path):
    (tmp_path / "A.lean").write_text("import Nowhere\n")
    (tmp_path / "B.lean").write_text(PROVED)
    done = tactful("trace", tmp_path, "-o", tmp_path / "out", "-j", 2, "--json")
    counts = json.loads(done.stdout)
    assert (done.returncode, counts["failed"], counts["proofs"]) == (2, 1, 1)
    assert "A.lean" in done.stderr


def test_a_cluster_that_loses_a_node_gives_the_local_results(tactful, toolchain, tmp_path):
    gate = tmp_path / "gate"
    readers = [watched(tmp_path, name, gate) for name in "AB"]
    (tmp_path / "C.lean").write_text("example (n : Nat) : n < 3 := sorry\n")
    (tmp_path / "D.lean").write_text("import Nowhere\n" + GOAL)
    prove = ["prove", tmp_path, "--json", *PLAIN]
    (proved := tmp_path / "Proved.lean").write_text(PROVED)
    with two_nodes(toolchain) as cluster:
        with started(*prove, "-j", 2, "--ray", cluster.address, env=cluster.settings) as run:
            # Each node has room for one search, so now both are in the middle of one.
            wait_until(lambda: all(reader() for reader in readers), run)
            assert cluster.hosts() == {LOOPBACK}
            kill_tree(cluster.second_node)
            gate.touch()
            remote = run.communicate(timeout=300)[0]
        assert sorted(len(reader()) for reader in readers) == [1, 2]
        on_cluster = ["--ray", cluster.address]
        (broken := tmp_path / "Broken.lean").write_text(PROVED.replace("exact h", "exact k"))
        others = [
            ["repair", broken, "--json", *PLAIN],
            ["status", tmp_path / "C.lean", "--json", *PLAIN],
        ]
        for command in others:
            far = tactful(*command, *on_cluster, env=cluster.settings)
            assert "error" in far.stdout and untimed(far.stdout) == untimed(
                tactful(*command).stdout
            )
        broken.unlink()
        tactful("trace", proved, "-o", tmp_path / "far", *on_cluster, env=cluster.settings)
    tactful("trace", proved, "-o", tmp_path / "near")
    far, near = (next(tmp_path.glob(f"{side}/modules/*")) for side in ("far", "near"))
    assert far.read_bytes() == near.read_bytes()
    local = tactful(*prove, "-j", 1)
    assert (run.returncode, untimed(remote)) == (local.returncode, untimed(local.stdout))
    assert (untimed(remote)["closed"], untimed(remote)["remaining"]) == (2, 1)
