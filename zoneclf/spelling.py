"""Compares what people type."""

import unicodedata


def loose(text: str) -> str:
    """Drop case, spacing and Unicode form, as the SQL function `label_key` does."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
