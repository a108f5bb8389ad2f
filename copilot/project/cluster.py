"""Runs tasks on a Ray cluster whose nodes have Tactful, Lean, and the project at the same path."""

import asyncio
import importlib.util
import logging
import os
import socket
from typing import Any
from urllib.parse import urlsplit

from copilot.errors import TactfulError
from copilot.project.fingerprint import surroundings
from copilot.project.tasks import Delivery, Needs, Task, perform_as_worker

RETRIES = 3
CONNECT_SECONDS = 10


def _perform_on_node(task: Task, expected: str) -> Delivery:
    """A proof that was checked against other imports would say nothing about the user's."""
    node = f"the Ray node {socket.gethostname()}"
    if not task.path.is_file():
        return Delivery(error=f"{node} has no {task.path}: put the project at the same path there")
    try:
        found = surroundings(task.path)
    except (TactfulError, OSError) as error:
        return Delivery(error=f"on {node}, {error}")
    if found != expected:
        return Delivery(
            error=f"{node} has another Lean or other imports for {task.path}: "
            "copy the built project there"
        )
    return perform_as_worker(task)


def _require_listener(address: str) -> None:
    """Ray takes minutes to give up on a wrong address, and reads some words as "start one"."""
    try:
        parts = urlsplit(f"//{address}")
        if not parts.hostname or not parts.port or parts.path:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
    except ValueError:
        raise TactfulError(f"--ray takes HOST:PORT of a cluster's head, not {address!r}") from None
    except OSError as error:
        raise TactfulError(f"no Ray cluster answers at {address}: {error}") from error


class Cluster:
    def __init__(self, address: str, needs: Needs) -> None:
        if importlib.util.find_spec("ray") is None:
            raise TactfulError(
                '--ray needs Ray: run `pip install ".[ray]"` in the Tactful checkout'
            )
        _require_listener(address)
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if address.startswith(("127.", "localhost:", "[::1]:")):
            # On every system. Without it, Ray swaps in the address that has a route to 8.8.8.8.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        self._ray: Any = importlib.import_module("ray")
        try:
            self._ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, ValueError, self._ray.exceptions.RayError) as error:
            raise TactfulError(
                f"cannot join the Ray cluster at {address}: {_line(error)}"
            ) from error
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        # Ray would wait for ever with a task that is larger than every node.
        nodes = [node for node in nodes if node.get("CPU")] or [{"CPU": needs.cores}]
        largest = max(nodes, key=lambda node: (node["CPU"], node.get("memory", 0)))
        self._remote = self._ray.remote(
            num_cpus=min(needs.cores, largest["CPU"]),
            memory=min(needs.memory, int(largest.get("memory", needs.memory))),
            max_retries=RETRIES,
            scheduling_strategy="SPREAD",
        )(_perform_on_node)

    async def perform(self, task: Task) -> Delivery:
        expected = await asyncio.to_thread(surroundings, task.path)
        try:
            outcome: Delivery = await self._remote.remote(task, expected)
        except self._ray.exceptions.RayError as error:
            return Delivery(error=f"the Ray cluster failed on {task.path}: {_line(error)}")
        return outcome

    def close(self) -> None:
        self._ray.shutdown()


def _line(error: Exception) -> str:
    return " ".join(str(getattr(error, "cause", None) or error).split())[:300]
