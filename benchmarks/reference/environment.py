"""Build and use the reference environment: StellarGraph, Spektral and TensorFlow 2.10 on Python 3.8."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from zoneclf.db.binaries import install

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE / "requirements.txt"
# The scripts must not import this checkout, nor the user's own packages.
SETTINGS = {"PYTHONPATH": "", "PYTHONNOUSERSITE": "1", "PYTHONWARNINGS": "ignore", "TF_CPP_MIN_LOG_LEVEL": "3"}


def reference_python() -> Path:
    """Give the environment's interpreter, after building it if it is missing or its pins have changed."""
    prefix = install("reference", ("python 3.8.*", "pip"))
    python, installed = prefix / "bin" / "python", prefix / REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
        print(f"Building the reference environment in {prefix}", file=sys.stderr)
        pip = [python, "-m", "pip", "install", "--quiet", "--no-warn-script-location", "--requirement", REQUIREMENTS]
        subprocess.run(pip, check=True, stdout=sys.stderr, env=os.environ | SETTINGS)
        shutil.copy(REQUIREMENTS, installed)
    return python


def run_reference(script: str, *arguments: str | Path) -> str:
    """Run one of this folder's scripts in the environment, and give what it printed."""
    command = [reference_python(), HERE / script, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | SETTINGS).stdout
