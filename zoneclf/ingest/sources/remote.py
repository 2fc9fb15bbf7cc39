"""A map at a web address: a file, or a layer of a service."""

import re
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from zoneclf import web
from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.ingest.sources import formats
from zoneclf.ingest.sources.services.ogc_features import COLLECTION
from zoneclf.ingest.sources.services.session import Session
from zoneclf.literal_paths import plain_name

_ARCGIS = re.compile(r"/([^/]+)/(?:Feature|Map)Server(?:/(\d+)(?:/query)?)?$", re.IGNORECASE)
_SIGNS = {  # by which an answer shows its service, where the address does not
    "wfs": re.compile(rb"<(\w+:)?WFS_Capabilities"),
    "arcgis": re.compile(rb'(?s)^\s*\{.*?("exceededTransferLimit"\s*:\s*true|"currentVersion"\s*:)'),
    "ogc_features": re.compile(rb'(?s)^\s*\{.*?"rel"\s*:\s*"(next|[^"]*\bconformance)"'),
}
_SIGN_BYTES = 2**16  # at each end of an answer


@dataclass
class Remote:
    """An address and, once it is fetched, the local copy or what went wrong. Only `address` holds the user's tokens."""

    address: str = field(repr=False)
    layer: str | None = None
    service: str | None = field(default=None, init=False, compare=False)  # the module in `services` that fetches it
    _outcome: Path | str | None = field(default=None, init=False, compare=False)

    def __post_init__(self) -> None:
        parts = urlsplit(web.public(self.address))
        self._path = unquote(parts.path).rstrip("/")
        self._query = {key.lower(): value for key, value in parse_qsl(parts.query)}
        if _ARCGIS.search(self._path):
            self.service = "arcgis"
        elif self._query.get("service", "").upper() == "WFS" or re.search(r"(?i)/(wfs|ows|WFSServer)$", self._path):
            self.service = "wfs"
        elif (found := COLLECTION.fullmatch(self._path)) and (found[3] or not formats.is_map(Path(self._path))):
            self.service = "ogc_features"
        self.layer = self.layer or unquote(urlsplit(self.address).fragment) or None
        self.location = parts.geturl() + (f"#{self.layer}" if self.service and self.layer else "")

    @property
    def name(self) -> str:
        """Name the plan after the layer, the service or the file."""
        if self.service and (layer := self._query.get("typenames") or self._query.get("typename") or self.layer):
            return layer.rpartition(":")[2]
        if found := _ARCGIS.search(self._path):
            return found[1] if found[2] in (None, "0") else f"{found[1]}/{found[2]}"
        if self.service and (found := COLLECTION.fullmatch(self._path)) and found[2]:
            return found[2]
        last = self._path.rpartition("/")[2]
        return formats.without_suffix(last) if last.strip(".") else str(urlsplit(self.location).hostname)

    def fetched(self) -> Path:
        """Give the local copy. It is fetched once, and again only on a worker that cannot see it."""
        if self._outcome is None or (isinstance(self._outcome, Path) and not self._outcome.exists()):
            try:
                self._outcome = self._fetch()
            except InputError as error:
                self._outcome = web.without_secrets_of(self.address, str(error))
        if isinstance(self._outcome, str):
            raise InputError(self._outcome)
        return self._outcome

    def _fetch(self) -> Path:
        if not self.service:
            file = web.download(self.address, most_bytes=limits.FILE_BYTES)
            self.service = None if formats.is_map(Path(self._path)) else _service_by_answer(file)
            if not self.service:
                return file
        service = import_module(f"{__package__}.services.{self.service}")
        with (
            web.local_copy(f"{web.public(self.address)}\n{self.layer}") as copy,
            web.Client(limits.FILE_BYTES) as client,
        ):
            session = Session(client, self.address, page := copy.draft.with_name(".page"))
            if session.is_unchanged(copy.notes.get("asked", [])):
                return copy.path
            try:
                version = service.fetch(session, self.layer, copy.draft, copy.notes.get("version"))
            except (KeyError, TypeError, AttributeError):
                raise InputError("The service's answer does not follow its standard. Check the address.") from None
            finally:
                page.unlink(missing_ok=True)
            if not copy.draft.exists():
                return copy.path
            name = plain_name(self.name.replace("/", "_") + service.SUFFIX).lstrip(".")
            return copy.replace(name, asked=session.asked, version=version)


def _service_by_answer(file: Path) -> str | None:
    with file.open("rb") as stream:
        start = stream.read(_SIGN_BYTES)
        stream.seek(max(len(start), file.stat().st_size - _SIGN_BYTES))
        ends = start + stream.read()
    return next((service for service, sign in _SIGNS.items() if sign.search(ends)), None)
