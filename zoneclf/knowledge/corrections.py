"""Tells a corrected typing error in a symbol or text from a new meaning, by the spelling."""

import re
from collections.abc import Sequence
from os.path import commonprefix

import numpy as np

from zoneclf.knowledge import conventions, reading, symbols
from zoneclf.knowledge.text import fold

SHORTEST_WORD = 6  # letters. In anything shorter, one other letter often makes another meaning.
# The probability that a symbol says anything. A mistyped one is at best read in part.
READ_FROM = conventions.PART_TRUST + 0.01
_LOOKALIKES = ({"0", "o"}, {"1", "i"}, {"1", "l"})
_SERIAL = re.compile(r"\d{1,4}[\W_]?([^\W\d_].*)")
_ALPHABETIC = re.compile(r"[a-zα-ωа-я]+")  # in other scripts one character can be a whole word


def has_serial_numbers(plan_symbols: Sequence[str]) -> bool:
    """Tell whether a plan numbers its zones. Elsewhere a leading number has a meaning, as in France's `2AU`."""
    return sum(bool(_SERIAL.fullmatch(symbol)) for symbol in plan_symbols) > len(plan_symbols) / 2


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
    changes: Sequence[tuple[str, str]], former_symbols: Sequence[str], place: Sequence[float]
) -> set[tuple[str, str]]:
    """Choose the (old, new) symbols that differ by a slip. `former_symbols` are all that the plan had until now."""
    former = set(former_symbols)
    found = {change for change in changes if _is_respelled(*change)}
    swapped = {change for change in changes if _has_swapped_letters(*change)} - found
    # A district that joins one of the plan's others, as `Nh` may join `N`, is rezoned.
    extended = {(old, new) for old, new in changes if new not in former and _differs_by_suffix(old, new)} - found
    if doubtful := swapped | extended:
        known = sorted(former.union(*doubtful))
        silent = np.zeros((len(known), len(reading.kinds())), np.float32)
        meanings = zip(known, conventions.read_symbols(known, silent, place).kinds, strict=True)
        read = {
            symbol: (kinds @ reading.broad_classes()).argmax() for symbol, kinds in meanings if kinds.sum() >= READ_FROM
        }
        found |= {(old, new) for old, new in swapped if new in read and old not in read}
        found |= {(old, new) for old, new in extended if len({read[each] for each in (old, new) if each in read}) < 2}
    return found


def _is_respelled(old: str, new: str) -> bool:
    if fold(symbols.key(old)) == fold(symbols.key(new)) or _has_lookalikes(fold(old), fold(new)):
        return True
    return is_corrected_text(old, new)


def _has_swapped_letters(old: str, new: str) -> bool:
    one, other = _plain(old), _plain(new)
    return sorted(one) == sorted(other) and _is_one_edit(one, other) and _numbers(old) == _numbers(new)


def _differs_by_suffix(old: str, new: str) -> bool:
    """Tell whether a number or lower-case letters were added or dropped. The capital of `MN/U` is a second use."""
    short, long = sorted((old, new), key=len)
    added = long.removeprefix(short)
    lengthens_number = short[-1:].isdecimal() and added[:1].isdecimal()
    return added != long and added == added.lower() and not lengthens_number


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
