"""How searches share the machine with one another and with other programs."""

import asyncio
import os
import random
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from copilot import system
from copilot.engine import Engine, cores, fill, fill_sorries
from copilot.load import Meter
from copilot.system import usable_cores
from copilot.text import applied


def machine(monkeypatch, count, taken):
    monkeypatch.setattr(cores, "usable_cores", lambda: count)
    monkeypatch.setattr(cores, "Meter", lambda: SimpleNamespace(others=lambda: taken))
    monkeypatch.setattr(cores, "is_in_background", lambda: True)
    return cores.Cores()


@pytest.mark.parametrize(
    ("count", "taken", "lanes", "rests"),
    [(16, 0.2, 16, False), (16, 2, 14, False), (2, 1, 1, False), (2, 1.3, 1, True)],
)
def test_a_long_search_takes_the_idle_cores(monkeypatch, count, taken, lanes, rests):
    shared, naps = machine(monkeypatch, count, taken), []

    async def sleep(seconds):
        naps.append(seconds)

    monkeypatch.setattr(cores, "asyncio", SimpleNamespace(sleep=sleep))
    asyncio.run(shared.give_way(0.5))
    assert (shared.lanes(0.5), naps) == (count, [])
    asyncio.run(shared.give_way(2))
    assert (shared.lanes(2), bool(naps)) == (lanes, rests)
    with shared.searching(), shared.searching():
        assert shared.lanes(2) == max(1, lanes // 2)


def test_the_meter_does_not_take_our_own_children_for_others():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as child:
        meter = Meter()
        meter.others()
        time.sleep(0.8)
        others = meter.others()
        child.kill()
    assert others < usable_cores() - 0.02


def test_a_process_starves_beside_idle_cores_that_it_may_not_use(monkeypatch):
    def cpu_times(percpu):
        return [SimpleNamespace(idle=0.0), SimpleNamespace(idle=time.monotonic())]

    monkeypatch.setattr(system.psutil, "cpu_times", cpu_times)
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="linux"))
    for allowed, starves in [({0}, True), ({0, 1}, False)]:
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, it=allowed: it, raising=False)
        assert asyncio.run(system.is_starved(os.getpid())) == starves


def test_turns_keep_their_order_and_their_limit():
    chance, inside, order = random.Random(1), [], []

    async def job(turns, number):
        async with turns.take():
            order.append(number)
            inside.append(number)
            assert len(inside) <= 3
            await asyncio.sleep(chance.random() / 500)
            inside.remove(number)

    async def run():
        turns = cores.Turns(lambda: chance.randrange(4))
        await asyncio.gather(*(job(turns, number) for number in range(50)))

    asyncio.run(run())
    assert order == list(range(50))


SORRIES = """\
@[irreducible] def f (n : Nat) := n + n
theorem first (n : Nat) : f n = 2 * n := by
  sorry
theorem wrong (n : Nat) : n < 5 := by
  sorry
theorem uses_wrong : 7 < 5 := by sorry
theorem apart (a b : Nat) : a + b = b + a ∧ a ≤ a + b := ⟨sorry, sorry⟩
theorem after_false (n : Nat) : n < 2 := by
  have h : n < 1 := sorry
  sorry
opaque P : Nat → Prop
axiom step : P n → P (n + 1)
theorem start (h : P 0) : P 1 := sorry
theorem second (h : P 0) : P 1 ∧ P 1 := sorry
"""


@pytest.fixture
def filled(tmp_path, monkeypatch):
    async def run(text, count):
        monkeypatch.setattr(fill, "usable_cores", lambda: count)
        async with Engine(["model"]) as engine:
            return await fill_sorries(engine, tmp_path / "A.lean", text, 30)

    return lambda text, count: asyncio.run(run(text, count))


def test_nothing_is_proved_from_a_step_that_is_refuted_late(filled):
    text = """\
macro "plausible" : tactic => `(tactic| fail "Found a counter-example")
opaque P : Nat → Prop
@[simp] theorem gap : P 0 := by assumption
theorem late (Q : Prop) (k : P 0 → Q) : Q := by
  have h : P 0 := sorry
  sorry
"""
    assert [filling.answer.result.kind for filling in filled(text, 4)] == ["false", "open"]


def test_sorries_side_by_side_end_as_they_do_one_by_one(tmp_path, toolchain, filled):
    one, many = (filled(SORRIES, count) for count in (1, 4))
    expected = ["proved", "false", "false", "proved", "proved", "false", "open", "proved", "proved"]
    for fillings in (one, many):
        assert [filling.answer.result.kind for filling in fillings] == expected
    (tmp_path / "A.lean").write_text(applied([f.edit for f in many if f.edit], SORRIES), "utf-8")
    checked = subprocess.run([toolchain.lean, tmp_path / "A.lean"], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout.count("declaration uses")) == (0, 3)
