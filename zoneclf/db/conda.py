"""`python -m zoneclf.db.conda PREFIX PACKAGE...` solves and installs packages from conda-forge."""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from rattler.exceptions import SolverError


async def _install(prefix: Path, packages: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)


def _main() -> int:
    prefix, *packages = sys.argv[1:]
    try:
        asyncio.run(_install(Path(prefix), packages))
    except SolverError:
        problem = f"conda-forge has no build of {', '.join(packages)} for {rattler.Platform.current()}."
    except Exception as error:  # rattler's errors share no base class
        problem = f"Cannot install {', '.join(packages)} from conda-forge: {error}."
    else:
        return 0
    print(problem, file=sys.stderr, flush=True)
    return 1


if __name__ == "__main__":
    os._exit(_main())  # rattler's threads can crash an orderly interpreter shutdown
