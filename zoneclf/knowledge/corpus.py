"""The labelled wordings in `examples/`. A model wrote them; docs/classes.md describes the files."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zoneclf.errors import InputError

FOLDER = Path(__file__).parent / "examples"
CLASS_TAGS = ("single", "multi", "rural", "mixed", "planned", "overlay")  # where two hold, the later gives the class
TAGS = (*CLASS_TAGS, "zone", "prohibition")


class Kind(NamedTuple):
    """What a wording says: its HILUCS numbers, the main one first, and its tags. With no number it names no use."""

    uses: tuple[str, ...]
    tags: tuple[str, ...]

    @classmethod
    def parse(cls, heading: str) -> Kind:
        """Read a heading such as `5_2 3_1 mixed` or `none overlay`."""
        words = heading.split()
        if wrong := [word for word in words if not word[0].isdecimal() and word not in ("none", *TAGS)]:
            raise InputError(f"[{heading}] has the unknown tag {wrong[0]!r}. The tags are: {', '.join(TAGS)}.")
        return cls(tuple(word for word in words if word[0].isdecimal()), tuple(tag for tag in TAGS if tag in words))

    @property
    def use(self) -> str:
        """The main use's number, or "" if there is none."""
        return self.uses[0] if self.uses else ""

    @property
    def further_use(self) -> str:
        """The second use's number, or "". Mixed housing that names no other is mixed with commerce."""
        return self.uses[1] if len(self.uses) > 1 else "3_1" * ("mixed" in self.tags and self.use.startswith("5"))

    def __str__(self) -> str:
        return " ".join([*(self.uses or ["none"]), *self.tags])


class Example(NamedTuple):
    """One wording. `source` is its file's name, such as `pl-PL-2021`; the symbols of one file form a convention."""

    source: str
    symbol: str
    text: str
    kind: Kind

    @property
    def language(self) -> str:
        """The language's ISO 639-1 code."""
        return self.source.split("-")[0]


@cache
def country_of(source: str) -> str:
    """Give the ISO 3166-1 code in a file's name, or "" if it has none."""
    return f"{source}-".split("-")[1]


def examples() -> Iterator[Example]:
    """Read all files."""
    for file in sorted(FOLDER.glob("*.txt")):
        kind = Kind((), ())
        for line in map(str.strip, file.read_text(encoding="utf-8").splitlines()):
            if line.startswith("[") and line.endswith("]"):
                kind = Kind.parse(line[1:-1])
            elif line and not line.startswith("#"):
                symbol, _, text = line.rpartition("|")
                yield Example(file.stem, symbol.strip(), text.strip(), kind)


@cache
def digest() -> str:
    """Hash the examples, so that weights and models can tell which ones they were fitted on."""
    files = [*sorted(FOLDER.glob("*.txt")), FOLDER.parent / "prohibitions.toml"]
    # Line ends are left out, as git may change them at checkout.
    return hashlib.sha256(
        b"\0".join(b"\n".join([each.name.encode(), *each.read_bytes().splitlines()]) for each in files)
    ).hexdigest()
