"""Follows the links between the features of one GML file, and never beyond it."""

from collections.abc import Sequence
from typing import Any

from zoneclf.ingest.profiles.profile import matches
from zoneclf.ingest.readers.layers import Layer
from zoneclf.ingest.readers.values import listed


class Links:
    """The features that zones point to, such as plans and sections of text."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._features = [
            (layer.name, dict(zip(batch.columns, row, strict=True)))
            for layer in layers
            for batch in layer.read(None)
            for row in zip(*batch.columns.values(), strict=True)
        ]
        self._by_id = {feature.get("gml_id"): feature for _, feature in self._features}

    def follow(self, addresses: Any, field: str) -> list[Any]:
        """Give a field's values in the features at one address or several."""
        targets = (self._by_id.get(str(address).rpartition("#")[2], {}) for address in listed(addresses))
        return [value for target in targets for value in listed(target.get(field))]

    def only(self, layer_pattern: str) -> str | None:
        """Give the address of the feature in the matching layers, if there is just one."""
        found = [feature for layer, feature in self._features if matches(layer, [layer_pattern])]
        return found[0].get("gml_id") if len(found) == 1 else None
