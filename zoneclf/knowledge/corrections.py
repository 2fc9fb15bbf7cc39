"""Tells a corrected typing error in a symbol or text from a new meaning, by the spelling."""

import re
from collections.abc import Sequence
from os.path import commonprefix

import numpy as np

from zoneclf.knowledge import conventions, reading, symbols
from zoneclf.knowledge.text import fold

SHORTEST_CODE, SHORTEST_WORD = 4, 6  # letters. In anything shorter, one other letter often makes another meaning.
# The probability that a symbol says anything. A mistyped one is at best read in part.
READ_FROM, UNREAD_BELOW = conventions.PART_TRUST + 0.01, 0.1
_LOOKALIKES = ({"0", "o"}, {"1", "i"}, {"1", "l"})
_SERIAL = re.compile(r"\d{1,4}[\W_]?([^\W\d_].*)")
_ALPHABETIC = re.compile(r"[a-zα-ωа-я]+")  # in other scripts one character can be a whole word


def is_renumbered(old: str, new: str) -> bool:
    """Tell whether only a serial number before the letters differs, as in `12MN` and `13MN`."""
    one, other = _SERIAL.fullmatch(old), _SERIAL.fullmatch(new)
    return bool(one and other and symbols.key(one[1]) == symbols.key(other[1]))


def is_corrected_text(old: str, new: str) -> bool:
    """Tell whether two texts differ only in accents, and by single slips in long words."""
    old_words, new_words = (re.findall(r"\w+|[<>≤≥]", fold(text)) for text in (old, new))
    return len(old_words) == len(new_words) and all(
        one == other or (len(one) >= SHORTEST_WORD and _ALPHABETIC.fullmatch(one + other) and _is_one_edit(one, other))
        for one, other in zip(old_words, new_words, strict=True)
    )


def corrected_symbols(
    changes: Sequence[tuple[str, str]], plan_symbols: Sequence[str], place: Sequence[float]
) -> set[tuple[str, str]]:
    """Choose the (old, new) symbols that are close in spelling, unless the plan's convention gives them two classes."""
    close = [change for change in changes if _is_slip(*change) or _is_one_edit(*map(_plain, change))]
    if not close:
        return set()
    known = sorted({*plan_symbols, *(symbol for change in close for symbol in change)})
    silent = np.zeros((len(known), len(reading.kinds())), np.float32)
    classes = dict(
        zip(known, conventions.read_symbols(known, silent, place).kinds @ reading.broad_classes(), strict=True)
    )
    found = set()
    for old, new in close:
        before, after = classes[old], classes[new]
        are_two_classes = min(before.sum(), after.sum()) >= READ_FROM and before.argmax() != after.argmax()
        if are_two_classes and not _has_lookalikes(_plain(old), _plain(new)):
            continue
        # Any other edit of a short symbol is a correction only if it turns nonsense into a known symbol.
        makes_sense = before.sum() < UNREAD_BELOW and after.sum() >= READ_FROM and len(_plain(old)) > 1
        if _is_slip(old, new) or (makes_sense and _numbers(old) == _numbers(new)):
            found.add((old, new))
    return found


def _is_slip(old: str, new: str) -> bool:
    one, other = _plain(old), _plain(new)
    if fold(symbols.key(old)) == fold(symbols.key(new)) or _has_lookalikes(one, other):
        return True
    short, long = sorted((old, new), key=len)
    added = long.removeprefix(short)
    if added != long and not added[:1].isupper() and not re.match(r"\W*[A-Z]", added):  # `MN/U` has a second use
        return not (short[-1].isdecimal() and added[:1].isdecimal())
    if not (_is_one_edit(one, other) and _numbers(old) == _numbers(new)):
        return False
    runs = [[run for run in symbols.runs(fold(each)) if len(run) < SHORTEST_CODE] for each in (old, new)]
    return sorted(one) == sorted(other) or runs[0] == runs[1]


def _has_lookalikes(one: str, other: str) -> bool:
    """Tell whether digits stand for the letters that they look like, or the other way round."""
    return len(one) == len(other) and all(a == b or {a, b} in _LOOKALIKES for a, b in zip(one, other, strict=True))


def _is_one_edit(one: str, other: str) -> bool:
    """Tell whether one character was added, dropped or replaced, or two neighbours were swapped."""
    start = len(commonprefix([one, other]))  # noqa: RUF071
    one, other = one[start:], other[start:]
    is_swap = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swap or one[1:] in (other, other[1:]) or one == other[1:]


def _plain(symbol: str) -> str:
    return fold("".join(symbols.runs(symbol)))


def _numbers(symbol: str) -> list[str]:
    return re.findall(r"\d+|\b[IVX]+$", symbol)
