"""Fetches the web addresses that a user names, and keeps a copy of each so that an unchanged one is not sent again."""

from __future__ import annotations

import hashlib
import json
import logging
import mimetypes
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from zoneclf.errors import InputError
from zoneclf.literal_paths import plain_name
from zoneclf.redaction import SECRET_PARAMETER, redact

if TYPE_CHECKING:
    from requests import Response

PAUSES_S = (0.5, 1.0, 2.0, 4.0)  # before each new attempt, unless the server asks for a longer one
LONGEST_PAUSE_S = 60
CONNECT_TIMEOUT_S = 15
SILENCE_TIMEOUT_S = 120
ANSWER_TIMEOUT_S = 3600

_PASSING_FAULTS = (202, 408, 425, 429, 500, 502, 503, 504)  # portals answer 202 while they prepare an export
_SCRIPTS = ("", ".php", ".asp", ".aspx", ".ashx", ".jsp", ".do", ".action", ".cgi", ".cfm", ".xhtml")
_LOGIN_ADVICE = "It needs a valid login or token: put it in the address, or in ~/.netrc."
_ADVICE = {
    **dict.fromkeys((401, 403, 498, 499), _LOGIN_ADVICE),
    407: "Put the proxy's login in HTTP_PROXY and HTTPS_PROXY.",
}

log = logging.getLogger(__name__)

Conditions = dict[str, str]  # the headers with which to ask whether an answer has changed


class BusyServerError(InputError):
    """A request failed in a way that may pass, so it is worth another attempt."""

    def __init__(self, message: str, pause_s: float = 0) -> None:
        super().__init__(message)
        self.pause_s = pause_s


def is_address(argument: object) -> bool:
    """Tell a web address from a path."""
    return isinstance(argument, str) and argument.lower().startswith(("http://", "https://"))


def public(address: str) -> str:
    """Give an address without its login and tokens: the form that identifies it, and that is stored and shown."""
    try:
        parts = urlsplit(address.strip())
        if not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise InputError("A web address cannot be read. Write it as https://host/path.") from None
    kept = [pair for pair in parts.query.split("&") if pair and not is_secret(unquote_plus(pair.partition("=")[0]))]
    return parts._replace(netloc=parts.netloc.rpartition("@")[2].lower(), query="&".join(kept), fragment="").geturl()


def is_secret(parameter: str) -> bool:
    """Tell by its name whether a parameter of an address holds a credential."""
    return bool(re.fullmatch(SECRET_PARAMETER, parameter, re.IGNORECASE))


def without_secrets_of(address: str, text: str) -> str:
    """Hide an address's password and tokens in a text, as a server may repeat them in its message."""
    parts = urlsplit(address)
    pairs = (pair.partition("=") for pair in parts.query.split("&"))
    for typed in (parts.password or "", *(value for name, _, value in pairs if is_secret(unquote_plus(name)))):
        for secret in (typed, unquote(typed), unquote_plus(typed), quote(unquote_plus(typed), safe="")):
            text = text.replace(secret, "***") if len(secret) > 3 else text
    return redact(text)


def refusal(status: int, reason: str) -> InputError:
    """Word a server's error code, as an error that is tried again if it may pass."""
    message = f"The server answers {status} {reason.strip().rstrip('.')}."
    if status in _PASSING_FAULTS:
        return BusyServerError(message)
    return InputError(f"{message} {_ADVICE.get(status, 'Check the address.')}")


@dataclass(frozen=True)
class Answer:
    """What a server said of the content that it sent."""

    name: str
    conditions: Conditions


class Client:
    """Makes requests through the proxies that the environment names, with time-outs, retries and a limit on bytes."""

    def __init__(self, most_bytes: int) -> None:
        import requests

        from zoneclf import __version__

        logging.getLogger("urllib3.connectionpool").addFilter(_without_tokens)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"zoneclf/{__version__}"
        self._most_bytes = self._bytes_left = most_bytes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def save(self, address: str, target: Path, headers: Mapping[str, str] | None = None) -> Answer | None:
        """Write the whole of an answer to a file. Give None if `headers` hold conditions and it has not changed."""
        for attempt in attempts():
            with attempt, self._answer(address, headers or {}) as response:
                if response.status_code == 304:
                    return None
                self._receive(response, target)
                return Answer(_file_name(response), _conditions(response))
        raise AssertionError("the last attempt returns or raises")

    def is_unchanged(self, address: str, conditions: Conditions) -> bool:
        """Ask whether an answer is still the same, without taking it."""
        with suppress(InputError), self._answer(address, conditions) as response:
            return response.status_code == 304
        return False

    @contextmanager
    def _answer(self, address: str, headers: Mapping[str, str]) -> Iterator[Response]:
        import requests

        timeouts = (CONNECT_TIMEOUT_S, SILENCE_TIMEOUT_S)
        try:
            with self._session.get(address, headers=headers, stream=True, timeout=timeouts) as response:
                is_conditional = any(name.startswith("If-") for name in headers)
                if response.status_code != 200 and not (response.status_code == 304 and is_conditional):
                    raise _status_error(address, response)
                yield response
        except (requests.RequestException, ValueError) as error:  # their messages hold the address with its tokens
            raise _transport_error(error) from None

    def _receive(self, response: Response, target: Path) -> None:
        stated = response.headers.get("Content-Length", "")
        self._require_room(int(stated) if stated.isdecimal() else 0)
        deadline = time.monotonic() + ANSWER_TIMEOUT_S
        with target.open("wb") as file:
            for block in response.iter_content(2**16):
                self._require_room(file.tell() + len(block))
                if time.monotonic() > deadline:
                    raise InputError(f"The answer took over {ANSWER_TIMEOUT_S // 60} minutes. Download it yourself.")
                file.write(block)
            self._bytes_left -= file.tell()

    def _require_room(self, size: int) -> None:
        if size > self._bytes_left:
            raise InputError(f"The answer is over the limit of {self._most_bytes >> 20:,} MiB.")


def attempts() -> Iterator[Any]:
    """Give a context for each attempt at a request. It swallows a fault that may pass, and pauses, except the last."""

    @contextmanager
    def attempt(pause_s: float | None) -> Iterator[None]:
        try:
            yield
        except BusyServerError as error:
            if pause_s is None or error.pause_s > LONGEST_PAUSE_S:
                raise InputError(f"{error} Try again later.") from None
            log.info("%s Trying again.", error)
            time.sleep(max(pause_s, error.pause_s))

    return map(attempt, (*PAUSES_S, None))


def _status_error(address: str, response: Response) -> InputError:
    error = refusal(response.status_code, without_secrets_of(address, response.reason or ""))
    if isinstance(error, BusyServerError) and (asked := response.headers.get("Retry-After", "")).isdecimal():
        error.pause_s = int(asked)
    return error


def _transport_error(error: Exception) -> InputError:
    from requests import exceptions

    match error:
        case exceptions.SSLError():
            return InputError("The server's certificate cannot be verified. Name its issuer in REQUESTS_CA_BUNDLE.")
        case exceptions.ProxyError():
            return InputError("The proxy refuses or cannot be reached. Check HTTP_PROXY, HTTPS_PROXY and NO_PROXY.")
        case exceptions.ChunkedEncodingError() | exceptions.ContentDecodingError():
            return BusyServerError("The answer was cut short.")
        case exceptions.Timeout() | exceptions.ConnectionError():
            late = isinstance(error, exceptions.Timeout) or "timed out" in str(error)
            return BusyServerError("The server does not answer in time." if late else "The server cannot be reached.")
        case exceptions.TooManyRedirects():
            return InputError("The address redirects without end.")
    return InputError("The address, or one that it redirects to, is no valid http or https address.")


def _without_tokens(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), ()
    return True


def _file_name(response: Response) -> str:
    """Take the name that the server gives, else the address's. A script's name gets the suffix of its media type."""
    headers = Message()
    for name in ("Content-Disposition", "Content-Type"):
        headers[name] = response.headers.get(name, "")
    asked = response.history[0].url if response.history else response.url
    given = [headers.get_filename(""), *(unquote(urlsplit(each).path) for each in (asked, response.url))]
    names = [name for each in given if (name := PurePosixPath(each.replace("\\", "/")).name.lstrip("."))]
    if with_suffix := [name for name in names if Path(name).suffix.lower() not in _SCRIPTS]:
        return plain_name(with_suffix[0])
    suffix = (headers["Content-Type"] and mimetypes.guess_extension(headers.get_content_type())) or ""
    return plain_name(Path(next(iter(names), "download")).stem + {".bin": "", ".xsl": ".xml"}.get(suffix, suffix))


def _conditions(response: Response) -> Conditions:
    if tag := response.headers.get("ETag"):
        return {"If-None-Match": tag}
    with suppress(KeyError, ValueError, TypeError):
        changed, now = (parsedate_to_datetime(response.headers[name]) for name in ("Last-Modified", "Date"))
        if changed < now:  # dates count whole seconds, so a second change within this one would go unseen
            return {"If-Modified-Since": response.headers["Last-Modified"]}
    return {}


class Copy:
    """The local copy of what an address gave, with notes on how to tell whether it is still current."""

    def __init__(self, folder: Path) -> None:
        self.draft = folder / ".draft"
        self._notes = folder / ".notes.json"
        self.notes: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            notes = json.loads(self._notes.read_text())
            self.notes = notes if (folder / notes["name"]).is_file() else {}

    @property
    def path(self) -> Path:
        return self.draft.with_name(self.notes["name"])

    def replace(self, name: str, **notes: Any) -> Path:
        """Make the draft, which must be whole, the copy."""
        self._notes.unlink(missing_ok=True)
        if self.notes and self.notes["name"] != name:
            self.path.unlink()
        self.notes = {"name": name, **notes}
        self.draft.replace(self.path)
        self._notes.write_text(json.dumps(self.notes))
        return self.path


@contextmanager
def local_copy(key: str) -> Iterator[Copy]:
    """Give the copy that is kept under a key, and keep other processes from it meanwhile."""
    import platformdirs
    from filelock import FileLock

    home = Path(os.environ.get("ZONECLF_HOME") or platformdirs.user_cache_path("zoneclf")).expanduser().absolute()
    (home / "downloads").mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder := home / "downloads" / _digest(key)).mkdir(exist_ok=True)
    with FileLock(folder / ".lock"):
        copy = Copy(folder)
        try:
            yield copy
        finally:
            copy.draft.unlink(missing_ok=True)


def download(address: str, *, most_bytes: int) -> Path:
    """Give a local file with what an address holds now. It keeps its path, and its name has the format's suffix.

    Errors do not name the address: the caller adds `public(address)`.
    """
    with local_copy(public(address)) as copy, Client(most_bytes) as client:
        conditions = copy.notes.get("conditions", {})
        if copy.notes.get("address") != _digest(address):  # what looks like a token may also choose the file
            conditions.pop("If-Modified-Since", None)
        if answer := client.save(address, copy.draft, conditions):
            return copy.replace(answer.name, conditions=answer.conditions, address=_digest(address))
        return copy.path


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
