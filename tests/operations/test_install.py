"""pyproject.toml and constraints.txt against what the source imports."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = {"dask": "pipeline/workers.py", "torch": ("embedding/stock.py", "embedding/encoder.py")}


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_package_is_declared_and_only_its_own_module_needs_an_extra():
    providers, undeclared = packages_distributions(), []
    for file in [*ROOT.glob("zoneclf/**/*.py"), *ROOT.glob("migrations/**/*.py")]:
        extras = [
            PROJECT["optional-dependencies"][extra] for extra in EXTRAS if file.as_posix().endswith(EXTRAS[extra])
        ]
        declared = names(PROJECT["dependencies"]).union(*map(names, extras))
        for module in set(imported(file)) - sys.stdlib_module_names - {"zoneclf"}:
            if not declared & names(providers.get(module, [])):
                undeclared.append((module, file.relative_to(ROOT).as_posix()))
    assert undeclared == []


def test_every_dependency_is_pinned():
    pins = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    declared = names(PROJECT["dependencies"]).union(*map(names, PROJECT["optional-dependencies"].values()))
    assert declared - names(pins) == {"zoneclf"}
