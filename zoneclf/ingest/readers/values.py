"""Cleans the values of fields, as texts or as JSON."""

import math
import re
import unicodedata
from decimal import Decimal
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest import limits

_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\ufeff\ufffe\uffff\ud800-\udfff]")  # XML and PostgreSQL refuse them
_SPACES = re.compile("[\xa0\x0b\x0c\x1c-\x1f]")


def as_text(value: Any) -> str | None:
    """Write a value as clean text, with 12.0 as 12. A blank is None."""
    if isinstance(value, str):
        if value.isascii() and value.isprintable() and len(value) <= limits.TEXT_CHARACTERS:  # as nearly all are
            return value.strip() or None
        text = value
    elif isinstance(value, bytes):
        text = value.decode(errors="replace")
    elif isinstance(value, float | Decimal):
        text = "" if not math.isfinite(value) else str(int(value) if value == int(value) else value)
    else:
        text = "" if value is None else str(value)
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(f"A text has {len(text):,} characters; the limit is {limits.TEXT_CHARACTERS:,}: {text[:40]}…")
    if not text.isprintable():
        text = _SPACES.sub(" ", _UNPRINTED.sub("", text)).replace("\r\n", "\n")
    return unicodedata.normalize("NFC", text).strip() or None


def as_json(value: Any) -> Any:
    """Keep a value's type where jsonb has one for it."""
    match value:
        case None | bytes():
            return None
        case int():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case list():
            return [as_json(each) for each in value]
        case dict():
            return {as_text(key) or "": as_json(each) for key, each in value.items()}
    return as_text(value)


def listed(value: Any) -> list[Any]:
    """Give the items of a value that may repeat."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
