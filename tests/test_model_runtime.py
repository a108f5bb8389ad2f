"""Conversion, sampling and the model's process, with real llama.cpp on tiny random models."""

import asyncio
import contextlib
import hashlib
import http.server
import json
import math
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import httpx2
import numpy as np
import psutil
import pytest
import tokenizers
import torch
import transformers

from copilot.errors import TactfulError
from copilot.model import Model, Query, diagnose, open_model, store
from copilot.model.beams import Score, best_extensions
from copilot.model.completion import Request
from copilot.model.convert import convert
from copilot.model.devices import layers_that_fit
from copilot.model.llama import HOW_TO_ADD, has_llama_cpp
from copilot.model.local import LocalBackend
from copilot.model.remote import RemoteBackend
from copilot.paths import cache_dir

pytestmark = pytest.mark.skipif(not has_llama_cpp(), reason=HOW_TO_ADD)

GOAL = "n : ℕ\nh : 0 < n\n⊢ ∑ i ∈ range n, i ≠ 12"
ENDLESS = Request(GOAL, 32, 3000, temperature=1.0)
LLAMA_3 = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


@pytest.fixture(autouse=True)
def _empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("TACTFUL_DATA_DIR", str(tmp_path / "data"))


def write_checkpoint(folder, family="llama", dtype=torch.float32, **settings):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=300,
        special_tokens=["<|endoftext|>"],
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
    )
    tokenizer.train_from_iterator([GOAL, "simp omega exact induction constructor"], trainer)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        max_position_embeddings=4096,
        initializer_range=0.2,
        bos_token_id=0,
        eos_token_id=0,
        **settings,
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter) * (parameter.ndim == 1)
        # Like a trained model, it writes whole characters.
        for token in range(config.vocab_size):
            if token == 0 or not tokenizer.decode([token]).isascii():
                model.lm_head.weight[token] = 0
    model.to(dtype).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints") / "Tiny"
    write_checkpoint(folder)
    return folder


@pytest.fixture(scope="module")
def gguf(checkpoint):
    convert(checkpoint, checkpoint.parent / "tiny.gguf", "F32")
    return checkpoint.parent / "tiny.gguf"


def with_backend(backend, work):
    async def run():
        try:
            return await asyncio.wait_for(work(backend), 120)
        finally:
            await backend.close()

    return asyncio.run(run())


def complete(path, request):
    return with_backend(LocalBackend(path, 4096), lambda backend: backend.complete(request))


def workers():
    return [
        child for child in psutil.Process().children() if "copilot.model.worker" in child.cmdline()
    ]


def plain_beam_search(model, tokenizer, count, length):
    prompt, beams = tokenizer.encode(GOAL).ids, [([], 0.0)]
    for _ in range(length):
        with torch.no_grad():
            logits = model(torch.tensor([prompt + tokens for tokens, _ in beams])).logits[:, -1]
        grown = [
            ([*tokens, token], score + logprob)
            for (tokens, score), row in zip(beams, logits.log_softmax(-1).tolist(), strict=True)
            for token, logprob in enumerate(row)
        ]
        beams = sorted(grown, key=lambda beam: -beam[1])[:count]
    return {tokenizer.decode(tokens): score for tokens, score in beams}


@pytest.mark.parametrize(
    ("family", "dtype", "settings"),
    [
        ("llama", torch.bfloat16, {"tie_word_embeddings": False}),
        ("llama", torch.float32, {"tie_word_embeddings": True, "rope_parameters": LLAMA_3}),
        ("qwen2", torch.float16, {}),
        ("qwen3", torch.float32, {}),
    ],
)
def test_a_converted_model_writes_what_transformers_writes(tmp_path, family, dtype, settings):
    write_checkpoint(tmp_path, family, dtype, **settings)
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32)
    tokenizer = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    convert(tmp_path, tmp_path / "model.gguf", "F32")
    expected = plain_beam_search(model, tokenizer, 8, 4)
    found = complete(tmp_path / "model.gguf", Request(GOAL, 8, 4))
    shared = [completion for completion in found if completion.text in expected]
    # Half-precision attention may swap two beams that all but tie.
    assert len(shared) >= 6
    for completion in shared:
        assert completion.logprob == pytest.approx(expected[completion.text], abs=0.05)


def test_quantising_shrinks_the_file_and_keeps_the_likely_tokens(checkpoint, gguf, tmp_path):
    convert(checkpoint, tmp_path / "small.gguf")
    assert (tmp_path / "small.gguf").stat().st_size < gguf.stat().st_size / 2.5
    exact = {c.text: c.logprob for c in complete(gguf, Request(GOAL, 16, 1))}
    for completion in complete(tmp_path / "small.gguf", Request(GOAL, 4, 1)):
        assert completion.logprob == pytest.approx(exact[completion.text], abs=0.3)


def test_an_earlier_prompt_leaves_no_trace(gguf):
    async def work(backend):
        prompts = [GOAL, GOAL + " + 1", GOAL, GOAL[:9], "x" * 1500, GOAL, GOAL]
        answers = [await backend.complete(Request(prompt, 6, 3)) for prompt in prompts]
        return [answer for prompt, answer in zip(prompts, answers, strict=True) if prompt == GOAL]

    first, *later = with_backend(LocalBackend(gguf, 2048), work)
    for answer in later:
        assert [c.logprob for c in answer] == pytest.approx([c.logprob for c in first], abs=0.05)
        assert answer[0].text == first[0].text


def test_a_stop_string_ends_a_text_and_is_left_out(gguf):
    stop = complete(gguf, Request(GOAL, 1, 1))[0].text
    found = complete(gguf, Request(GOAL, 4, 3, stops=(stop,)))
    assert (found[0].text, found[0].finished) == ("", True)
    assert not any(stop in completion.text for completion in found)
    assert not all(completion.finished for completion in found)


def test_a_prompt_too_long_gets_nothing_and_a_full_cache_ends_the_texts(gguf):
    async def work(backend):
        return await backend.complete(Request("x" * 900, 4, 4)), await backend.complete(ENDLESS)

    nothing, cut = with_backend(LocalBackend(gguf, 256), work)
    assert nothing == []
    assert len(cut) == 32
    assert not all(completion.finished for completion in cut)


def test_stochastic_beams_draw_texts_as_often_as_they_are_likely():
    random = np.random.default_rng(0)
    first, second = np.log([[0.7, 0.3]]), np.log([[0.5, 0.5], [0.9, 0.1]])
    drawn = Counter()
    for _ in range(3000):
        heads = best_extensions(first.astype(np.float32), [Score()], 2, 1.0, random)
        logits = second[[head.token for head in heads]].astype(np.float32)
        best, other = best_extensions(logits, [head.score for head in heads], 2, 1.0, random)
        assert (best.row, best.token) != (other.row, other.token)
        drawn[heads[best.row].token, best.token] += 1
    for (head, tail), times in drawn.items():
        assert times / 3000 == pytest.approx(
            math.exp(first[0, head] + second[head, tail]), abs=0.03
        )
    assert len(drawn) == 4


def test_cancelled_work_stops_and_the_next_request_is_answered(gguf):
    async def work(backend):
        await backend.placement()
        (worker,) = workers()
        # Together they would take far longer than this test may.
        endless = [asyncio.create_task(backend.complete(ENDLESS)) for _ in range(2000)]
        await asyncio.sleep(0.3)
        for task in endless:
            task.cancel()
        await asyncio.wait(endless)
        return await backend.complete(Request(GOAL, 3, 2)), workers() == [worker]

    found, same_process = with_backend(LocalBackend(gguf, 16384), work)
    assert len(found) == 3
    assert same_process
    assert workers() == []


def test_a_crash_costs_one_request_at_most(gguf):
    async def crash_during(backend, request):
        await backend.placement()
        (worker,) = workers()
        worker.suspend()
        asking = asyncio.create_task(backend.complete(request))
        await asyncio.sleep(0.05)
        worker.kill()
        return await asking

    async def work(backend):
        assert len(await crash_during(backend, Request(GOAL, 3, 2))) == 3
        with pytest.raises(TactfulError, match=r"^llama.cpp crashed on .*tiny.gguf: [^\n]*$"):
            await crash_during(backend, Request(GOAL, 3, 2))
        assert len(await backend.complete(Request(GOAL, 3, 2))) == 3

    with_backend(LocalBackend(gguf, 512), work)


def test_an_unused_model_closes_and_starts_again(gguf, monkeypatch):
    monkeypatch.setattr("copilot.model.local.IDLE_SECONDS", 0.2)

    async def work(backend):
        await backend.placement()
        while workers():
            await asyncio.sleep(0.05)
        return await backend.complete(Request(GOAL, 3, 2))

    assert len(with_backend(LocalBackend(gguf, 512), work)) == 3


def test_the_worker_does_not_outlive_a_killed_parent(gguf):
    script = f"""
import asyncio, pathlib
from copilot.model.local import LocalBackend, Request
async def main():
    backend = LocalBackend(pathlib.Path({str(gguf)!r}), 16384)
    print(await backend.placement(), flush=True)
    await asyncio.gather(*(backend.complete({ENDLESS!r}) for _ in range(2000)))
asyncio.run(main())"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = psutil.Process(parent.pid).children()
        parent.kill()
    deadline = time.monotonic() + 30
    with contextlib.suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"<html>", lambda data: data[:-5000]])
def test_a_broken_file_gives_one_line_and_changes_nothing(gguf, tmp_path, tactful, damage):
    (tmp_path / "bad.gguf").write_bytes(damage(gguf.read_bytes()))
    done = tactful("models", "add", tmp_path / "bad.gguf")
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert "bad.gguf is not a usable GGUF model" in line
    assert store.find("bad") is None


def test_a_model_that_breaks_later_raises_and_doctor_says_why(gguf, tmp_path):
    store.add(store.Entry("mine", "general", shutil.copy(gguf, tmp_path / "mine.gguf")), use=True)
    assert [(check.name, check.status) for check in diagnose()] == [("model", "ok"), ("GPU", "ok")]
    (tmp_path / "mine.gguf").write_text("gone")
    with pytest.raises(TactfulError, match="not a usable GGUF"):
        with_backend(open_model(), lambda model: model.sample(Query(GOAL), 4))
    (check,) = diagnose()
    assert check.status == "warning"
    assert "mine.gguf" in check.detail


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not list what a process maps")
def test_a_small_model_leaves_its_file_free_to_be_replaced(gguf):
    async def work(backend):
        await backend.complete(Request(GOAL, 1, 1))
        (worker,) = workers()
        return [held.path for held in [*worker.memory_maps(), *worker.open_files()]]

    assert str(gguf) not in with_backend(LocalBackend(gguf, 4096), work)


def test_add_use_and_remove(checkpoint, gguf, tactful):
    def listed():
        return json.loads(tactful("models", "--json", "list").stdout)

    assert tactful("models", "add", checkpoint).returncode == 0
    assert "Remove it, or pass --name" in tactful("models", "add", gguf).stderr
    assert tactful("models", "add", gguf, "--name", "own", "--style", "goedel").returncode == 0
    assert (listed()["chosen"], open_model().kind) == ("own", "proof")
    assert tactful("models", "use", "tiny").returncode == 0
    converted = open_model().entry.path
    assert converted.is_file()
    for name in ("tiny", "own"):
        assert tactful("models", "remove", name).returncode == 0
    assert gguf.exists()
    assert not converted.exists()
    assert {model["name"] for model in listed()["models"]} <= {store.BUILT_IN}


class Hub(http.server.BaseHTTPRequestHandler):
    """The two kinds of request that a download makes, for the files in `server.files`."""

    def do_HEAD(self):
        listing = {"id": "a/b", "siblings": [{"rfilename": name} for name in self.server.files]}
        body = self.server.files.get(self.path.rpartition("/")[2], json.dumps(listing).encode())
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


def test_a_catalogue_name_and_a_checkpoint_come_from_the_hub(checkpoint, gguf, tactful, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "TACTFUL_CACHE_DIR": str(tmp_path / "cache"),
        }
        hub.files = {"m.Q8_0.gguf": b"", "m.Q4_K_M.gguf": gguf.read_bytes()}
        assert "Name one as a/b:FILE" in tactful("models", "add", "a/b", env=env).stderr
        assert tactful("models", "add", "bfs-prover-v2-7b", env=env).returncode == 0
        hub.files = {path.name: path.read_bytes() for path in checkpoint.iterdir()}
        assert tactful("models", "add", "a/b", "--quant", "q4_0", env=env).returncode == 0
        hub.shutdown()
    listed = store.find("bfs-prover-v2-7b")
    assert (listed.style, listed.path.read_bytes()) == ("bfs-prover", gguf.read_bytes())
    assert store.chosen().name == "b"
    assert not list((tmp_path / "cache").rglob("*.safetensors"))


def test_a_chat_model_gets_its_template(gguf):
    plain, chat = (complete(gguf, Request(GOAL, 2, 2, chat=chat)) for chat in (False, True))
    wrapped = f"<|im_start|>user\n{GOAL}<|im_end|>\n<|im_start|>assistant\n"
    assert chat == complete(gguf, Request(wrapped, 2, 2)) != plain


def test_layers_go_to_the_gpu_as_far_as_they_fit():
    fitting = [layers_that_fit(5 * 2**30, 29, gigabytes * 2**30) for gigabytes in range(9)]
    assert fitting == sorted(fitting)
    assert (fitting[0], fitting[-1]) == (0, 29)
    assert all(layers / 29 * 5 <= gigabytes for gigabytes, layers in enumerate(fitting))


def llama_server():
    """The one on PATH, or else conda-forge's, which is kept in the cache."""
    prefix = cache_dir() / "test-llama-server"
    search = os.pathsep.join(
        [os.environ["PATH"], *(str(prefix / it) for it in ("bin", "Library/bin"))]
    )
    if not shutil.which("llama-server", path=search):
        script = Path(__file__).parents[1] / ".ci" / "conda_install.py"
        subprocess.run([sys.executable, script, "llama.cpp * cpu*", prefix], check=True)
    return shutil.which("llama-server", path=search)


@pytest.fixture(scope="module")
def server(gguf):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --alias tiny --api-key secret".split()
    with subprocess.Popen(
        [llama_server(), "--model", gguf, *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(httpx2.TransportError):
                    if httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                time.sleep(0.1)
            assert process.poll() is None
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_llama_server_gives_the_texts_and_log_probabilities_of_the_file(
    server, gguf, tactful, monkeypatch
):
    with pytest.raises(TactfulError, match=r"401.*TACTFUL_API_KEY"):
        with_backend(RemoteBackend(server, "tiny"), lambda b: b.complete(Request(GOAL, 2, 1)))
    monkeypatch.setenv("TACTFUL_API_KEY", "secret")
    assert "serves tiny" in tactful("models", "add", server, "--served-as", "other").stderr
    assert tactful("models", "add", server).returncode == 0
    assert [check.status for check in diagnose()] == ["ok"]
    request = Request(GOAL, 32, 1, temperature=0.3)
    drawn = with_backend(open_model().backend, lambda backend: backend.complete(request))
    local = {c.text: c.logprob for c in complete(gguf, Request(GOAL, 32, 1))}
    assert len({completion.text for completion in drawn}) == len(drawn) < 32
    assert drawn[0].logprob == pytest.approx(local[drawn[0].text], abs=0.05)
    chat = Request(GOAL, 2, 3, temperature=0.3, chat=True, system="Be brief.")
    assert with_backend(open_model().backend, lambda backend: backend.complete(chat))[0].text


def test_a_server_that_is_down_gives_one_line():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        model = Model(store.Entry("down", "general", url=url))
        with pytest.raises(TactfulError, match=r"^Cannot reach the model server at [^\n]*$"):
            with_backend(model, lambda model: model.sample(Query(GOAL), 4))
