"""The stages and their run records: the public Python API.

A stage imports its libraries only when it has work, so that a run with nothing to do starts at once.
"""

from zoneclf.pipeline import embed as _embed
from zoneclf.pipeline import graph as _graph
from zoneclf.pipeline import ingest as _ingest
from zoneclf.pipeline import search as _search
from zoneclf.pipeline.context import Context


class Dataset(Context):
    """A named set of plans with one class scheme. Its methods do what the commands of the same names do."""

    ingest = _ingest.ingest
    pending_files = _ingest.pending_files
    graph = _graph.graph
    embed = _embed.embed
    search = _search.search


__all__ = ["Dataset"]
