"""Installs the embedded server's programs from conda-forge, once a user."""

import logging
import os
import shutil
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock

from zoneclf.errors import ZoneclfError

log = logging.getLogger(__name__)

POSTGRESQL_MAJOR = 18
# Never remove a major version from this list, since a data folder can only be opened by the one that made it.
PACKAGES = {18: ("postgresql 18.*", "postgis 3.6.*", "pgvector 0.8.*")}
USE_COMPOSE = "Start the server in docker-compose.yml, or any with PostGIS and pgvector, and set ZONECLF_DATABASE_URL."


def cache_folder() -> Path:
    """Give the user's cache folder. Root's lies outside its home, which the server's account cannot enter."""
    if chosen := os.environ.get("ZONECLF_CACHE"):
        return Path(chosen).expanduser().absolute()
    if sys.platform != "win32" and os.geteuid() == 0:
        return platformdirs.site_cache_path("zoneclf")
    return platformdirs.user_cache_path("zoneclf")


def server_prefix(major: int) -> Path:
    """Give the installation of that PostgreSQL version with both extensions, and make it if need be."""
    if major not in PACKAGES:
        raise ZoneclfError(f"The data is PostgreSQL {major}'s, which this zoneclf cannot run. Upgrade the program.")
    return install(f"postgresql-{major}", PACKAGES[major])


def install(name: str, packages: tuple[str, ...]) -> Path:
    """Install conda-forge packages in a cached folder of that name, unless that is done already."""
    prefix = cache_folder() / name
    done = prefix / ".installed"
    if done.exists():
        return prefix
    umask = os.umask(0o022)  # the server's account must be able to read the programs
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.parent / f"{name}.lock"):
            if not done.exists():
                log.info("Installing %s from conda-forge, once", ", ".join(packages))
                shutil.rmtree(prefix, ignore_errors=True)
                _download(packages, prefix)
                done.touch()
    finally:
        os.umask(umask)
    return prefix


def _download(packages: tuple[str, ...], prefix: Path) -> None:
    """Run py-rattler in a process of its own, as a notebook's event loop would refuse a second one."""
    import subprocess

    result = subprocess.run(
        [sys.executable, "-m", "zoneclf.db.conda", prefix, *packages], capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise ZoneclfError(f"{result.stderr.strip()} {USE_COMPOSE}")
