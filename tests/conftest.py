import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import copilot
from copilot.lean.toolchain import Toolchain, installed_prefix
from copilot.model import llama, store

# These need resource limits, shell scripts and a terminal device.
collect_ignore = ["test_faults.py", "test_terminal.py"] if sys.platform == "win32" else []


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    """Tests share the cache, which is slow to fill, but never see the user's models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TACTFUL_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        # A test that moves the cache must still find a Lean that was installed there.
        patch.setenv("PATH", os.pathsep.join([os.environ["PATH"], str(installed_prefix() / "bin")]))
        yield


@pytest.fixture(scope="session")
def toolchain():
    return Toolchain.find(Path(__file__).parent)


@pytest.fixture(scope="session")
def tactful():
    def run(*args, cwd=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "copilot", *map(str, args)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    return run


@pytest.fixture
def chosen_model(tmp_path_factory, monkeypatch):
    """The built-in weights as a model that the user added, which is asked on any machine."""
    if not llama.has_llama_cpp():
        pytest.skip(llama.HOW_TO_ADD)
    monkeypatch.setenv("TACTFUL_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    store.add(replace(store.find(store.BUILT_IN), name="mine"), use=True)


@pytest.fixture(scope="session")
def broken_plugin(tmp_path_factory):
    """Settings under which the plugin uses a name that Lean does not have, as on a later Lean."""
    sources = tmp_path_factory.mktemp("sources") / "src"
    shutil.copytree(Path(copilot.__file__).parent / "lean" / "src", sources)
    (sources / "TactfulPlugin.lean").write_text("def plugin := Lean.renamedSinceThen\n")
    return {"TACTFUL_LEAN_SOURCES": str(sources)}


@pytest.fixture
def failing_server(tmp_path_factory, monkeypatch):
    """The chosen model is on a server on this machine that answers everything with an error."""
    monkeypatch.setenv("TACTFUL_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        store.add(replace(store.find(store.BUILT_IN), name="far", path=None, url=url), use=True)
        yield
        server.shutdown()
