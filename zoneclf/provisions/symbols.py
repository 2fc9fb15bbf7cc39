"""Finds the symbols that a paragraph mentions, and tells which of the map's districts each one means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from zoneclf.provisions.language import fold, pattern
from zoneclf.provisions.records import District

EXACT, RESPELLED, REPREFIXED, PARENT = 1.0, 0.9, 0.8, 0.7

_ATOM = re.compile(r"\d{1,9}|[^\W\d_]+")
_GAP = re.compile(r" ?[-–—.,/_+&]? ?")
_RANGE_SIGN = r"[-–—÷¸…]|\.{2,3}"  # ¸ is what is left of ÷ when Word's Symbol font is lost
_PREFIX = re.compile(r"(?:(?<![\w/])(?:[A-Z]{1,4} ?\d{0,3}|\d{1,3})(?:\. ?|_| ?[-–] ?))+$")
_LONGEST_RANGE = 2000


class Listing(NamedTuple):
    """One symbol, or a list or range of them, written out. A `prefix` holds for them all."""

    start: int
    end: int
    symbols: list[str]
    prefix: str = ""


def shape(symbol: str) -> str:
    """Give what `1MN` and `11 MN` share."""
    return "".join("#" if atom.isdigit() else atom.lower() for atom in _ATOM.findall(symbol))


def _key(symbol: str) -> str:
    return "".join(f"<{int(atom)}>" if atom.isdigit() else atom.lower() for atom in _ATOM.findall(symbol))


def _spelling(symbol: str) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", symbol).replace("–", "-")


def _is_parted_alike(one: str, other: str) -> bool:
    """Tell `U/P`, which is two uses, from `UP`."""
    is_mixed = re.search(r"[^\W\d] ?[/,+] ?[^\W\d]", f"{one}|{other}")
    return not is_mixed or len(_ATOM.findall(one)) == len(_ATOM.findall(other))


def unprefixed(symbol: str) -> str:
    """Give the `1MN` of `A.1MN`."""
    return [symbol, *_cores(symbol)][-1]


def _cores(symbol: str) -> list[str]:
    cuts = re.finditer(r"\. ?(?=\w)|[-–_ ](?=\d)", symbol) if symbol[0].isalpha() else re.finditer(r"\.(?=\d)", symbol)
    return [rest for cut in cuts if re.search("[A-Z]", rest := symbol[cut.end() :])]


def _parents(symbol: str) -> list[str]:
    """`1MN` and `WA 2` are of the classes `MN` and `WA`, and `UAb` is a sector of `UA`."""
    core = unprefixed(symbol)
    parents = [re.sub(r"^\d+[ ._-]*|[ ._/-]*\d+[a-z]?$", "", core, count=1)]
    if sector := re.fullmatch(r"(\d?[A-Z]+)([a-z][a-z\d]{0,3})", core):
        parents += [sector[1] + sector[2][:length] for length in range(len(sector[2]))]
    return [parent for parent in parents if parent != core and re.search("[A-Z]", parent)]


class Symbols:
    """The symbols of a map."""

    def __init__(self, districts: Iterable[District]) -> None:
        self._meanings: dict[str, list[tuple[District, float, str]]] = defaultdict(list)
        self._shapes: set[str] = set()
        for district in districts:
            if district.symbol and _ATOM.search(district.symbol):
                forms = [(district.symbol, RESPELLED)]
                forms += [(core, REPREFIXED) for core in _cores(district.symbol)]
                forms += [(parent, PARENT + len(parent) / 1000) for parent in _parents(district.symbol)]
                for form, quality in forms:
                    self._meanings[_key(form)].append((district, quality, form))
                    self._shapes.add(shape(form))
        self._beginnings = {whole[:length] for whole in self._shapes for length in range(1, len(whole) + 1)}

    def meanings(self, listing: Listing) -> dict[District, float]:
        """Give the districts that a listing stands for, each with how closely it is written like the map's symbol."""
        found: dict[District, float] = {}
        for symbol in listing.symbols:
            meanings = self._meanings_of(listing.prefix + symbol)
            if listing.prefix:
                bare = [
                    (district, REPREFIXED) for district, quality in self._meanings_of(symbol) if quality >= RESPELLED
                ]
                meanings = [meaning for meaning in meanings if meaning[1] >= RESPELLED] or bare
            for district, quality in meanings:
                found[district] = max(found.get(district, 0), quality)
        return found

    def _meanings_of(self, symbol: str) -> list[tuple[District, float]]:
        known = self._meanings.get(_key(symbol), [])
        meanings = [(district, quality) for district, quality, form in known if _is_parted_alike(form, symbol)]
        parents = [(district, quality) for district, quality in meanings if quality < REPREFIXED]
        exact = [(district, EXACT) for district, _ in meanings if _spelling(district.symbol or "") == _spelling(symbol)]
        alike = [meaning for meaning in meanings if meaning[1] == RESPELLED] or [
            meaning for meaning in meanings if meaning[1] == REPREFIXED
        ]
        is_unique = len({_spelling(district.symbol or "").lower() for district, _ in alike}) == 1
        return parents + (exact or (alike if is_unique else []))

    def listings(self, text: str) -> list[Listing]:
        """Find the symbols that are shaped like the map's, and join those that form a list or range."""
        folded = fold(text)
        joined: list[Listing] = []
        for mention in self._mentions(text):
            before = joined[-1] if joined else None
            link = folded[before.end : mention.start] if before else ""
            if before and _range_link().fullmatch(link) and (span := _between(before.symbols[-1], mention.symbols[0])):
                before.symbols.extend(span)
                joined[-1] = before._replace(end=mention.end)
            elif before and _list_link().fullmatch(link) and mention.prefix in ("", before.prefix):
                before.symbols.extend(_with_shared_prefix(before.symbols[-1], mention.symbols))
                joined[-1] = before._replace(end=mention.end)
            else:
                joined.append(mention)
        return joined

    def _mentions(self, text: str) -> Iterator[Listing]:
        atoms = list(_ATOM.finditer(text))
        done = 0
        for first, atom in enumerate(atoms):
            if atom.start() < done or (atom.start() > done and text[atom.start() - 1].isalnum()):
                continue
            if end := self._longest(text, atoms, first):
                mention = _with_bare_numbers(text, Listing(atom.start(), end, [text[atom.start() : end]]), done)
                if _is_whole(text, mention, done):
                    yield _with_prefix(text, mention, done)
                    done = mention.end

    def _longest(self, text: str, atoms: list[re.Match[str]], first: int) -> int | None:
        so_far, end = "", None
        for position in range(first, len(atoms)):
            atom = atoms[position]
            so_far += "#" if atom[0].isdigit() else atom[0].lower()
            if so_far not in self._beginnings:
                break
            if position > first and not _GAP.fullmatch(text, atoms[position - 1].end(), atom.start()):
                break
            written = text[atoms[first].start() : atom.end()]
            if so_far in self._shapes and not written.islower() and not text[atom.end() : atom.end() + 1].isalnum():
                end = atom.end()
        return end


@cache
def _range_link() -> re.Pattern[str]:
    return re.compile(rf" ?(?:{_RANGE_SIGN}|{pattern('to').pattern}) ?")


@cache
def _list_link() -> re.Pattern[str]:
    return re.compile(rf" ?[,;&]? ?(?:{pattern('and').pattern} ){{0,2}}")


@cache
def _bare_numbers() -> tuple[re.Pattern[str], re.Pattern[str]]:
    link = rf" ?(?:,|{_RANGE_SIGN}|{pattern('to', 'and').pattern}) ?"
    return (
        re.compile(rf"(?<![\w/])(?<!\d\.)(?<!§ )(?:\d{{1,4}}{link})+$"),
        re.compile(rf"(?:{link}\d{{1,4}}(?![\w/%]|[.,]\d))+"),
    )


def _between(first: str, last: str) -> list[str]:
    """Write out a range. Its last symbol may leave out the prefix of the first."""
    if not shape(first).endswith(shape(last)):
        return []
    pairs = zip(reversed(list(re.finditer(r"\d+", first))), reversed(re.findall(r"\d+", last)), strict=False)
    differing = [(low, high) for low, high in pairs if int(low[0]) != int(high)]
    if len(differing) != 1:
        return []
    [(low, high)] = differing
    numbers = range(int(low[0]) + 1, int(high) + 1)
    if len(numbers) > _LONGEST_RANGE:
        return []
    return [f"{first[: low.start()]}{number:0{len(low[0])}}{first[low.end() :]}" for number in numbers]


def _with_shared_prefix(before: str, symbols: list[str]) -> list[str]:
    """Read `A.1MN, 2MN` as `A.1MN, A.2MN` too."""
    prefix = before.removesuffix(unprefixed(before))
    return symbols + [prefix + symbol for symbol in symbols if prefix and symbol[0].isdigit() and not _cores(symbol)]


def _with_bare_numbers(text: str, mention: Listing, done: int) -> Listing:
    """Take in the numbers of `1, 2, 5-7 MN` and `WA 1 bis 3`."""
    [symbol] = mention.symbols
    leading, trailing = _bare_numbers()
    start, end = mention.start, mention.end
    if number := re.match(r"\d+(?=\D)", symbol):
        window = max(done, start - 200)
        found = leading.search(fold(text[window:start]))
        if not found or re.search(r"[A-Z] $", text[window : window + found.start()]):  # WP 7 - 2UP
            return mention
        start, numbers, template = window + found.start(), found[0] + number[0], "{}" + symbol[number.end() :]
    elif (number := re.search(r"(?<=\D)\d+$", symbol)) and (found := trailing.match(fold(text[end : end + 200]))):
        if re.match(r" [-–—] \d+ [a-z]", text[end:]):  # R-1 - 2 acres
            return mention
        end, numbers, template = end + found.end(), number[0] + found[0], symbol[: number.start()] + "{}"
    else:
        return mention
    symbols: list[str] = []
    for link, digits in re.findall(r"(\D*)(\d+)", numbers):
        member = template.format(digits)
        symbols += _between(symbols[-1], member) if _range_link().fullmatch(link) else [member]
    return Listing(start, end, symbols)


def _is_whole(text: str, mention: Listing, done: int) -> bool:
    before, after = text[max(done, mention.start - 8) : mention.start], text[mention.end : mention.end + 12]
    return not _goes_on(mention.symbols[-1], after) and not _is_tail(mention.symbols[-1], before)


def _goes_on(symbol: str, after: str) -> bool:
    """Tell whether a symbol is only the start of a longer one."""
    is_word = re.match(r"\W{1,3}[^\W\d][a-zà-ż]{3}", after)  # 1MN-tereny
    is_next_symbol = symbol[-1].isdigit() and re.match(rf"[-–/]{re.escape(symbol[0])}", after)  # L1/L2
    longer = [
        r" ?[/+] ?\w|[._]\w|[-–][^\W\d]",  # 1MN/U, 1MN.2, 1MN-U
        r" [-–] ?[A-Z]{1,3}\b(?! ?[\w-])| [A-Z]{1,3} ?(?:$|[,;:–-])",  # 1MN - U, 1MN U
    ]
    if symbol[0].isdigit():
        longer.append(r" ?, ?[A-Z]{1,4}[a-z]?\b(?! ?\d)")  # 1MN, U
    elif symbol[-1].isalpha():
        longer.append(r",[^\W\d]|[-–]\d")  # MN,U and RR-5
    return not (is_word or is_next_symbol) and any(re.match(ending, after) for ending in longer)


def _is_tail(symbol: str, before: str) -> bool:
    """Tell whether a symbol is only the end of a longer one: the `MN` of `3 MN` or `U/MN`, but not of `Z4.MN`."""
    if symbol[0].isalpha() and re.search(r"\d[ .-]$|\bI+ $|[A-Z](?:[,–-]| [-–] ?)$|\d ?[A-Z]+, $", before):
        return not re.search(r"[A-Z]\d*\. ?$", before)
    return bool(re.search(r"\w ?[/+] ?$", before))


def _with_prefix(text: str, mention: Listing, done: int) -> Listing:
    prefix = _PREFIX.search(text[max(done, mention.start - 20) : mention.start])
    if not prefix or not (mention.symbols[0][0].isdigit() or prefix[0].endswith((".", "_"))):
        return mention
    return mention._replace(start=mention.start - len(prefix[0]), prefix=_spelling(prefix[0]))
