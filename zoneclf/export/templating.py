"""Users' text in XML."""

import re
from typing import Any

import jinja2

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _allowed(value: Any) -> Any:
    """Replace the characters that XML has no way to write. What a macro gives has been through here already."""
    return _FORBIDDEN.sub("\ufffd", value) if type(value) is str else value


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    finalize=_allowed,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
