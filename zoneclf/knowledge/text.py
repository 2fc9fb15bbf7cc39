"""The ways in which two spellings count as the same."""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_STROKES = str.maketrans("łđøıħ", "ldoih")  # Unicode does not take these apart into a letter and an accent


def fold(text: str) -> str:
    """Drop case and accents, so that `Łąki`, `ŁĄKI` and `laki` are one word."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKES)
