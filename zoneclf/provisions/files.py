"""Opens supplied files within the limits, and turns their bytes into clean text."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Sequence
from pathlib import Path

from zoneclf.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_PAGES = 5_000
MAX_DOCUMENT_CHARACTERS = 20_000_000
MAX_TEXT_CHARACTERS = 1_000_000  # of one zone

WINDOWS_ENCODINGS = ("cp1250", "cp1252")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u2060\ud800-\uf8ff\ufeff\ufffe\uffff]")


def require_within(path: Path, amount: int, limit: int, unit: str) -> None:
    """Refuse a file that is past a limit."""
    if amount > limit:
        raise InputError(f"{path} is past the limit of {limit:,} {unit}. Split it, or supply only the part on zones.")


def read_bytes(path: Path) -> bytes:
    """Read a file, unless it is too large as it is or, for DOCX and XLSX, once unpacked."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name a document (PDF, HTML, DOCX, text) or a table (CSV, XLSX).")
    require_within(path, path.stat().st_size, MAX_FILE_BYTES, "bytes")
    data = path.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        require_within(path, unpacked, MAX_UNPACKED_BYTES, "bytes once unpacked")
    return data


def decode(path: Path, data: bytes, encoding: str | None, usual: Sequence[str] = WINDOWS_ENCODINGS) -> str:
    """Give a file's text. Unicode stays possible beside `encoding`, which may have been meant for the map alone."""
    import chardet

    candidates = [*_UNICODE, *([encoding] if encoding else usual)]
    found = chardet.detect(data, include_encodings=candidates, no_match_encoding=None, max_bytes=len(data) or 1)
    if not found["encoding"]:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8, or pass --encoding.")
    return data.decode(found["encoding"])


def clean(text: str) -> str:
    """Drop what does not print, and leave one space between words."""
    text = text.replace("\uf0b8", "÷")  # the range sign of Word's Symbol font
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
