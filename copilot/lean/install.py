"""Installs conda-forge's Lean for users who have none.

`bootstrap.py` runs this module while most of Tactful's dependencies are still being installed.
"""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from copilot.errors import TactfulError
from copilot.lean.toolchain import NoLeanError, Toolchain, installed_prefix, unfinished_mark
from copilot.paths import cache_dir
from copilot.system import program

VERSION = "4.33.0"
CHANNEL = "conda-forge"
USE_ELAN = "install Lean with elan (https://lean-lang.org/install), and run `tactful setup` again"


async def _install() -> None:
    import rattler
    from rattler.exceptions import SolverError

    prefix, downloads = installed_prefix(), cache_dir() / "conda"
    unfinished_mark().touch()
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        records = await rattler.solve(
            [CHANNEL],
            [f"lean4 =={VERSION}"],
            gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=downloads / "packages", show_progress=False
        )
    except SolverError as error:
        lack = f"conda-forge has no Lean {VERSION} for this computer"
        raise TactfulError(f"{lack}: {USE_ELAN}") from error
    # Rattler's exceptions share no base class.
    except Exception as error:
        shutil.rmtree(prefix, ignore_errors=True)
        cause = " ".join(str(error).split())
        raise TactfulError(
            f"could not install Lean {VERSION} from conda-forge ({cause}): try again, or {USE_ELAN}"
        ) from error
    unfinished_mark().unlink()


async def ensure_lean(folder: Path, report: Callable[[str], None]) -> tuple[Toolchain, bool]:
    """The user's Lean in `folder`, and whether it had to be installed."""
    try:
        return await asyncio.to_thread(Toolchain.find, folder), False
    except NoLeanError:
        report(f"Installing Lean {VERSION} (750 MB)")
    cache_dir().mkdir(parents=True, exist_ok=True)
    with FileLock(f"{installed_prefix()}.lock"):
        # Another window may have installed it while this one waited for the lock.
        if unfinished_mark().exists() or not program(installed_prefix() / "bin", "lean").exists():
            await _install()
    return await asyncio.to_thread(Toolchain.find, folder), True


if __name__ == "__main__":
    asyncio.run(ensure_lean(Path.cwd(), print))
