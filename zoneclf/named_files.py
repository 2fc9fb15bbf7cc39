"""The files that options name: TOML documents, and arguments of the form OWNER=FILE."""

import os
import tomllib
from pathlib import Path
from typing import Any

from zoneclf import web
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
    """Tell the plan or region from the file, which may lie in `folder` or at a web address. Either may hold a `=`."""
    splits = [(argument[:n], argument[n + 1 :]) for n, sign in enumerate(argument) if sign == "="]
    readings: list[tuple[str | None, str]] = [(None, argument), *splits]
    existing = (each for each in readings if web.is_address(each[1]) or _exists(folder, each[1]))
    return next(existing, splits[0] if splits else readings[0])


def _exists(folder: Path, file: str) -> bool:
    """Look for a file. Unlike pathlib, os.path also answers for names such as `~plan` and those that are too long."""
    return os.path.exists(folder / os.path.expanduser(file))  # noqa: PTH110, PTH111
