"""The documents and tables of one call: read and checked first, then stored with each plan and given to its zones."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zoneclf import web
from zoneclf.db.connection import Transaction
from zoneclf.digests import content_digest
from zoneclf.errors import InputError, some
from zoneclf.named_files import split_owner
from zoneclf.provisions import pairing, tables
from zoneclf.provisions.anchors import Anchors
from zoneclf.provisions.assignment import SupplyReport, assign, stored_rows
from zoneclf.provisions.keys import Keys
from zoneclf.provisions.records import District, Row, Zone
from zoneclf.provisions.rows import ZoneIndex, ambiguity, refuse_conflicts, row_key
from zoneclf.provisions.sources import Source, read_file, read_source

__all__ = ["Supplies", "SupplyReport", "stored_zones", "withdraw"]

log = logging.getLogger(__name__)

_LEAST_SHARE_DEFINED = 0.3  # of a map's districts, by a document that nobody asked for


@dataclass
class Supplies:
    """The files of `--provisions` and `--labels`. Without any, `apply` gives the zones what was supplied earlier."""

    sources: Sequence[Source] = ()
    plans: Sequence[str] = ()
    encoding: str | None = None
    rematch: bool = False  # search the stored documents anew
    file_digests: Mapping[str, str] = field(default_factory=dict)
    loose: Sequence[Path] = ()  # the documents in folders, which wait to be paired
    is_asked_for: bool = False  # whether `--provisions` named those folders
    remarks: list[str] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # each unreadable document, and the cause

    def __bool__(self) -> bool:
        return bool(self.sources or self.loose)

    @classmethod
    def read(
        cls,
        provisions: Sequence[str | Path],
        labels: Sequence[str | Path],
        *,
        encoding: str | None = None,
        rematch: bool = False,
        beside: Sequence[Path] = (),
    ) -> "Supplies":
        """Read every file. An argument is FILE, PLAN=FILE, REGION=FILE, or a folder of documents for `pair`.

        Of several documents, one that cannot be read is noted in `failures`, and does not stop the others.
        """
        supplies = cls(encoding=encoding, rematch=rematch, is_asked_for=bool(provisions))
        given = [(str(each), "provisions") for each in provisions if each != "none"]
        folders = [Path(each).expanduser() for each, _ in given if os.path.isdir(Path(each).expanduser())]  # noqa: PTH112
        supplies.loose = [
            path for folder in (folders if provisions else beside) for path in pairing.documents_in(folder)
        ]
        if folders and not supplies.loose:
            raise InputError(f"{folders[0]} holds no document: PDF, HTML, DOCX, ODT, XML, Markdown or text.")
        given = [each for each in given if Path(each[0]).expanduser() not in folders]
        sources = []
        for argument, kind in [*given, *((str(each), "labels") for each in labels)]:
            try:
                sources.append(read_source(argument, kind, encoding))
            except InputError as error:
                file = split_owner(argument)[1]
                is_document = kind == "provisions" and Path(file).suffix.lower() not in tables.SUFFIXES
                exists = web.is_address(file) or os.path.exists(Path(file).expanduser())  # noqa: PTH110
                if not (is_document and exists and (supplies.loose or len(supplies.failures) + 1 < len(given))):
                    raise
                supplies.failures.append((web.public(file) if web.is_address(file) else file, str(error)))
        supplies._add(sources)
        return supplies

    def pair(
        self,
        maps: Mapping[str, Path | None],
        zones: Iterable[tuple[str, Sequence[Zone]]],
        unchanged: Container[str] = (),
    ) -> None:
        """Give the documents from folders to their plans and regions, and read them. `maps` gives each plan's file."""
        if not self.loose:
            return
        districts: dict[str, dict[str, set[District]]] = defaultdict(lambda: defaultdict(set))
        plans = []
        for name, own in zones:
            for zone in own:
                districts[name][zone.region].add(District(zone.symbol, zone.name))
            plans.append(pairing.Plan(name, maps.get(name), sorted(districts[name])))
        pairs = pairing.pair([path.resolve() for path in self.loose], plans, is_asked_for=self.is_asked_for)
        read: dict[Path, Source | None] = {}
        sources = []
        for document, plan, region, _ in (each for each in pairs if each.plan not in unchanged):
            try:
                read[document] = (
                    read[document] if document in read else read_file(document, "provisions", self.encoding)
                )
            except InputError as error:
                read[document] = None
                if self.is_asked_for or any(each.is_by_name for each in pairs if each.document == document):
                    self.failures.append((str(document), str(error)))
                else:
                    self.remarks.append(f"Left out: {error}")
            if not (source := read[document]):
                continue
            owner = f"{region} of {plan}" if region else plan
            wanted = {each for name, found in districts[plan].items() if region in (None, name) for each in found}
            if self.is_asked_for or _speaks_of(source, wanted):
                sources.append(replace(source, owner=plan, region=region))
                self.remarks.append(f"Paired {document.name} with {owner}.")
            else:
                self.remarks.append(
                    f"Left out: {document.name} defines few or none of the zones of {owner}. "
                    "To supply it all the same, pass --provisions PLAN=FILE."
                )
        self._add(sources)
        unpaired = sorted({path.resolve() for path in self.loose} - {each.document for each in pairs})
        if left := [path.name for path in unpaired if self.is_asked_for or pairing.is_likely_document(path)]:
            self.remarks.append(f"Paired with no plan: {some(left)}. To supply one, pass --provisions PLAN=FILE.")

    def _add(self, sources: Sequence[Source]) -> None:
        """Put these before the others, so that a file which the call names overrules one found in a folder."""
        every = [*sources, *self.sources]
        self.sources = list({(each.owner, each.region, each.path, each.kind): each for each in every}.values())
        local = {each.path for each in sources if isinstance(each.path, Path)}
        self.file_digests = {**self.file_digests, **{str(path): content_digest([path]) for path in local}}

    def check(self, plans: Sequence[str], zones: Iterable[tuple[str, Sequence[Zone]]] = ()) -> tuple[str, ...]:
        """Note which plans the call is about. With several, refuse what does not identify its own.

        `zones` gives each plan's zones, and is read only if some rows name no plan. Returns those that fit no zone.
        """
        self.plans = list(plans)
        names = _PlanNames(plans)
        for source in self.sources:
            source.plan = names.find(source.owner) if source.owner else None
            source.rows_by_plan = {}
            for row in source.rows:
                source.rows_by_plan.setdefault(row.plan and (names.find(row.plan) or row.plan), []).append(row)
            if len(plans) > 1 and not source.plan:
                _require_plan(source, plans)
            if source.rows and not source.rows_by_plan.keys() & {None, *plans}:
                raise InputError(f"The plan column of {source.name} names none of the plans: {some(plans)}.")
            if others := sorted(filter(None, source.rows_by_plan.keys() - set(plans))):
                log.warning("%s has rows for other plans, which are left out: %s.", source.name, some(others))
        unplaced = [source for source in self.sources if not source.plan and None in source.rows_by_plan]
        return _place_rows(unplaced, zones) if unplaced and len(plans) > 1 else ()

    def apply(self, tx: Transaction, plan_id: int) -> SupplyReport:
        """Store the plan's share of the files, and bring its zones' texts and labels up to date with all it has."""
        if not self.sources and not tx.value("supplied.exists", plan_id=plan_id):
            return SupplyReport()
        [plan] = tx.rows("supplied.plan", plan_id=plan_id)
        if not self.plans:
            self.check([plan["name"]])
        index = ZoneIndex(stored_zones(tx, plan_id))
        own = (source for source in self.sources if source.is_for(plan["name"]))
        shares = [_share(source, plan["name"], index, self.file_digests.get(str(source.path))) for source in own]
        refuse_conflicts(match for share in shares for match in share.matches(index))
        _store(tx, plan_id, shares, index, self.encoding)
        if self.rematch:
            tx.run("supplied.forget_passages", plan_id=plan_id)
        return assign(tx, plan_id, index, plan["dataset"])


def _speaks_of(source: Source, districts: set[District]) -> bool:
    """Tell a plan's own document from a report or a letter that lies beside its map and names a zone in passing."""
    from zoneclf.provisions.passages import find_passages

    passages = find_passages(source.name, source.lines, sorted(districts, key=str))
    return sum(each.confidence for each in passages.values()) > _LEAST_SHARE_DEFINED * len(districts)


def stored_zones(tx: Transaction, plan_id: int) -> list[Zone]:
    """Give what a plan's zones are called."""
    return [Zone(**zone) for zone in tx.run("supplied.zones", plan_id=plan_id)]


def withdraw(tx: Transaction, file: str | Path, dataset: str, plan: str | None) -> dict[int, SupplyReport]:
    """Forget a file, given by its path or its name alone, and report on each plan that had it."""
    stored = tx.column("supplied.paths", dataset=dataset, plan=plan)
    whole = web.public(str(file)) if web.is_address(file) else str(Path(file).expanduser().resolve())
    meant = [path for path in stored if path == whole] or [path for path in stored if Path(path).name == str(file)]
    if len(meant) != 1:
        known = some([str(path) for path in meant or stored]) or "none"
        raise InputError(f"{file} names {len(meant) or 'no'} stored files. Give one of these: {known}.")
    reports = {}
    for plan_id in sorted(set(tx.column("supplied.withdraw", dataset=dataset, plan=plan, path=str(meant[0])))):
        reports[plan_id] = assign(tx, plan_id, ZoneIndex(stored_zones(tx, plan_id)), dataset)
    return reports


def _place_rows(sources: Sequence[Source], zones: Iterable[tuple[str, Sequence[Zone]]]) -> tuple[str, ...]:
    """Give each row that names no plan to the one plan that it fits, and list the rows that fit none."""
    owners: dict[tuple[int, int], str] = {}
    unnamed = [(n, source, row) for n, source in enumerate(sources) for row in source.rows_by_plan.pop(None)]
    by_key = defaultdict(list)
    for n, source, row in unnamed:
        by_key[row_key(row)].append((n, source, row))
    for plan, plan_zones in zones:
        index = ZoneIndex(plan_zones)
        for n, source, row in (each for key in index.row_keys() for each in by_key.get(key, ())):
            if index.find(row) and (other := owners.setdefault((n, row.number), plan)) != plan:
                raise InputError(f"{source.name} {row.place} fits zones of both {other} and {plan}. Add a plan column.")
    unused = []
    for n, source, row in unnamed:
        if owner := owners.get((n, row.number)):
            source.rows_by_plan.setdefault(owner, []).append(row)
        else:
            unused.append(row.cited(source.name))
    return tuple(unused)


class _PlanNames:
    """A plan that is named after its file also answers to that file's name."""

    def __init__(self, plans: Sequence[str]) -> None:
        self._keys = [Keys(plans), Keys(plans, lambda name: Path(name).stem.casefold())]

    def find(self, typed: str) -> str | None:
        return next((found[0] for keys in self._keys if len(found := keys.find(typed)) == 1), None)


@dataclass
class _Share:
    """The part of a file that is for one plan."""

    source: Source
    rows: list[Row]
    named_region: str | None
    first_region: str | None
    file_digest: str | None

    def matches(self, index: ZoneIndex) -> list[tuple[str, Row, list[Zone]]]:
        """Give each row with its zones, and refuse one that is ambiguous."""
        matches = [(self.source.name, row, index.find(row, self.named_region)) for row in self.rows]
        for name, row, zones in matches:
            if reason := ambiguity(row, zones, whole_plan=bool(self.source.plan)):
                raise InputError(f"{name} {row.place}: {row.zone_id or row.symbol} {reason}.")
        return matches

    @property
    def identity(self) -> dict[str, str]:
        return {"path": str(self.source.path), "kind": self.source.kind, "named_region": self.named_region or ""}

    @property
    def version(self) -> dict[str, object]:
        scope = {"whole_plan": bool(self.source.plan and not self.source.region), "first_region": self.first_region}
        return {**self.identity, **scope, **self.content, "file_digest": self.file_digest}

    @property
    def content(self) -> dict[str, object]:
        return {"digest": self.source.digest, "rows": len(self.rows)}

    def is_stored_as(self, file: Mapping[str, Any]) -> bool:
        return self.version.items() <= file.items()

    def earlier_version(self, stored: Sequence[Mapping[str, Any]]) -> Mapping[str, Any] | None:
        """Find the stored file of this path, or one with this content that has gone from where it was."""
        same_path = (file for file in stored if self.identity.items() <= file.items())
        alike = (
            file for file in stored if (self.identity | self.content | {"path": file["path"]}).items() <= file.items()
        )
        return next(same_path, None) or next((file for file in alike if not os.path.exists(file["path"])), None)  # noqa: PTH110


def _share(source: Source, plan: str, index: ZoneIndex, file_digest: str | None) -> _Share:
    rows = sorted([*source.rows_by_plan.get(plan, []), *source.rows_by_plan.get(None, [])])
    only_region = index.regions[0] if len(index.regions) == 1 else None
    return _Share(source, rows, _named_region(source, plan, index), only_region, file_digest)


def _require_plan(source: Source, plans: Sequence[str]) -> None:
    if source.owner:
        raise InputError(f"{source.owner}={source.name} names none of the plans: {some(plans)}.")
    remedy = f"Write PLAN={source.name}, with one of: {some(plans)}"
    if source.lines:
        raise InputError(f"There are {len(plans)} plans, and {source.name} does not say which is its own. {remedy}.")
    if row := next((row for row in source.rows if not (row.plan or row.region or row.zone_id)), None):
        raise InputError(
            f"There are {len(plans)} plans, and {source.name} {row.place} does not say whose {row.symbol} it means. "
            f"{remedy}. Or add a plan column."
        )


def _named_region(source: Source, plan: str, index: ZoneIndex) -> str | None:
    if source.plan:
        return source.region
    if source.owner:
        if region := index.find_region(source.owner):
            return region
        raise InputError(f"{source.owner} is neither the plan {plan} nor one of its regions: {some(index.regions)}.")
    if source.lines and len(index.regions) > 1:
        raise InputError(
            f"The plan {plan} has {len(index.regions)} regions, and {source.name} does not say which is its own. "
            f"Write REGION={source.name}, with one of: {some(index.regions)}. If it holds for all, write PLAN=FILE."
        )
    return None


def _store(tx: Transaction, plan_id: int, shares: Sequence[_Share], index: ZoneIndex, encoding: str | None) -> None:
    """Make these the plan's latest files, unless they already are."""
    stored = tx.rows("supplied.files", plan_id=plan_id)
    latest = stored[len(stored) - len(shares) :]
    if len(latest) == len(shares) and all(map(_Share.is_stored_as, shares, latest)):
        return
    for position, share in enumerate(shares, stored[-1]["position"] + 1 if stored else 0):
        earlier = share.earlier_version(stored)
        file_id = earlier["id"] if earlier else tx.value("supplied.add_file", plan_id=plan_id, **share.identity)
        tx.run("supplied.describe_file", id=file_id, position=position, encoding=encoding, **share.version)
        if earlier and share.content.items() <= earlier.items():
            continue
        if earlier:
            Anchors(tx, file_id).carry_over(stored_rows(tx, file_id), share.rows, index)
        lines = json.dumps(share.source.lines) if share.source.lines else None
        tx.run("supplied.replace_content", id=file_id, lines=lines)
        with tx.copy("supplied.add_rows") as copy:
            copy.set_types(["int4", "int4", *["text"] * 7])
            for row in share.rows:
                copy.write_row((file_id, *row))
