"""What `tactful doctor` says about the model."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from copilot.errors import Check, TactfulError
from copilot.model import store
from copilot.model.catalogue import listings
from copilot.model.devices import Gpu, memory_needed
from copilot.model.llama import HOW_TO_ADD, has_llama_cpp
from copilot.model.local import LocalBackend, Placement
from copilot.model.model import Model

_GPU_BUILD = (
    'With an NVIDIA GPU, run `CMAKE_ARGS="-DGGML_CUDA=on" tactful setup --model compiled`; '
    "with AMD or Intel, -DGGML_VULKAN=on."
)


def diagnose() -> list[Check]:
    """Loads the model to see where it runs. No finding is fatal: the other sources need none."""
    # A thread, because the caller may be inside an event loop of its own.
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(lambda: asyncio.run(_checks())).result()
        except TactfulError as error:
            return [Check("model", "warning", str(error))]


async def _checks() -> list[Check]:
    entry = store.chosen()
    if entry is None:
        return [Check("model", "warning", "There is no model.", "See `tactful models list`.")]
    if entry.path and not has_llama_cpp():
        detail = "llama.cpp is not installed, so the model is off."
        return [Check("model", "warning", detail, HOW_TO_ADD)]
    backend = Model(entry).backend
    try:
        if isinstance(backend, LocalBackend):
            gpus = await backend.gpus()
            return [_placement_check(entry.name, await backend.placement(), gpus), gpu_check(gpus)]
        from copilot.model.remote import RemoteBackend

        assert isinstance(backend, RemoteBackend)
        await backend.served()
        return [Check("model", "ok", f"{entry.name}, on the server at {entry.url}")]
    finally:
        await backend.close()


def _placement_check(name: str, placement: Placement, gpus: list[Gpu]) -> Check:
    if not gpus:
        return Check("model", "ok", f"{name}, on the CPU")
    if placement.gpu_layers >= placement.layers:
        return Check("model", "ok", f"{name}, on {placement.gpu}")
    detail = f"{name}, with {placement.gpu_layers} of {placement.layers} layers on the GPU"
    return Check("model", "warning", detail, "Free some GPU memory, or use a smaller model.")


def gpu_check(gpus: list[Gpu]) -> Check:
    """Names the model that suits this machine."""
    if not gpus:
        detail = f"llama.cpp sees none, and the built-in model suits a CPU best. {_GPU_BUILD}"
        return Check("GPU", "ok", detail)
    free = sum(gpu.free_bytes for gpu in gpus)
    fitting = (m.name for m in listings().values() if memory_needed(int(m.gigabytes * 1e9)) <= free)
    best = next(fitting, None)
    advice = f"`tactful models add {best}` suits it" if best else "the built-in model suits it"
    names = ", ".join(gpu.name for gpu in gpus)
    return Check("GPU", "ok", f"{names} with {free / 1e9:.1f} GB free: {advice}.")
