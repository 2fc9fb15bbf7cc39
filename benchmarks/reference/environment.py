"""Build and use the reference environment: StellarGraph, Spektral and TensorFlow 2.10 on Python 3.8."""

from __future__ import annotations

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import rattler

HERE = Path(__file__).resolve().parent
PREFIX = HERE.parents[1] / "build" / "reference"
REQUIREMENTS = HERE / "requirements.txt"
PYTHON_SPECS = ["python 3.8.*", "pip"]


def reference_python() -> Path:
    """Give the environment's interpreter, after building it if it is missing or its pins have changed."""
    python, installed = PREFIX / "bin" / "python", PREFIX / REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
        print(f"Building the reference environment in {PREFIX}", file=sys.stderr)
        asyncio.run(_install_python())
        pip = ["-s", "-m", "pip", "install", "--quiet", "--no-compile", "--no-warn-script-location"]
        subprocess.run([python, *pip, "--requirement", REQUIREMENTS], check=True, stdout=sys.stderr)
        shutil.copy(REQUIREMENTS, installed)
    return python


def run_reference(script: str, *arguments: str | Path) -> str:
    """Run one of this folder's scripts in the environment, and give what it printed."""
    command = [reference_python(), "-s", HERE / script, *arguments]
    quiet = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3", "PYTHONWARNINGS": "ignore"}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=quiet).stdout


async def _install_python() -> None:
    records = await rattler.solve(["conda-forge"], PYTHON_SPECS, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, PREFIX, show_progress=False)
