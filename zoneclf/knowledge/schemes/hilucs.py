"""HILUCS codes. A land use is known by its number, such as `4_1_1`, whose parts give its place in the hierarchy."""

from __future__ import annotations

import re

_CODE = re.compile(r"(?:\S*[/#])?([1-6](?:_[1-9]){0,2})_[A-Za-z]+/?")


def number_of(code: str) -> str | None:
    """Give the number of a HILUCS code or URI, else None. The name is ignored: releases spell some differently."""
    match = _CODE.fullmatch(code.strip())
    return match[1] if match else None


def lineage(number: str) -> list[str]:
    """List a use and the uses above it, nearest first: `4_1_1`, `4_1`, `4`."""
    return [number[:end] for end in range(len(number), 0, -2)]
