"""The graph for other programs: NetworkX, GraphML, and node and edge tables.

A node is named by its zone's `fid`. There is an edge for each direction, because the weights are not symmetric.
A `ZoneGraph` only numbers its plans and regions, so each export takes the `names` that `load_names` gives for it.
"""

from __future__ import annotations

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from zoneclf.db import Transaction
from zoneclf.graph.arrays import NO_LABEL, SHAPE_COLUMNS, ZoneGraph

FEATURE_ROWS_AT_ONCE = 16_384
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def load_names(tx: Transaction, graph: ZoneGraph) -> pa.Table:
    """Give the names of each zone's `plan` and `region`, in the graph's order."""
    return pa.Table.from_pylist(tx.rows("graph.names", fids=graph.fids.tolist()))


def to_networkx(graph: ZoneGraph, embeddings: bool = True, names: pa.Table | None = None) -> nx.DiGraph:
    """Give a graph whose nodes have the columns of the node table, and an `embedding`. Only some have a `label`."""
    exported = nx.DiGraph()
    for node, text_row in zip(_nodes(graph, names).to_pylist(), graph.text_rows, strict=True):
        if embeddings:
            node["embedding"] = graph.vectors[text_row]
        exported.add_node(node.pop("fid"), **{name: value for name, value in node.items() if value is not None})
    exported.add_weighted_edges_from(zip(*_edges(graph).to_pydict().values(), strict=True))
    return exported


def write_graphml(graph: ZoneGraph, path: Path, names: pa.Table | None = None) -> None:
    """Write the graph without its embeddings. A control character, which XML cannot hold, becomes a space."""
    exported = to_networkx(graph, embeddings=False, names=names)
    for _, node in exported.nodes(data=True):
        node.update({name: NOT_XML.sub(" ", value) for name, value in node.items() if isinstance(value, str)})
    nx.write_graphml(exported, path)


def write_tables(graph: ZoneGraph, folder: Path, names: pa.Table | None = None) -> None:
    """Write nodes.parquet, edges.parquet, and features.parquet with a column for each dimension of the embeddings."""
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(_nodes(graph, names), folder / "nodes.parquet")
    pq.write_table(_edges(graph), folder / "edges.parquet")
    with pq.ParquetWriter(folder / "features.parquet", _features(graph, slice(0)).schema) as writer:
        for start in range(0, len(graph), FEATURE_ROWS_AT_ONCE):
            writer.write_table(_features(graph, slice(start, start + FEATURE_ROWS_AT_ONCE)))


def _nodes(graph: ZoneGraph, names: pa.Table | None) -> pa.Table:
    return pa.table(
        {
            "fid": graph.fids,
            "plan": graph.plans if names is None else names["plan"],
            "region": graph.regions if names is None else names["region"],
            "symbol": pa.array(graph.symbols, pa.string()),
            "text": pa.array(graph.texts, pa.large_string()).take(graph.text_rows),
            "label": pa.array(graph.classes, pa.string()).take(pa.array(graph.labels, mask=graph.labels == NO_LABEL)),
            **dict(zip(SHAPE_COLUMNS, graph.shapes.T, strict=True)),
        }
    )


def _edges(graph: ZoneGraph) -> pa.Table:
    edges = graph.weights.tocoo()
    return pa.table({"source": graph.fids[edges.row], "target": graph.fids[edges.col], "weight": edges.data})


def _features(graph: ZoneGraph, rows: slice) -> pa.Table:
    columns = np.ascontiguousarray(graph.vectors[graph.text_rows[rows]].T)
    return pa.table({"fid": graph.fids[rows], **{f"x{number}": column for number, column in enumerate(columns)}})
