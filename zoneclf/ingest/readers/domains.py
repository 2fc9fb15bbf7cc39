"""Adds what a field's codes mean, where the file says so in a coded-value domain, as a field of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from zoneclf.ingest.readers.layers import Batch, Layer
from zoneclf.ingest.readers.values import as_text


@dataclass
class Domains:
    """The meanings of a layer's codes. In Esri's formats, they may depend on a feature's subtype."""

    subtype_field: str | None = None
    meanings: dict[str, dict[tuple[str | None, str | None], str]] = field(default_factory=dict)

    def add(self, name: str, codes: dict[Any, Any], subtype: Any = None) -> None:
        """Note the codes of a field, for all features or for those of one subtype."""
        if given := {(as_text(subtype), as_text(code)): str(meaning) for code, meaning in codes.items() if meaning}:
            self.meanings.setdefault(name.lower(), {}).update(given)

    def applied(self, layer: Layer) -> Layer:
        """Give the layer with FIELD_description for each field of codes. A code with no meaning stands for itself."""
        added = {name: f"{name}_description" for name in layer.fields if name.lower() in self.meanings}
        added = {name: other for name, other in added.items() if other not in layer.fields}
        read = partial(self._batches, layer.read, added)
        return (
            replace(layer, fields=[*layer.fields, *added.values()], read=read, descriptions=added) if added else layer
        )

    def _batches(
        self, read: Callable[[str | None], Iterator[Batch]], added: dict[str, str], where: str | None
    ) -> Iterator[Batch]:
        for batch in read(where):
            by_name = {name.lower(): values for name, values in batch.columns.items()}
            subtypes = by_name.get((self.subtype_field or "").lower(), [None] * len(batch))
            for name, other in added.items():
                keys = list(zip(subtypes, batch.columns[name], strict=True))
                meanings = {key: self._meaning(name, *map(as_text, key)) for key in set(keys)}
                batch.columns[other] = list(map(meanings.get, keys))
            yield batch

    def _meaning(self, name: str, subtype: str | None, code: str | None) -> str | None:
        meanings = self.meanings[name.lower()]
        return meanings.get((subtype, code)) or meanings.get((None, code), code)
