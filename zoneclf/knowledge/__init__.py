"""All that is known of languages and countries: labelled wordings, symbols and class schemes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zoneclf.knowledge.reading import Reading


def glance(texts: Sequence[str]) -> Reading:
    """Read texts by their character n-grams alone. That needs no encoder, and is a little less often right."""
    from zoneclf.knowledge.reading import read

    return read(texts)
