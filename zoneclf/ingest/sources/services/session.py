"""The requests that one fetch of a service's layer makes, and the checks that all services share."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from zoneclf import web
from zoneclf.errors import InputError, some
from zoneclf.ingest import limits


class Session:
    """Asks one service. Every request goes to the host that the user named, with the user's login and tokens."""

    def __init__(self, client: web.Client, address: str, scratch: Path) -> None:
        self._client, self._parts, self._scratch = client, urlsplit(address), scratch
        self.path = self._parts.path.rstrip("/")
        self._query = parse_qsl(self._parts.query, keep_blank_values=True)
        self.asked: list[tuple[str, web.Conditions]] = []  # the requests on whose answers the result depends
        self._requests = 0

    def parameter(self, *names: str) -> str | None:
        """Give a parameter of the user's address, in any letter case."""
        return next((value for key, value in self._query if key.lower() in names), None)

    def address(self, path: str | None = None, **parameters: Any) -> str:
        """Give the user's address with another path or other parameters. None takes a parameter away."""
        replaced = {name.lower() for name in parameters}
        query = [(key, value) for key, value in self._query if key.lower() not in replaced]
        query += [(key, value) for key, value in parameters.items() if value is not None]
        path = self._parts.path if path is None else path
        return self._parts._replace(path=path, query=urlencode(query, quote_via=quote), fragment="").geturl()

    def own(self, link: str) -> str:
        """Make a link one to the user's host, with the tokens. Behind a proxy, a server may name a host of its own."""
        parts = urlsplit(link)
        is_same_host = parts.netloc.rpartition("@")[2].lower() == self._parts.netloc.rpartition("@")[2].lower()
        stated = parse_qsl(parts.query, keep_blank_values=True)
        tokens = [(key, value) for key, value in self._query if web.is_secret(key) and key not in dict(stated)]
        query = "&".join(filter(None, (parts.query, urlencode(tokens, quote_via=quote))))
        return self._parts._replace(path=parts.path if is_same_host else self.path, query=query, fragment="").geturl()

    def file(self, address: str, accept: str = "*/*") -> Path:
        """Give an answer as a file, which the next request replaces."""
        if (requests := self._requests + 1) > limits.SERVICE_PAGES:
            raise InputError(f"The service gives more pages than the limit of {limits.SERVICE_PAGES:,}.")
        self._requests = requests
        answer = self._client.save(address, self._scratch, {"Accept": accept})
        conditions = {"Accept": accept, **answer.conditions} if answer and answer.conditions else {}
        self.asked.append((web.public(address), conditions))
        return self._scratch

    def json(self, address: str, accept: str = "application/json") -> dict[str, Any]:
        """Give an answer in JSON. ArcGIS reports its errors in one, with the status 200."""
        for attempt in web.attempts():
            with attempt:
                content = self.file(address, accept).read_bytes()
                try:
                    document = json.loads(content, strict=False)
                except ValueError:
                    document = None
                if isinstance(document, dict) and not isinstance(document.get("error"), dict):
                    return document
                self.asked.pop()
                if isinstance(document, dict):
                    message = web.without_secrets_of(self._parts.geturl(), str(document["error"].get("message", "")))
                    raise web.refusal(document["error"].get("code"), message)
                if content.lstrip()[:1] in (b"{", b""):
                    raise web.BusyServerError("The answer was cut short.")
                raise InputError("The server answers with something other than JSON, such as a login page.")
        raise AssertionError("the last attempt returns or raises")

    def is_unchanged(self, asked: list[tuple[str, web.Conditions]]) -> bool:
        """Tell whether the server confirms that each of some earlier answers still holds."""
        can_tell = asked and all(conditions for _, conditions in asked)
        return bool(can_tell) and all(self._client.is_unchanged(self.own(each), terms) for each, terms in asked)


class Tally:
    """Counts the distinct features of a service's pages, which overlap if the service changes or ignores the paging."""

    def __init__(self) -> None:
        self.count = 0
        self._ids: set[Any] = set()
        self._pages: set[bytes] = set()

    def new(self, page: list[tuple[Any, Any]], content: Iterable[str]) -> list[Any]:
        """Give those features of a page, each paired with its id or None, that no earlier page held."""
        digest = hashlib.sha256("".join(content).encode(errors="replace")).digest()
        unseen = [] if digest in self._pages else [feature for key, feature in page if key not in self._ids]
        self._pages.add(digest)
        self._ids.update(key for key, _ in page if key is not None)
        self.count += len(unseen)
        return unseen

    def require(self, total: int | None) -> None:
        """Refuse an answer that has fewer or more features than the service says it holds."""
        if total is not None and total != self.count:
            raise InputError(
                f"The service gave {self.count:,} of the {total:,} features that it says it holds, so nothing was "
                "changed. Try again later, or ask its publisher for a file."
            )


def choose(offered: Mapping[str, str], wanted: str | None) -> str:
    """Give the key of the layer that is wanted, by its key or its title, or of the only one."""
    spellings = {key: {key.lower(), key.rpartition(":")[2].lower(), title.lower()} for key, title in offered.items()}
    found = [key for key in offered if key == wanted] or [
        key for key in offered if not wanted or wanted.lower() in spellings[key]
    ]
    if len(found) == 1:
        return found[0]
    names = some([f"{title} ({key})" if re.fullmatch(r"\d+", key) else key for key, title in offered.items()], 100)
    if not offered:
        raise InputError("The service offers no layer of features.")
    problem = f"There is no layer {wanted!r}" if not found else "The service holds several layers"
    raise InputError(f"{problem}. Choose one with --layer: {names}.")


def write_features(target: Path, head: dict[str, Any], features: Iterator[Any]) -> None:
    """Write a JSON object whose last member is its features, one page at a time."""
    with target.open("w", encoding="utf-8", errors="replace") as file:
        file.write(json.dumps(head | {"features": []}, ensure_ascii=False).removesuffix("]}"))
        for number, feature in enumerate(features):
            file.write(("," if number else "") + "\n" + json.dumps(feature, ensure_ascii=False))
        file.write("]}")
