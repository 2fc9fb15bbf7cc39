"""Which legend entries read alike, by their texts' stored vectors."""

from dataclasses import dataclass

import numpy as np

from zoneclf.db import Row, Transaction
from zoneclf.graph.arrays import Floats

MOST_TEXTS = 10_000  # every pair is compared, so a page with more has no lists of similar wordings
NEAREST = 5


@dataclass(frozen=True)
class Wordings:
    """A unit vector for each distinct text, and the entries that have it, each named by its `fid`."""

    vectors: Floats
    fids: list[list[int]]

    def similar(self) -> dict[int, list[tuple[int, float]]]:
        """Give, for each entry, an entry of each of the nearest other texts, with the cosine similarity."""
        found: dict[int, list[tuple[int, float]]] = {}
        if len(self.fids) > MOST_TEXTS:
            return found
        count = min(NEAREST, len(self.fids) - 1)
        for start in range(0, len(self.fids), 500):
            for text, cosines in enumerate(self.vectors[start : start + 500] @ self.vectors.T, start):
                cosines[text] = -np.inf
                nearest = sorted(np.argpartition(-cosines, count)[:count], key=lambda other: -cosines[other])
                listed = [(self.fids[other][0], round(float(cosines[other]), 2)) for other in nearest]
                found |= dict.fromkeys(self.fids[text], listed)
        return found


def load_wordings(tx: Transaction, dataset: str, entries: list[Row]) -> Wordings:
    """Load the vectors that earlier stages have stored. No text is embedded for the page."""
    rows = tx.binary_rows("report.vectors", dataset=dataset, fids=[entry["fid"] for entry in entries])
    vectors = np.array([np.frombuffer(row["vector"], ">f4", offset=4) for row in rows], np.float32)
    return Wordings(vectors, [row["fids"] for row in rows])
