"""A GGUF file loaded into llama.cpp, on the GPU as far as it fits."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

from llama_cpp import llama_cpp as llama

from copilot.model.completion import Request
from copilot.model.devices import find_gpus, layers_that_fit

MAX_SEQUENCES = 32
BATCH = 512
_LOG_ERROR = 4
_errors: list[str] = []


class LlamaError(Exception):
    """llama.cpp refused; the message is its own reason."""


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _LOG_ERROR:
        _errors.append(text.decode(errors="replace"))


def refusal() -> LlamaError:
    """The first error that llama.cpp logged is the cause. The others follow from it."""
    cause = _errors[0].split(": ", 1)[-1] if _errors else "llama.cpp gave no reason"
    _errors.clear()
    return LlamaError(" ".join(cause.split()))


class Weights:
    def __init__(self, path: Path, context: int, threads: int, use_gpu: bool, mapped: bool) -> None:
        self._load_mode = llama.LLAMA_LOAD_MODE_AUTO if mapped else llama.LLAMA_LOAD_MODE_NONE
        llama.llama_log_set(_keep_errors, ctypes.c_void_p())
        llama.llama_backend_init()
        self._path = os.fsencode(path)
        gpus = find_gpus() if use_gpu else []
        self.gpu_layers = 0
        if gpus:
            free = sum(gpu.free_bytes for gpu in gpus)
            self.gpu_layers = layers_that_fit(path.stat().st_size, self._count_layers(), free)
        # Free memory is only a guess at what the driver will grant.
        while not self._load(context, threads):
            error = refusal()
            if self.gpu_layers == 0:
                raise error
            self.gpu_layers //= 2
        self.layers = llama.llama_model_n_layer(self._model) + 1
        self.gpu = ", ".join(gpu.name for gpu in gpus) if self.gpu_layers else ""
        self._vocab: Any = llama.llama_model_get_vocab(self._model)
        self.vocabulary_size = llama.llama_vocab_n_tokens(self._vocab)
        self.trained_length = llama.llama_model_n_ctx_train(self._model)
        self.piece = functools.cache(self._piece)

    def _count_layers(self) -> int:
        params = llama.llama_model_default_params()
        params.vocab_only = True
        header = llama.llama_model_load_from_file(self._path, params)
        if not header:
            raise refusal()

        def value(key: bytes) -> bytes:
            buffer: Any = ctypes.create_string_buffer(128)
            llama.llama_model_meta_val_str(header, key, buffer, len(buffer))
            return bytes(buffer.value)

        blocks = value(value(b"general.architecture") + b".block_count")
        llama.llama_model_free(header)
        return int(blocks or 0) + 1  # the output counts as a layer

    def _load(self, context: int, threads: int) -> bool:
        params = llama.llama_model_default_params()
        params.n_gpu_layers = self.gpu_layers
        params.load_mode = self._load_mode
        no_devices = (ctypes.c_void_p * 1)()
        if self.gpu_layers == 0:
            params.devices = ctypes.addressof(no_devices)
        self._model: Any = llama.llama_model_load_from_file(self._path, params)
        if not self._model:
            return False
        settings = llama.llama_context_default_params()
        settings.n_ctx = context
        settings.n_batch = settings.n_ubatch = BATCH
        # The beams, and the prompt that they share.
        settings.n_seq_max = MAX_SEQUENCES + 1
        settings.kv_unified = True
        settings.n_threads = settings.n_threads_batch = threads
        self.context: Any = llama.llama_init_from_model(self._model, settings)
        if not self.context:
            llama.llama_model_free(self._model)
        return bool(self.context)

    def tokenize(self, request: Request) -> list[int]:
        text = self._as_chat(request) if request.chat else request.prompt.encode()
        tokens = (llama.llama_token * (len(text) + 4))()
        count = llama.llama_tokenize(
            self._vocab, text, len(text), tokens, len(tokens), True, request.chat
        )
        return list(tokens[:count])

    def _as_chat(self, request: Request) -> bytes:
        turns = [(b"system", request.system.encode()), (b"user", request.prompt.encode())]
        turns = [turn for turn in turns if turn[1]]
        messages = (llama.llama_chat_message * len(turns))(
            *(llama.llama_chat_message(*turn) for turn in turns)
        )
        template = llama.llama_model_chat_template(self._model, None) or b"chatml"
        text: Any = ctypes.create_string_buffer(sum(len(turn[1]) for turn in turns) + 4096)
        size = llama.llama_chat_apply_template(
            template, messages, len(turns), True, text, len(text)
        )
        if size < 0:
            raise LlamaError("llama.cpp does not know its chat template")
        return bytes(text.raw[:size])

    def _piece(self, token: int) -> bytes | None:
        """The bytes of a token, or None when it ends the text."""
        if llama.llama_vocab_is_eog(self._vocab, token):
            return None
        buffer = ctypes.create_string_buffer(1024)
        size = llama.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, False)
        return buffer.raw[:size]
