"""Adds a model from a catalogue name, a file, a folder, a hub repository or a server."""

import asyncio
import functools
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from copilot.errors import TactfulError
from copilot.model import store
from copilot.model.catalogue import listings, style_named
from copilot.model.convert import architecture_of, convert
from copilot.model.download import download, list_files
from copilot.model.llama import HOW_TO_ADD, has_llama_cpp
from copilot.model.model import Model
from copilot.model.remote import RemoteBackend
from copilot.paths import cache_dir

Report = Callable[[str, int, int], None]
_CHECKPOINT_FILE = (
    r"(config|tokenizer|tokenizer_config)\.json|chat_template\.jinja|model[\w-]*\.safetensors"
)


@dataclass(frozen=True)
class Wish:
    source: str
    name: str | None = None
    style: str | None = None
    quant: str = "Q8_0"
    served_as: str | None = None


def install(wish: Wish, report: Report) -> store.Entry:
    """Add the model and choose it. One that does not load changes nothing."""
    if listing := listings().get(wish.source):
        wish = replace(
            wish,
            source=listing.source,
            name=wish.name or listing.name,
            style=wish.style or listing.style,
        )
    entry = store.Entry(wish.name or _default_name(wish), wish.style or _default_style(wish.source))
    style_named(entry.style)
    store.check_name(entry.name)
    if any(added.name.lower() == entry.name.lower() for added in store.entries()):
        raise TactfulError(f"There is a model named {entry.name}. Remove it, or pass --name.")

    if _is_server(wish.source):
        entry = replace(entry, url=wish.source, served_as=asyncio.run(_served_model(wish)))
    elif not has_llama_cpp():
        raise TactfulError(f"A GGUF model needs llama.cpp. {HOW_TO_ADD}")
    elif Path(wish.source).is_file():
        entry = replace(entry, path=Path(wish.source).resolve())
        asyncio.run(_try_out(entry))
    else:
        target = store.folder() / f"{entry.name}.gguf"
        entry = replace(entry, path=target)
        if Path(wish.source).is_dir():
            convert(Path(wish.source), target, wish.quant, functools.partial(report, "Converting"))
        else:
            _from_hub(wish, target, report)
        try:
            asyncio.run(_try_out(entry))
        except TactfulError:
            target.unlink()
            raise
    store.add(entry, use=True)
    return entry


def _is_server(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _default_name(wish: Wish) -> str:
    if _is_server(wish.source):
        name = wish.served_as or "server"
    elif Path(wish.source).exists():
        name = Path(wish.source).absolute().name
    else:
        name = wish.source.partition(":")[0].rpartition("/")[2]
    return re.sub(r"[^\w.]+", "-", re.sub(r"[.-]gguf$", "", name.lower()))


def _default_style(source: str) -> str:
    """Other copies of a catalogue model carry its name."""
    for listing in listings().values():
        if listing.original.rpartition("/")[2].lower() in source.lower():
            return listing.style
    return "general"


async def _served_model(wish: Wish) -> str:
    server = RemoteBackend(wish.source, None)
    try:
        served = await server.served()
    finally:
        await server.close()
    matching = [name for name in served if wish.served_as in (None, name)]
    if len(matching) != 1:
        offered = ", ".join(served) or "no model"
        raise TactfulError(f"{wish.source} serves {offered}. Name one with --served-as.")
    return matching[0]


async def _try_out(entry: store.Entry) -> None:
    model = Model(entry)
    try:
        await model.check()
    finally:
        await model.close()


def _from_hub(wish: Wish, target: Path, report: Report) -> None:
    repository, _, wanted = wish.source.partition(":")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository) or repository.endswith(".gguf"):
        raise TactfulError(
            f"{wish.source} is no file, folder, hub repository or name in `tactful models list`."
        )
    files = list_files(repository)
    folder = cache_dir() / "downloads" / repository.replace("/", "--")
    folder.mkdir(parents=True, exist_ok=True)

    def get(file: str) -> Path:
        path = folder / Path(file).name
        if not path.exists():
            download(repository, file, path, functools.partial(report, f"Downloading {path.name}"))
        return path

    quantised = [file for file in files if file.endswith(".gguf")]
    if quantised or wanted:
        matching = [file for file in quantised if wanted.lower() in file.lower()]
        if len(matching) != 1:
            offered = ", ".join(quantised) or "no GGUF file"
            raise TactfulError(f"{repository} has {offered}. Name one as {repository}:FILE.")
        shutil.move(get(matching[0]), target)
    elif "config.json" in files:
        # Refuse before the gigabytes come.
        architecture_of(json.loads(get("config.json").read_bytes()))
        for file in files:
            if re.fullmatch(_CHECKPOINT_FILE, file):
                get(file)
        convert(folder, target, wish.quant, functools.partial(report, "Converting"))
    else:
        raise TactfulError(f"{repository} has neither a GGUF file nor a config.json.")
    shutil.rmtree(folder)
