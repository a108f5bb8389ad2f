import asyncio
import json
import os
import sys
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
import torch

from copilot.engine import Engine
from copilot.learn import learned
from copilot.learn.dataset import read_dataset, write_dataset
from copilot.learn.examples import examples_of
from copilot.learn.exercises.algebra import algebra_file
from copilot.learn.exercises.relations import relations_file
from copilot.learn.network import Network, load_network, save_network
from copilot.learn.rehearsal import rehearsals
from copilot.learn.statements import Found, search, statements_in, write_found
from copilot.model import Model, PremiseText, Query, store
from copilot.model.llama import HOW_TO_ADD, has_llama_cpp
from copilot.model.prompt import slot_prompt
from copilot.model.vocabulary import END, tokens

UNSEEN = Query(
    "x y : ℝ\nhxy : Wobbly x\n⊢ Steady (∑ i, damp x)",
    (
        PremiseText("wobbly_zero", "wobbly_zero : Wobbly 0"),
        PremiseText("steady_damp", "steady_damp {a : ℝ} (h : Wobbly a) : Steady (∑ i, damp a)"),
    ),
)
# Ends a process that loads both faiss and torch, as macOS would.
NEVER_BOTH = """import os, sys
def watch(event, args):
    if event == "import" and args[0] in ("faiss", "torch"):
        if {"faiss", "torch"} <= {args[0], *sys.modules}:
            os._exit(70)
sys.addaudithook(watch)
"""


def samples(entry, query):
    if not has_llama_cpp():
        pytest.skip(HOW_TO_ADD)

    async def run():
        model = Model(entry)
        try:
            return await model.sample(query, 16)
        finally:
            await model.close()

    return asyncio.run(run())


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("TACTFUL_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="module")
def habit(tactful, tmp_path_factory):
    """A project whose author always ends with the same odd tactic."""
    folder = tmp_path_factory.mktemp("habit")
    proof = "by\n  first | contradiction | omega\n"
    text = "".join(f"theorem t{i} (n : Nat) : n < n + {i + 1} := {proof}" for i in range(40))
    (folder / "Habit.lean").write_text(text)
    assert tactful("trace", folder / "Habit.lean", "-o", folder / "traced").returncode == 0
    return folder


def test_the_built_in_model_applies_a_lemma_that_it_has_never_seen():
    assert "exact steady_damp hxy" in [s.text for s in samples(store.find("built-in"), UNSEEN)]


def test_the_built_in_model_points_only_at_what_is_there_and_varies_its_tactics():
    query = replace(UNSEEN, goal="x✝ : ℝ\nh✝ : Wobbly x✝\n⊢ Steady (∑ i, damp x✝)")
    found = [sample.text for sample in samples(store.find("built-in"), query)]
    assert len(found) == 16
    assert max(Counter(tactic.split()[0] for tactic in found).values()) <= 4
    assert all(tactic.count("steady_damp") <= 1 and tactic[0].islower() for tactic in found)


def test_llama_cpp_and_torch_agree_on_the_built_in_model():
    entry, prompt = store.find("built-in"), slot_prompt(UNSEEN)
    best = samples(entry, UNSEEN)[0]
    answer = [*prompt.encode(best.text), END]
    ids = torch.tensor([tokens()[token] for token in (*prompt.tokens, *answer)])
    logprobs = load_network(entry.path, "cpu")(ids[None, :-1])[0][0].log_softmax(-1)
    chosen = logprobs.gather(1, ids[1:, None])[-len(answer) :]
    assert chosen.sum().item() == pytest.approx(best.logprob, abs=0.15)


def test_weights_survive_the_file(tmp_path):
    network = Network(128, 1)
    save_network(network, tmp_path / "m.gguf")
    loaded = load_network(tmp_path / "m.gguf", "cpu")
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), atol=1e-3, rtol=0)


def test_generated_exercises_check_and_never_see_what_comes_later(tactful, tmp_path):
    (tmp_path / "A.lean").write_text(algebra_file(Random(1)), encoding="utf-8")
    (tmp_path / "R.lean").write_text(f"namespace R\n{relations_file(Random(1))}", encoding="utf-8")
    with (tmp_path / "A.lean").open("a", encoding="utf-8") as file:
        file.write("\ntheorem own (n : Nat) : n + 0 = n := by simp\naxiom later (n) : n + 0 = n\n")
    counts = json.loads(tactful("trace", tmp_path, "-o", tmp_path / "out", "--json").stdout)
    assert counts["proofs"] > 10 * max(counts["broken"], 10)
    dataset = read_dataset(tmp_path / "out")
    foreign = {premise.name for premise in dataset.premises if premise.path == "R.lean"}
    for step in rehearsals(dataset, examples_of(dataset.theorems), "cpu"):
        offered = {premise.name for premise in step.draw(Random(0))[0].premises}
        if step.example.theorem.path == "A.lean":
            assert offered and not offered & {"own", "later", *foreign}


def test_learning_picks_up_a_habit_and_can_be_undone(tactful, data, habit):
    run = tactful("learn", habit / "Habit.lean", "--json")
    outcome = json.loads(run.stdout)
    assert outcome["kept"] and outcome["after"]["loss"] < outcome["before"]["loss"] / 2
    query = Query("k : Nat\n⊢ k < k + 77")
    assert "first | contradiction | omega" in [s.text for s in samples(store.chosen(), query)]
    assert tactful("learn", "--undo").returncode == 0
    assert store.chosen().name == "built-in"
    assert "nothing to undo" in tactful("learn", "--undo").stderr


def test_learning_takes_in_the_proofs_that_it_finds_and_writes_none(tactful, data, tmp_path):
    text = "".join(f"theorem t{i} (n : Nat) : n < n + {i + 1} := by\n  sorry\n" for i in range(40))
    (path := tmp_path / "Open.lean").write_text(text)
    (tmp_path / "sitecustomize.py").write_text(NEVER_BOTH)
    hooked = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    outcome = json.loads(tactful("learn", path, "--minutes", 0.02, "--json", env=hooked).stdout)
    assert outcome["steps"] + outcome["before"]["steps"] == 40
    assert path.read_text() == text


def test_expert_iteration_keeps_the_shortest_proof_and_never_sees_the_reference(tmp_path):
    (path := tmp_path / "A.lean").write_text(
        "theorem hard : ∃ a b, 1 < a ∧ 1 < b ∧ a * b = 829348951 := by\n"
        "  exact ⟨7919, 104729, by decide⟩\n"
        "theorem easy (n : Nat) : n < n + 1 := by\n  apply Nat.lt_succ_self\n",
        "utf-8",
    )
    easy, hard = statements = statements_in([path])
    best = {easy: Found(" by\n  first | contradiction | exact Nat.lt_succ_self n", False)}

    async def run():
        async with Engine() as engine:
            await search(engine, statements, 3, best)

    asyncio.run(run())
    write_found(statements, best, tmp_path / "found")
    assert hard not in best and "contradiction" not in best[easy].proof
    found = (tmp_path / "found" / "A.lean").read_text("utf-8")
    assert "829348951 := sorry\n" in found and found.endswith(best[easy].proof + "\n")


def test_a_model_that_got_worse_is_not_kept(tactful, data, habit, tmp_path):
    def contrary(theorem):
        steps = tuple(replace(step, tactic="omega") for step in theorem.steps)
        return theorem if theorem.split == "train" else replace(theorem, steps=steps)

    dataset = read_dataset(habit / "traced")
    write_dataset(replace(dataset, theorems=tuple(map(contrary, dataset.theorems))), tmp_path)
    assert not json.loads(tactful("learn", "--data", tmp_path, "--json").stdout)["kept"]
    assert store.find("learned") is None


def test_undo_goes_back_one_model_and_a_chosen_model_stays_chosen(data, tmp_path):
    store.add(store.Entry("mine", "slots", tmp_path / "mine.gguf"), use=True)
    for content in (b"first", b"second"):
        (tmp_path / "new").write_bytes(content)
        assert not learned.keep(tmp_path / "new")
    assert learned.undo()
    assert learned.starting_point().read_bytes() == b"first"
    assert store.chosen().name == "mine"


def test_too_few_proofs_is_an_error(tactful, data, tmp_path):
    (tmp_path / "A.lean").write_text("example : True := by trivial\n")
    run = tactful("learn", tmp_path / "A.lean")
    assert run.returncode == 2
    assert "Too few proofs" in run.stderr
