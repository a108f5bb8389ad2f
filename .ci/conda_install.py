"""Installs a program from conda-forge into a folder: `conda_install.py PACKAGE FOLDER`."""

import asyncio
import sys

import rattler


async def install(package: str, folder: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
