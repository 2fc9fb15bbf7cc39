"""Keeps passwords out of logs and run records."""

import re

_PASSWORD = re.compile(r"(:/+[^\s/:@]*:)\S*(?=@)|(password\s*=\s*)(?:'(?:\\.|[^'\\])*'|[^\s&\"]+)", re.IGNORECASE)


def redact(text: str) -> str:
    """Hide the password of any URL or connection string in a text."""
    return _PASSWORD.sub(r"\1\2***", text)
