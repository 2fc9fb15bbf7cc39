"""Names the rows that a graph of arrays is read from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GraphSource:
    """A dataset with one of its graphs and one embedding of its texts."""

    dataset: str
    graph_id: int
    encoder_id: int
    words: int
    onward_words: int = 0  # after the cut, for a model that reads on
