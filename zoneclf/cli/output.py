"""Results on standard output: as text for people, or as JSON for programs."""

import dataclasses
import json
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

WIDEST_CELL = 70
MOST_ROWS = 1_000
_AMOUNT = re.compile(r"(?:[\d,]+\.\d+%?)?")


def show(result: Any, words: Callable[[Any], str]) -> None:
    """Print a result, unless there is nothing to say."""
    if result is not None and (text := words(result)):
        print(printable(text))


def printable(text: str) -> str:
    """Keep the control characters of a plan's text from steering the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def to_json(result: Any) -> str:
    """Write a result as JSON."""
    return json.dumps(result, default=_json_value)


def _json_value(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return _fields(value) if _is_record(value) else str(value)


def describe(result: Any) -> str:
    """Word any result: a list of records as a table, and a record as a line for each field that has a value."""
    if _is_table(result):
        return table([_fields(record) for record in result])
    if not _is_record(result):
        return _cell(result)
    lines = []
    for key, value in _fields(result).items():
        if _is_table(value) or (value and _is_record(value)):
            lines += [f"{key.replace('_', ' ')}:", *(f"  {line}" for line in describe(value).splitlines())]
        elif value not in (None, [], (), {}):
            lines.append(f"{key.replace('_', ' ')}: {_cell(value)}")
    return "\n".join(lines)


def table(rows: Sequence[Mapping[str, Any]]) -> str:
    """Set rows in columns under their keys."""
    cells = [list(rows[0]), *([_short(_cell(value)) for value in row.values()] for row in rows)] if rows else []
    columns = [_aligned(column) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def first_rows(rows: Sequence[Any], in_words: Callable[[Any], Mapping[str, Any]]) -> str:
    """Set as many rows in columns as a person might read, and count the others."""
    more = f"\n… and {len(rows) - MOST_ROWS:,} more rows. --out or --json gives them all." * (len(rows) > MOST_ROWS)
    return table([in_words(row) for row in rows[:MOST_ROWS]]) + more


def records(frame: Any) -> list[dict[str, Any]]:
    """Give a DataFrame's rows without their geometry, and with None where a value is missing."""
    values = frame.drop(columns="geometry", errors="ignore").astype(object)
    return list(values.where(values.notna(), None).to_dict("records"))


def _aligned(column: Sequence[str]) -> list[str]:
    """Pad a header and its cells. Amounts stand on the right, so that their digits line up."""
    pad = str.rjust if any(column[1:]) and all(map(_AMOUNT.fullmatch, column[1:])) else str.ljust
    width = max(map(len, column))
    return [pad(cell, width) for cell in column]


def _is_record(value: Any) -> bool:
    return isinstance(value, Mapping) or dataclasses.is_dataclass(value)


def _is_table(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and _is_record(value[0])


def _fields(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3f}"
        case datetime():
            return f"{datetime.fromtimestamp(value.timestamp()):%Y-%m-%d %H:%M:%S}"  # in local time, also for pandas
        case list() | tuple():
            return ", ".join(map(_cell, value))
        case dict():
            return ", ".join(f"{key}={_cell(each)}" for key, each in value.items())
    return str(value)


def _short(cell: str) -> str:
    line = " ".join(cell.split())
    return line if len(line) <= WIDEST_CELL else line[: WIDEST_CELL - 1] + "…"
