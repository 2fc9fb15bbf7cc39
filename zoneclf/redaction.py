"""Keeps passwords and tokens out of logs, messages and tables."""

import re

# The names under which web services take a credential in an address, and the parts of a signature that expires.
SECRET_PARAMETER = (
    r"[\w.-]*(?:token|secret|password|signature|credential|(?:api|auth|access|subscription|user|app)[_-]?key)[\w.-]*"
    r"|key|sig|auth|authorization|jwt|pwd|expires|x-(?:amz|goog)-[\w-]+"
)
_PASSWORD = re.compile(r"(:/+[^\s/:@]*:)\S*(?=@)|(password\s*=\s*)(?:'(?:\\.|[^'\\])*'|[^\s&\"]+)", re.IGNORECASE)
_TOKEN = re.compile(rf"([?&](?:{SECRET_PARAMETER})=)[^\s&\"']+|(https?://)[^\s/:@]+(?=@)", re.IGNORECASE)


def redact(text: str) -> str:
    """Hide the password or token of any URL or connection string in a text."""
    return _TOKEN.sub(r"\1\2***", _PASSWORD.sub(r"\1\2***", text))
