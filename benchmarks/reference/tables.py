"""Loads the tables that zoneclf exports."""

from pathlib import Path

import pandas as pd
from stellargraph import StellarGraph


def load_graph(folder):
    """Give an undirected StellarGraph with the embeddings as its features, and the node table."""
    features, nodes = (
        pd.read_parquet(Path(folder, f"{name}.parquet")).set_index("fid") for name in ("features", "nodes")
    )
    edges = pd.read_parquet(Path(folder, "edges.parquet"))
    return StellarGraph(features, edges[edges.source < edges.target]), nodes
