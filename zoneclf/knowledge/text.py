"""The ways in which two spellings count as the same."""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_PLACEHOLDER = re.compile(r"#[^#]*[!?]|#n/?[av]|n/a|null|nan|tbd|\W*", re.IGNORECASE)
_STROKES = str.maketrans("łđøıħ", "ldoih")  # Unicode does not take these apart into a letter and an accent


def fold(text: str) -> str:
    """Drop case and accents, so that `Łąki`, `ŁĄKI` and `laki` are one word."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKES)


def is_placeholder(text: str) -> bool:
    """Tell what spreadsheets and people put where a value is missing, such as `#N/A` or a dash."""
    return bool(_PLACEHOLDER.fullmatch(text.strip()))
