from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks.graphs import synthetic_graph
from zoneclf.graph.exchange import to_networkx, write_graphml, write_tables

TEXTS = ['=1+1, "żółć" <b>&\r\nnext', "007", "page\x0cbreak"]


@pytest.fixture
def graph():
    graph = synthetic_graph(12, 2, 4, classes=3, seed=0).hide_labels(np.array([0]))
    return replace(graph, fids=graph.fids + 100, texts=["", *TEXTS, *graph.texts[4:]])


def test_networkx_has_each_zone_and_each_direction(graph):
    exported = to_networkx(graph)
    np.testing.assert_array_equal(nx.to_numpy_array(exported, graph.fids.tolist()), graph.weights.toarray())
    np.testing.assert_array_equal(exported.nodes[103]["embedding"], graph.vectors[4])
    assert dict(exported.nodes(data="label")) == {100: None} | {
        100 + i: f"class {graph.labels[i]}" for i in range(1, 12)
    }


def test_graphml_keeps_text_and_weights(graph, tmp_path):
    write_graphml(graph, tmp_path / "zones.graphml")
    read = nx.read_graphml(tmp_path / "zones.graphml", node_type=int)
    assert [read.nodes[fid]["text"] for fid in (100, 101, 102)] == [*TEXTS[:2], "page break"]
    np.testing.assert_array_equal(nx.to_numpy_array(read, graph.fids.tolist()), graph.weights.toarray())


def test_tables_hold_the_whole_graph(graph, tmp_path, monkeypatch):
    monkeypatch.setattr("zoneclf.graph.exchange.FEATURE_ROWS_AT_ONCE", 5)
    write_tables(graph, tmp_path)
    nodes, edges, features = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("nodes", "edges", "features"))
    assert nodes.text[:3].tolist() == TEXTS
    assert nodes.label.isna().tolist() == [True] + [False] * 11
    np.testing.assert_array_equal(features.set_index("fid").loc[graph.fids], graph.vectors[1:])
    np.testing.assert_array_equal(
        edges.pivot_table("weight", "source", "target", fill_value=0), graph.weights.toarray()
    )
