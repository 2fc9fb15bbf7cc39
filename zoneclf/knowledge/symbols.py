"""The one parser of zone symbols: their parts, and the lists and ranges in which documents write them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

# What looks like a symbol of any plan, whether or not a map has it.
ANY_SYMBOL = re.compile(
    r"(?<![\w-])(?:[a-z]_)?(?:\d{1,3}[ .]?[A-ZА-Я]{1,4}[a-z]?|[A-ZА-Я]{1,4}[a-z]?[ .-]?\d{1,3}|[A-ZА-Я]{2,4}[a-z]?"
    r"|[A-Z]-[A-Z]|(?<=[(“])[A-Z](?=[)”])|\d[a-z](?![.)]))(?:[A-Z\d/-]{1,6}?[a-z]?)??(?![\w/-])"
)

_FOOTNOTE_MARKS = "²³¹⁰-₟"
_RUN = re.compile(rf"\d{{1,9}}|[^\W\d_{_FOOTNOTE_MARKS}]+")
_JOINER = re.compile(r"[/,+&;|\\]")
_GAP = re.compile(r" ?[-–—.,/_+&]? ?")
_PREFIX = re.compile(r"(?:(?<![\w/])(?:[A-Z]{1,4} ?\d{0,3}|\d{1,3})(?:\. ?|_| ?[-–] ?))+$|(?<!\w)[a-z]_$")
_LONGEST_RANGE = 2000
_LONGEST_SYMBOL = 60

# ¸ is what is left of ÷ when Word's Symbol font is lost.
_TO = r"[-–—÷¸…~]|\.{2,3}|(?i:\b(?:to|through|thru|bis|do|à|au|al|até|hasta|fins|tot|t/m|til|till|až|până|до|по)\b)"
_AND = r"\b(?:[a-zà-ÿа-я]{1,4}|sowie|samt|AND|UND|ET|OR|ORAZ|EN|OG)\b"
_RANGE_LINK = re.compile(rf" ?(?:{_TO}) ?")
_LIST_LINK = re.compile(rf"[\"”»’']? ?[,;&]? ?(?:{_AND} ){{0,2}}[\"“„«‘']?")
_NUMBER_LINK = rf" ?(?:,|&|{_TO}|\b(?:and|und|et|i|oraz|y|e|en|og|och|in|и)\b) ?"
_NUMBERS_BEFORE = re.compile(rf"(?<![\w/])(?<!\d\.)(?<!§ )(?:\d{{1,4}}{_NUMBER_LINK})+$")
_NUMBERS_AFTER = re.compile(rf"(?:{_NUMBER_LINK}\d{{1,4}}(?![\w/%]|[.,]\d))+")


class Fit(IntEnum):
    """How closely a written symbol is a map's."""

    PART = 1  # `BB1` for `Spk/BB1`, and the plural `ZRs` for `ZR`
    CLASS = 2  # `MN` for `1MN`, and `UA` for `UAb`
    REPREFIXED = 3  # `1MN` for `A.1MN`, and the other way round
    RESPELLED = 4  # `1 mn` for `1MN`
    EXACT = 5


class Listing(NamedTuple):
    """One symbol, or a list or range of them, written out. A `prefix` holds for them all."""

    start: int
    end: int
    symbols: list[str]
    prefix: str = ""
    loose: bool = False  # what stands beside it, after a space, may be part of a longer symbol: `1MN - U`


def runs(symbol: str) -> list[str]:
    """Give the runs of letters and of digits: `M1-8A` has `M`, `1`, `8` and `A`. Footnote marks are left out."""
    return _RUN.findall(symbol)


def parts(symbol: str) -> list[list[str]]:
    """Give the runs of each joined part: `12 MN/U` is `[["12", "MN"], ["U"]]`. A hyphen or a dot joins nothing."""
    return [found for part in _JOINER.split(symbol) if (found := runs(part))]


def shape(symbol: str) -> str:
    """Give what `1MN` and `11 MN` share."""
    return "".join("#" if run.isdecimal() else run.lower() for run in runs(symbol))


def key(symbol: str) -> str:
    """Give what all spellings of one symbol share, such as `01-MN` and `1 mn`."""
    return "".join(f"<{int(run)}>" if run.isdecimal() else run.lower() for run in runs(symbol))


def unprefixed(symbol: str) -> str:
    """Give the `1MN` of `A.1MN`, and the `BE1` of `o_BE1`."""
    return [symbol, *_cores(symbol)][-1]


def _spelling(symbol: str) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", symbol).replace("–", "-")


def _is_parted_alike(one: str, other: str) -> bool:
    """Tell `U/P`, which is two uses, from `UP`."""
    is_mixed = re.search(r"[^\W\d] ?[/,+] ?[^\W\d]", f"{one}|{other}")
    return not is_mixed or len(runs(one)) == len(runs(other))


def _cores(symbol: str) -> list[str]:
    cuts = re.finditer(r"\. ?(?=\w)|[-–_ ](?=\d)|(?<=^[a-z])_" if symbol[0].isalpha() else r"\.(?=\d)", symbol)
    return [rest for cut in cuts if not (rest := symbol[cut.end() :]).islower() and rest.upper() != rest.lower()]


def _classes(symbol: str) -> list[str]:
    """`1MN` and `WA 2` are of the classes `MN` and `WA`, and `UAb` is a sector of `UA`."""
    core = unprefixed(symbol)
    classes = [re.sub(r"^\d+[ ._-]*|[ ._/-]*\d+[a-z]?$", "", core, count=1)]
    if ratio := re.fullmatch(r"([A-Z]+)[ -]?\d\.\d+", core):  # `BG-2.5`, after its floor area ratio
        classes = [ratio[1]]
    if sector := re.fullmatch(r"(\d?[A-Z]+\d?)([a-z][a-z\d]{0,3})", core):
        classes += [sector[1] + sector[2][:length] for length in range(len(sector[2]))]
    return [each for each in classes if each != core and each != each.lower()]


class Symbols:
    """The symbols of a map, to be found in a text."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self._meanings: dict[str, list[tuple[str, Fit, str]]] = defaultdict(list)
        self._shapes: set[str] = set()
        for symbol in dict.fromkeys(symbols):
            if len(symbol) <= _LONGEST_SYMBOL and _RUN.search(symbol):
                forms = [(symbol, Fit.RESPELLED), *((core, Fit.REPREFIXED) for core in _cores(symbol))]
                forms += [(each, Fit.CLASS) for each in _classes(symbol)]
                if numbered := re.fullmatch(r"\D+/ ?([^\W\d]{2,} ?\d+)", symbol):
                    forms.append((numbered[1], Fit.PART))
                if len(symbol) > 1 and symbol.isalpha() and symbol.isupper():
                    forms.append((f"{symbol}s", Fit.PART))
                for form, fit in forms:
                    self._meanings[key(form)].append((symbol, fit, form))
                    self._shapes.add(shape(form))
        self._beginnings = {whole[:length] for whole in self._shapes for length in range(1, len(whole) + 1)}
        self._lowercase = {form for known in self._meanings.values() for _, _, form in known if form.islower()}

    def meanings(self, listing: Listing) -> dict[str, Fit]:
        """Give the map's symbols that a listing stands for, each with how closely it is written."""
        found: dict[str, Fit] = {}
        for written in listing.symbols:
            meanings = self._meanings_of(listing.prefix + written)
            if listing.prefix:
                bare = [(symbol, Fit.REPREFIXED) for symbol, fit in self._meanings_of(written) if fit >= Fit.RESPELLED]
                meanings = [meaning for meaning in meanings if meaning[1] >= Fit.RESPELLED] or bare
            for symbol, fit in meanings:
                found[symbol] = max(found.get(symbol, fit), fit)
        return found

    def _meanings_of(self, written: str) -> list[tuple[str, Fit]]:
        known = self._meanings.get(key(written), [])
        meanings = [(symbol, fit) for symbol, fit, form in known if _is_parted_alike(form, written)]
        meanings = [(symbol, fit) for symbol, fit in meanings if fit > Fit.PART or not written.endswith("S")]
        wider = [(symbol, fit) for symbol, fit in meanings if fit < Fit.REPREFIXED]
        exact = [(symbol, Fit.EXACT) for symbol, _ in meanings if _spelling(symbol) == _spelling(written)]
        alike = [meaning for meaning in meanings if meaning[1] == Fit.RESPELLED] or [
            meaning for meaning in meanings if meaning[1] == Fit.REPREFIXED
        ]
        is_unique = len({_spelling(symbol).lower() for symbol, _ in alike}) == 1
        return wider + (exact or (alike if is_unique else []))

    def listings(self, text: str) -> list[Listing]:
        """Find the symbols that are shaped like the map's, and join those that form a list or range."""
        joined: list[Listing] = []
        for mention in self._mentions(text):
            before = joined[-1] if joined else None
            link = text[before.end : mention.start] if before else ""
            if before and len(before.symbols) > _LONGEST_RANGE:
                break
            if before and _RANGE_LINK.fullmatch(link) and (span := _between(before.symbols[-1], mention.symbols[0])):
                before.symbols.extend(span)
                joined[-1] = before._replace(end=mention.end, loose=False)
            elif before and _LIST_LINK.fullmatch(link) and mention.prefix in ("", before.prefix):
                before.symbols.extend(_with_shared_prefix(before.symbols[-1], mention.symbols))
                joined[-1] = before._replace(end=mention.end, loose=False)
            else:
                joined.append(mention)
        return joined

    def _mentions(self, text: str) -> Iterator[Listing]:
        found = list(_RUN.finditer(text))
        done = 0
        for first, run in enumerate(found):
            start = run.start()
            if start < done or (start > done and first and found[first - 1].end() == start):
                continue
            if end := self._longest(text, found, first):
                mention = _with_bare_numbers(text, Listing(start, end, [text[start:end]]), done)
                before, after = text[max(done, mention.start - 8) : mention.start], text[mention.end : mention.end + 12]
                if not _is_fragment(mention.symbols[-1], before, after):
                    yield _with_prefix(
                        text, mention._replace(loose=_is_loose(mention.symbols[-1], before, after)), done
                    )
                    done = mention.end

    def _longest(self, text: str, found: list[re.Match[str]], first: int) -> int | None:
        so_far, end = "", None
        for position in range(first, len(found)):
            run = found[position]
            so_far += "#" if run[0].isdecimal() else run[0].lower()
            if so_far not in self._beginnings:
                break
            if position > first and not _GAP.fullmatch(text, found[position - 1].end(), run.start()):
                break
            written = text[found[first].start() : run.end()]
            is_word = written.islower() and written not in self._lowercase and not re.fullmatch(r"\d+[a-z]\d*", written)
            if so_far in self._shapes and not is_word and not _RUN.match(text, run.end()):
                end = run.end()
        return end


def _between(first: str, last: str) -> list[str]:
    """Write out a range. Its last symbol may leave out the prefix of the first."""
    if not shape(first).endswith(shape(last)):
        return []
    pairs = zip(reversed(list(re.finditer(r"\d{1,9}", first))), reversed(re.findall(r"\d{1,9}", last)), strict=False)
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
    return symbols + [prefix + each for each in symbols if prefix and each[0].isdecimal() and not _cores(each)]


def _with_bare_numbers(text: str, mention: Listing, done: int) -> Listing:
    """Take in the numbers of `1, 2, 5-7 MN` and `WA 1 bis 3`."""
    [symbol] = mention.symbols
    start, end = mention.start, mention.end
    if number := re.match(r"\d+(?=\D)", symbol):
        window = max(done, start - 200)
        found = _NUMBERS_BEFORE.search(text[window:start])
        if not found or re.search(r"[A-Z] $", text[window : window + found.start()]):  # WP 7 - 2UP
            return mention
        start, numbers, head, tail = window + found.start(), found[0] + number[0], "", symbol[number.end() :]
    elif (number := re.search(r"(?<=\D)\d+$", symbol)) and (found := _NUMBERS_AFTER.match(text[end : end + 200])):
        if re.match(r" [-–—] \d+ [a-z]", text[end : end + 20]):  # R-1 - 2 acres
            return mention
        end, numbers, head, tail = end + found.end(), number[0] + found[0], symbol[: number.start()], ""
    else:
        return mention
    symbols: list[str] = []
    for link, digits in re.findall(r"(\D*)(\d+)", numbers):
        if len(symbols) > _LONGEST_RANGE:
            break
        member = head + digits + tail
        symbols += _between(symbols[-1], member) if symbols and _RANGE_LINK.fullmatch(link) else [member]
    return Listing(start, end, symbols)


def _is_fragment(symbol: str, before: str, after: str) -> bool:
    """Tell whether a symbol is only the start or the end of a longer one."""
    longer = [r" ?[/+] ?\w{1,4}\b|[._]\w|[-–](?!(?i:zon[ea]|area))[^\W\d]{1,4}\b|['’]"]  # 1MN/U, 1MN.2, 1MN-U
    if symbol[0].isdecimal() and not symbol.isdecimal():
        longer.append(r" ?, ?[A-Z]{1,4}[a-z]?\b(?! ?\d)")  # 1MN, U
    elif symbol[-1].isalpha():
        longer.append(r",[^\W\d]|[-–]\d+[^\Wm]?\b")  # MN,U and RR-5
    else:
        longer.append(r",\d")
    is_next_symbol = symbol[-1].isdecimal() and re.match(rf"[-–/]{re.escape(symbol[0])}", after)  # L1/L2
    if not is_next_symbol and not re.match(r"['’]\W|['’]$", after) and any(re.match(each, after) for each in longer):
        return True
    is_tail = symbol[0].isalpha() and re.search(
        r"(?:\d[.-]|(?<![^\W\d])[A-Z]{1,4}[,–-]|\d ?[A-Z]+, |\bI+ )$", before
    )  # U-MN, I AU
    return bool((is_tail and not re.search(r"[A-Z]\d*\.$", before)) or re.search(r"\b\w{1,5} ?[/+] ?$", before))


def _is_loose(symbol: str, before: str, after: str) -> bool:
    goes_on = re.match(r" [-–] ?[A-Z]{1,3}\b(?! ?[\w-])| [A-Z]{1,3} ?(?:$|[,;:–-])", after)  # 1MN - U, 1MN U
    is_tail = symbol[0].isalpha() and re.search(r"\d $|(?<![^\W\d])[A-Z]{1,3} ?[-–] ?$", before)  # 3 MN, U - MN
    return bool(goes_on or is_tail)


def _with_prefix(text: str, mention: Listing, done: int) -> Listing:
    prefix = _PREFIX.search(text[max(done, mention.start - 20) : mention.start])
    if not prefix or not (mention.symbols[0][0].isdecimal() or prefix[0].endswith((".", "_"))):
        return mention
    return mention._replace(start=mention.start - len(prefix[0]), prefix=_spelling(prefix[0]))
