"""The files that options name: TOML documents, and arguments of the form OWNER=FILE."""

import tomllib
from pathlib import Path
from typing import Any

from zoneclf.errors import InputError


def read_toml(path: Path) -> dict[str, Any]:
    """Read a job, a class scheme or a profile."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read, as it is not TOML in UTF-8: {error}.") from None


def split_owner(argument: str, folder: Path = Path()) -> tuple[str | None, str]:
    """Tell the plan or region from the file, which may lie in `folder`. Either may hold an equals sign of its own."""
    splits = [(argument[:n], argument[n + 1 :]) for n, sign in enumerate(argument) if sign == "="]
    readings: list[tuple[str | None, str]] = [(None, argument), *splits]
    existing = (reading for reading in readings if (folder / Path(reading[1]).expanduser()).exists())
    return next(existing, splits[0] if splits else readings[0])
