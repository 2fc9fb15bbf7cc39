"""Gives each role its fields. The options decide, then a standard, the plan's memory, the default names, the values."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from zoneclf.errors import some
from zoneclf.ingest.fields.columns import Column, Sample, is_code
from zoneclf.ingest.fields.labels import holds_classes
from zoneclf.ingest.fields.memory import Memory
from zoneclf.ingest.fields.roles import DEFAULT_FIELDS, Choice, Fields, find_field, kept_fields
from zoneclf.ingest.options import NONE, ReadOptions, as_arguments
from zoneclf.ingest.profiles.links import Links
from zoneclf.ingest.profiles.profile import WORDED_ROLES, Profile, standards
from zoneclf.ingest.readers.layers import Layer
from zoneclf.ingest.readers.values import listed

SHOWN_VALUES, SHOWN_CHARACTERS = 2, 30
COMPARED_CHARACTERS = 100
_LEGEND_ROLES = ("symbol", *WORDED_ROLES)


@dataclass(frozen=True)
class Assignment:
    """How a layer is read."""

    options: ReadOptions  # with the fields that were chosen
    memory: Memory  # for the plan to keep
    notes: list[str]
    sample: Sample
    fields: list[str]

    def nothing_found(self) -> str:
        """Say that no field is of use, and what each holds."""
        values = {name: self.sample[name].values[:SHOWN_VALUES] for name in self.fields}
        shown = [f"{name} ({' | '.join(map(_shortened, each))})" for name, each in values.items() if each]
        if not shown:
            return "no field holds a symbol or says what the zones are for, as none has a value"
        return (
            f"no field holds a symbol or says what the zones are for: {some(shown)}. "
            "If one does, pass it as --symbol-field or --text-field"
        )


def _shortened(value: str) -> str:
    return " ".join(value[:SHOWN_CHARACTERS].split()) + "…" * (len(value) > SHOWN_CHARACTERS)


def assign(layers: Sequence[Layer], profile: Profile, sample: Sample, given: ReadOptions, memory: Memory) -> Assignment:
    """Settle the fields of a plan's layers. The sample is of the first."""
    work = _Assigner(layers, profile, sample, given, memory)
    work.recall()
    remembered = work.telling() | {key: work.options[key] for key in memory.recalled(given) if key in work.options}
    work.judge_label()
    work.choose()
    chosen = {key: value for key, value in work.telling().items() if remembered.get(key) != value}
    notes = [f"read as before with {as_arguments(remembered)}"] if remembered else []
    notes += [f"its fields were chosen by what they hold: {as_arguments(chosen)}"] if chosen else []
    kept = Memory(work.options, work.found, layers[0].fields)
    return Assignment(work.resolved(), kept, [*work.notes, *notes], sample, work.fields)


def _as_option(role: str, fields: Sequence[str]) -> Any:
    return list(fields or [NONE]) if role == "text" else next(iter(fields), NONE)


class _Assigner:
    def __init__(
        self, layers: Sequence[Layer], profile: Profile, sample: Sample, given: ReadOptions, memory: Memory
    ) -> None:
        self.layer, self.profile, self.sample, self.given, self.memory = layers[0], profile, sample, given, memory
        self.readable = [name for layer in layers for name in layer.readable]
        self.fields = kept_fields(self.layer, profile)
        self.options = memory.under(given)
        self.found: Choice = {}  # for the roles that no option names; [] turns a default field off
        self.notes: list[str] = []
        self.defaults = {
            role: field
            for role, name in DEFAULT_FIELDS.items()
            if role not in profile.fields and (field := find_field(name, self.fields))
        }

    def telling(self) -> dict[str, Any]:
        """Give as options what was found, where it differs from the default fields."""
        return {
            f"{role}_field": _as_option(role, self.found[role])
            for role in DEFAULT_FIELDS
            if role in self.found and self.found[role] != listed(self.defaults.get(role))
        }

    def resolved(self) -> Any:
        """Give the options that read the layer as it is settled so far."""
        options = self.telling() | self.options
        if "text_field" not in self.options and self.found.get("name") and "text_field" in options:
            options.setdefault("name_field", self.found["name"][0])  # only a name that is asked for leads the text
        return options

    def recall(self) -> None:
        """Take over the remembered fields, under their new names if they have any."""
        self._recall_options()
        asked = {key.removesuffix("_field") for key in (*self.given, *self.options) if key.endswith("_field")}
        taken = {self._field(name) for role in asked for name in listed(self.options.get(f"{role}_field"))}
        anew = asked | {role for role, field in self.defaults.items() if not find_field(field, self.memory.fields)}
        for role, fields in (self._lost_defaults() | dict(self.memory.found)).items():
            now = self._followed(role, fields)
            if role in anew or role in self.profile.fields or now is None or taken & set(now) or self._are_void(now):
                anew.add(role)
            else:
                self.found[role] = now
        if anew & set(WORDED_ROLES):  # they were chosen together
            self.found = {role: fields for role, fields in self.found.items() if role not in WORDED_ROLES}

    def _recall_options(self) -> None:
        for key in [key for key in self.memory.recalled(self.given) if key.endswith("_field")]:
            role, fields = key.removesuffix("_field"), listed(self.options[key])
            if now := self._followed(role, fields):
                self.options[key] = _as_option(role, now)
            else:
                self.notes.append(f"it no longer has the field of {as_arguments({key: self.options.pop(key)})}")

    def _lost_defaults(self) -> Choice:
        """Give the fields that were read by their default names, and are no longer called so."""
        lost = (
            role for role in DEFAULT_FIELDS if role not in self.defaults and f"{role}_field" not in self.memory.options
        )
        return {role: [DEFAULT_FIELDS[role]] for role in lost if find_field(DEFAULT_FIELDS[role], self.memory.fields)}

    def _are_void(self, fields: Sequence[str]) -> bool:
        return bool(fields) and not any(self.sample[name].values for name in fields)

    def _field(self, name: str) -> str:
        return find_field(name, self.readable) or name

    def _followed(self, role: str, fields: Sequence[str]) -> list[str] | None:
        now = [name if name == NONE else find_field(name, self.readable) or self._renamed(role) for name in fields]
        return list(filter(None, now)) if all(now) and len(set(now)) == len(now) else None

    def _renamed(self, role: str) -> str | None:
        """Find the new field that holds most of what the stored zones have in a role."""
        stored = self.memory.values.get(role, set())
        new = [self.sample[name] for name in self.fields if name not in self.memory.fields]
        shares = {column.name: _share_held(column, stored, whole=role != "text") for column in new if stored}
        best = max(shares, key=lambda name: (shares[name], len(stored & set(self.sample[name].values))), default=None)
        return best if best and shares[best] > 1 / 2 else None

    def judge_label(self) -> None:
        """Turn the default label off if it holds captions."""
        is_open = "label" in self.defaults and "label_field" not in self.options and "label" not in self.found
        if is_open and (label := self.sample[self.defaults["label"]]).values:
            self.found["label"] = [label.name] if holds_classes(label, self.defaults, self._legend) else []

    def _legend(self) -> list[Column]:
        fields = self._in_roles() | self._chosen(self._open_roles() - {"region"})
        return [self.sample[name] for role in _LEGEND_ROLES for name in fields.get(role, ())]

    def choose(self) -> None:
        """Fill the open roles by the values."""
        chosen = self._chosen(self._open_roles())
        names = chosen.pop("name", [])
        worded = [*names, *chosen.pop("text", [])]
        self.found |= chosen | (self._beside_defaults(worded, names) if worded else {})

    def _beside_defaults(self, worded: list[str], names: list[str]) -> Choice:
        """Share the chosen wordings out to name and text, so that the default fields keep their own roles."""
        text = self.defaults.get("text")
        if (name := self._filled_default("name")) and "name_field" not in self.options:
            names = [name] if name in worded else []  # otherwise it names the zone, but does not lead its text
        names = [each for each in names if each != text]
        texts = [each for each in dict.fromkeys([*worded, *listed(text)]) if each not in names]
        return {role: fields for role, fields in (("name", names), ("text", texts)) if fields}

    def _filled_default(self, role: str) -> str | None:
        field = self.defaults.get(role)
        return field if field and any(self.sample[field].texts) else None

    def _in_roles(self) -> Choice:
        """Give the layer's fields that play each role so far."""
        return Fields(self.layer, self.profile, Links([]), self.resolved()).by_role()

    def _open_roles(self) -> set[str]:
        fields = self._in_roles()
        if (
            any(fields[role] for role in _LEGEND_ROLES if role in self.profile.fields)
            and self.profile.name in standards()
        ):
            return set()
        roles = {*_LEGEND_ROLES, "region"} - {key.removesuffix("_field") for key in self.options}
        roles -= {role for role in self.profile.fields if fields[role] or role == "region"}
        roles -= {role for role, found in self.found.items() if found}
        if "name" not in roles and fields["name"]:
            roles.discard("text")
        if "text" not in roles or (fields["text"] and self._free(fields, ()) and self._is_whole(fields["text"][0])):
            roles -= set(WORDED_ROLES)
        if fields["symbol"] and self._free(fields, ()) and any(self.sample[fields["symbol"][0]].texts):
            roles.discard("symbol")
        if fields["region"] or (self.memory.is_known and set(self.memory.fields or self.fields) >= set(self.fields)):
            roles.discard("region")  # regions are part of the keys of supplied tables, so a stored plan keeps its own
        return roles

    def _is_whole(self, text: str) -> bool:
        """Tell a text that needs no other field: it is in words, or its file is laid out for zoneclf."""
        column = self.sample[text]
        if any(column.texts) and self.defaults.keys() & {"id", "symbol"}:
            return True
        return column.is_usable and column.code_share < 1 / 2 and 2 * column.filled > len(column.rows)

    def _free(self, fields: Choice, open_roles: Collection[str]) -> list[str]:
        taken = {name for role, names in fields.items() if role not in open_roles for name in names}
        return [name for name in self.fields if name not in taken]

    def _chosen(self, roles: set[str]) -> Choice:
        fields = self._in_roles()
        if not self._free(fields, ()) and (fields["symbol"] or not fields["name"]):  # all are as documented
            return {}
        columns = [self.sample[name] for name in self._free(fields, roles)] if roles else []
        if not any(column.is_usable for column in columns):
            return {}
        from zoneclf.ingest.fields.choice import choose  # with SciPy, which other ingests do without
        from zoneclf.ingest.fields.evidence import Evidence

        settled = (self.sample[name] for role in WORDED_ROLES if role not in roles for name in fields[role])
        wording = next((column for column in settled if column.values), None)
        return choose(Evidence(columns, self.sample.places), roles, wording)


def _share_held(column: Column, stored: set[str], *, whole: bool) -> float:
    """Tell how much a column has in common with a sample of stored values. A stored text may join several fields."""
    if whole:
        return len(stored & set(column.values)) / min(len(stored), len(column.values) or 1)
    starts = [value[:COMPARED_CHARACTERS] for value in column.common if not is_code(value)]
    held = (max((len(start) for start in starts if start in text), default=0) for text in stored)
    return sum(held) / sum(min(len(text), COMPARED_CHARACTERS) for text in stored)
