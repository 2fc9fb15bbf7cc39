"""The SQL that ships with the package: named queries, and the functions, views and triggers."""

import hashlib
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent  # a wheel, or a checkout
SQL = _ROOT / "sql"
MIGRATIONS = _ROOT / "migrations"


def query(name: str) -> str:
    """Look up `file.query` in sql/queries/file.sql, where a line `-- name: query` opens it."""
    file, _, key = name.partition(".")
    return _queries(file)[key]


@cache
def _queries(file: str) -> dict[str, str]:
    text = (SQL / "queries" / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@cache
def _objects() -> dict[str, str]:
    paths = [path for folder in ("functions", "views", "triggers") for path in sorted((SQL / folder).rglob("*.sql"))]
    if repeated := [name for name, files in Counter(path.stem for path in paths).items() if files > 1]:
        raise ValueError(f"Two files under {SQL} are both named {repeated[0]}.sql")
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def objects() -> dict[str, str]:
    """Give the source of every function, view and trigger by name, each after those that it names with their schema."""
    sources = _objects()
    needs = {name: sorted((_mentions(source) & sources.keys()) - {name}) for name, source in sources.items()}
    return {name: sources[name] for name in TopologicalSorter(needs).static_order()}


def _mentions(source: str) -> set[str]:
    code = re.sub(r"--.*|'[^']*'", "", source)
    return set(re.findall(r"\bzoneclf(?:_store)?\.(\w+)", code))


def objects_digest() -> str:
    """Hash the functions, views and triggers, to tell whether a database holds this release's."""
    return hashlib.sha256("".join(_objects().values()).encode()).hexdigest()


def revisions() -> list[str]:
    """List the migrations, oldest first. A file's name starts with its revision, so Alembic need not be loaded."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
