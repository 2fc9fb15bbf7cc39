"""Settles the encoding of a map's texts. chardet decides, as files often state none or a wrong one."""

import codecs
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import chardet
import chardet.registry

from zoneclf.errors import InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = (*(f"cp125{n}" for n in range(9)), "cp850", "cp852", "cp866", "cp874", "iso8859-2")
_EAST_ASIAN = ("cp932", "cp949", "gb18030", "big5hkscs")
_SUPERSETS = {None: None, "ascii": None, "utf-8": None, "iso8859-1": "cp1252", "gbk": "gb18030", "cp950": "big5hkscs"}
_NO_LETTERS = re.compile(rb"[\x00-\x26\x28-\x3f]+")  # digits and punctuation, which say nothing of a language
_SAMPLE_BYTES = 100_000
_CUT_FROM_BYTES = 30  # a text this long may once have been cut to the width of a field
# A few short texts tell code pages apart poorly. So the one that a file states, or else the commonest, wins unless
# another fits this many times better.
_STATED_MARGIN, _COMMONEST_MARGIN = 3, 2


def encoding_of(texts: Iterable[bytes], asked: str | None, stated: str | None = None) -> str:
    """Name the encoding of some texts: Unicode if they are that, else the one asked for, else the likeliest."""
    if not (sample := _sample(texts)):
        return "utf-8"
    expected = codecs.lookup(asked or _SUPERSETS.get(stated, stated) or "cp1252").name
    known = [expected] if expected in chardet.registry.REGISTRY else []
    candidates = [*_UNICODE, *known, *([] if asked else [*_CODE_PAGES, *_EAST_ASIAN])]
    found = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=candidates, max_bytes=len(sample), compat_names=False
    )
    fits = {codecs.lookup(each["encoding"]).name: each["confidence"] for each in found if each["encoding"]}
    margin = _STATED_MARGIN if _SUPERSETS.get(stated, stated) else _COMMONEST_MARGIN
    best = max(fits, key=lambda name: fits[name] * (margin if name == expected else 1), default=expected)
    return best if best in _UNICODE or (known and not asked) else expected


def _sample(texts: Iterable[bytes]) -> bytes:
    """Join the words of the texts that go beyond ASCII. A word that may end in half a letter is a last resort."""
    sample, last_words = bytearray(), bytearray()
    for text in texts:
        if b"\0" in text[:4]:
            sample += text
        elif not text.isascii():
            words = _NO_LETTERS.sub(b" ", text)
            if len(text) >= _CUT_FROM_BYTES and whole_letters(text) != text:
                words, _, last = words.rpartition(b" ")
                last_words += last + b" "
            sample += b"" if words.isascii() else words + b" "
        if len(sample) > _SAMPLE_BYTES:
            break
    return bytes(sample or last_words)


def codec_named(label: str) -> str | None:
    """Give the encoding that a file's label names, such as `ANSI 1250`, `8859_2` or `UTF8`, if there is one."""
    name = re.sub(r"^(ansi|oem|dos|cp|windows)?[ _-]*", "", label.strip("\ufeff \r\n\t\0").lower())
    name = re.sub(r"^8859[_-]?", "iso8859-", name)
    try:
        return codecs.lookup(f"cp{name}" if name.isdecimal() else name).name
    except (LookupError, ValueError):
        return None


def whole_letters(text: bytes, encoding: str = "utf-8") -> bytes:
    """Drop the half letter at the end of a text that was cut to its field's width."""
    decoder = codecs.getincrementaldecoder(encoding)("ignore")
    decoder.decode(text)
    return text[: len(text) - len(decoder.getstate()[0])]


def notes(encoding: str, asked: str | None, stated: str | None = None) -> list[str]:
    """Say which code page was taken, unless the user or the file named it."""
    is_guess = not asked and encoding not in (*_UNICODE, _SUPERSETS.get(stated, stated))
    return [f"its text was read as {encoding}; if letters look wrong, pass --encoding"] if is_guess else []


def file_encoding(path: Path, asked: str | None, stated: str | None = None) -> str:
    """Name the encoding of a text file."""
    return encoding_of(_texts(path), asked, stated)


def rewrite_as_utf8(copy: Path, asked: str | None, stated: str | None = None) -> list[str]:
    """Turn the private copy of a text file into UTF-8 with no byte order mark, and give the notes on that."""
    encoding = file_encoding(copy, asked, stated)
    if encoding != "utf-8":
        original = copy.rename(copy.with_name(f".{copy.name}"))
        with original.open(encoding=encoding, newline="") as old, copy.open("w", encoding="utf-8", newline="") as new:
            shutil.copyfileobj(old, new)
        original.unlink()
    return notes(encoding, asked, stated)


def not_decodable(asked: str | None) -> InputError:
    """Word the refusal of a text that its encoding does not fit."""
    return InputError(
        f"The text is not {asked or 'in one encoding throughout'}. Pass its encoding, for example "
        "--encoding windows-1250, or save it as UTF-8."
    )


def _texts(path: Path) -> Iterator[bytes]:
    """Give the stretches of a file between quotes, tags and line ends, so that coordinates do not drown its words."""
    with path.open("rb") as file:
        head = file.read(4096)
        if b"\0" in head[:4]:  # UTF-16, which only its whole start shows
            yield head
            return
        file.seek(0)
        rest = b""
        for block in iter(partial(file.read, 2**22), b""):
            if not (rest.isascii() and block.isascii()):
                *whole, rest = re.split(rb'["<>\n\r]', rest + block)
                yield from dict.fromkeys(whole)
        yield rest
