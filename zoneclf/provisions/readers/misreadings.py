"""Restores the map's symbols where OCR has taken one character for another, as in `0-2` for `C-2`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from zoneclf.provisions.records import Line

_LOOKALIKES = str.maketrans("OoQCGIl|SBZ", "00000111582")
_TOKEN = re.compile(r"(?<![\w./-])[\w|]{1,5}(?:-[\w|]{1,4})?(?![\w/-]|[.,]\d)")


def with_symbols_restored(lines: Sequence[Line], symbols: Iterable[str]) -> Sequence[Line]:
    """Correct a token that looks like one symbol only, and can itself be neither a symbol, a word nor a number."""
    by_look = defaultdict(set)
    for symbol in symbols:
        by_look[symbol.translate(_LOOKALIKES)].add(symbol)
    meant = {look: min(found) for look, found in by_look.items() if len(found) == 1}

    def restored(token: re.Match[str]) -> str:
        is_credible = token[0].isdecimal() or re.fullmatch(
            r"[1-9]\d*-\d+|\d*[A-Z]+(?:-?[1-9]\d*[A-Z]?|-[A-HJ-Z]+)?|[A-Z]?[a-z]+", token[0]
        )
        return token[0] if is_credible else meant.get(token[0].translate(_LOOKALIKES), token[0])

    return [line._replace(text=_TOKEN.sub(restored, line.text)) if line.is_scanned else line for line in lines]
