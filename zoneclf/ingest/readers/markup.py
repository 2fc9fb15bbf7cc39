"""What the readers of XML formats share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal, text

_PARSING: dict[str, Any] = {"resolve_entities": False, "huge_tree": True, "recover": True, "remove_comments": True}
_DECLARATION = re.compile(rb"\s*<\?xml[^>]*>")


def rewrite_as_utf8(copy: Path, asked: str | None) -> list[str]:
    """Turn the private copy into UTF-8, with a declaration that says so at its very start, and give the notes."""
    with copy.open("rb") as file:
        stated = re.search(rb"<\?xml[^>]*encoding\s*=\s*[\"']([\w-]+)", file.read(1024))
    notes = text.rewrite_as_utf8(copy, asked, text.codec_named(stated[1].decode()) if stated else None)
    with copy.open("r+b") as file:
        if declaration := _DECLARATION.match(file.read(1024)):
            file.seek(0)
            file.write(b'<?xml version="1.0"?>'.ljust(declaration.end()))
    gdal.refuse_links(copy)  # again, as another encoding may have hidden one
    return notes


def document(copy: Path) -> Any:
    """Parse the whole of a file."""
    parser = etree.XMLParser(**_PARSING)
    with _whole(copy, parser):
        return etree.parse(copy, parser)


def elements(copy: Path, tags: tuple[str, ...]) -> Iterator[Any]:
    """Give each element with one of the tags as soon as it ends, and then forget its content."""
    parser = etree.iterparse(copy, tag=tags, **_PARSING)
    with _whole(copy, parser):
        for _, element in parser:
            yield element
            element.clear()


@contextmanager
def _whole(copy: Path, parser: Any) -> Iterator[None]:
    """Refuse XML that is not well-formed, of which GDAL would read the start. An undeclared prefix does no harm."""
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise InputError(f"{copy.name} is cut short or damaged: {error.msg}.") from None
    for fault in parser.error_log.filter_from_fatals():
        raise InputError(f"{copy.name} is cut short or damaged: {fault.message}, at line {fault.line:,}.")


def name(element: Any) -> str:
    """Give an element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]
