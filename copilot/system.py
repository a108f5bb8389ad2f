"""The calls that differ between Linux, macOS and Windows."""

import asyncio
import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import psutil

NICENESS = 19
_CONTROL_C_EXIT = 0xC000013A  # On Windows.
LIBRARY_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def program(folder: Path, name: str) -> Path:
    return folder / (f"{name}.exe" if sys.platform == "win32" else name)


def usable_cores() -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    # A container sees all of the machine's cores, and may have the time of only a few.
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
        return max(1, min(cores, round(quota / period)))
    return cores


def lower_priority(pid: int) -> None:
    """Let the user's own Lean go first."""
    with contextlib.suppress(psutil.Error):
        if sys.platform == "win32":
            psutil.Process(pid).nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            psutil.Process(pid).nice(max(NICENESS, psutil.Process().nice()))


def idle_seconds() -> tuple[int, float]:
    """The number of cores that this process may run on, and how long they have been idle."""
    cores = psutil.cpu_times(percpu=True)
    if sys.platform == "linux":
        cores = [cores[number] for number in os.sched_getaffinity(0) if number < len(cores)]
    return len(cores), sum(core.idle + getattr(core, "iowait", 0.0) for core in cores)


async def is_starved(pid: int) -> bool:
    """Whether others keep our cores busy for the next second, and leave this process little."""
    with contextlib.suppress(psutil.Error):
        process, before = psutil.Process(pid), idle_seconds()[1]
        used = sum(process.cpu_times()[:2])
        await asyncio.sleep(1)
        idle = idle_seconds()[1] - before
        return idle < 0.2 and sum(process.cpu_times()[:2]) - used < 0.3
    return False


def _footprint(pid: int) -> int:
    """What macOS charges a process. It shows psutil the pages of another process only as root."""
    usage = (ctypes.c_uint64 * 12)()  # A `rusage_info_v0`, whose tenth word is `ri_phys_footprint`.
    ctypes.CDLL("/usr/lib/libproc.dylib").proc_pid_rusage(pid, 0, usage)
    return int(usage[9])


def private_memory(pid: int) -> int:
    """Unshared bytes. Mapped `.olean` files are shared with the user's own Lean."""
    with contextlib.suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        if sys.platform == "linux":
            return memory.rss - memory.shared
        if sys.platform == "darwin":
            return _footprint(pid)
        return psutil.Process(pid).memory_full_info().uss
    return 0


def hand_over(*command: str) -> NoReturn:
    """Go on as another program, with none of the libraries that this one has loaded."""
    sys.stdout.flush()
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))  # There, `execv` would give the prompt back at once.
    os.execv(command[0], command)


def was_interrupted(status: int | None) -> bool:
    """Whether a child ended on Ctrl-C, which a terminal sends to all of a command's processes."""
    return status in (-signal.SIGINT, _CONTROL_C_EXIT)


def kill_tree(pid: int) -> None:
    """End a process that we started, and all that it started."""
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with contextlib.suppress(psutil.Error):
                process.kill()
