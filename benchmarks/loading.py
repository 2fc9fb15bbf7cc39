"""Loading a graph batch into arrays, beside `pandas.read_sql` with pgvector. Vectors are 768 random numbers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg
import sqlalchemy
from pgvector.psycopg import register_vector
from scipy.sparse import csr_array

from benchmarks.harness import REAL_SETS, Comparison, main, measure, scratch_database, scratch_folder
from zoneclf import Dataset
from zoneclf.graph.batches import load_graph
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import choose_scheme
from zoneclf.synthetic import Recipe, write_file

RANDOM_VECTORS = """
    INSERT INTO encoder (name, revision, long_text, dimension) VALUES ('random', '', 'windows', 768);
    UPDATE dataset SET encoder_id = 1;
    INSERT INTO text_cut SELECT DISTINCT text_hash, 200, text_hash, map_text FROM zone WHERE text_hash IS NOT NULL;
    INSERT INTO embedding
    SELECT 1, cut_hash, ARRAY(SELECT random() - 0.5 FROM generate_series(1, 768) WHERE cut_hash IS NOT NULL)
    FROM text_cut;
    INSERT INTO progress (plan_id, stage, settings, revision) SELECT id, 'embed', '1/200', revision FROM plan;
"""
ZONES = """
    SELECT fid, region, symbol, map_label, area_m2, perimeter_m, compactness, elongation, c.text, vector
    FROM zoneclf_store.zone JOIN zoneclf_store.shape USING (fid)
    LEFT JOIN zoneclf_store.text_cut c USING (text_hash) LEFT JOIN zoneclf_store.embedding USING (cut_hash)
"""
EDGES = "SELECT zone_fid, neighbour_fid, weight FROM zoneclf_store.edge"


def run(data: Path) -> Iterator[Comparison]:
    for zones, distinct in [(200, False), (20_000, False), (20_000, True), (200_000, False)]:
        plan = write_file(scratch_folder() / "loading.gpkg", Recipe(zones))
        yield _compare(f"synthetic, {zones:,} zones", plan, distinct)
    yield _compare("Bay Area", data / REAL_SETS["bayarea"], False)


def _compare(name: str, plan: Path, distinct: bool) -> Comparison:
    with scratch_database() as database:
        dataset = Dataset("loading", database.url)
        dataset.ingest(plan)
        with database.transaction() as tx:
            tx.connection.execute("UPDATE zone SET map_text = map_text || fid WHERE %s", [distinct])
            tx.connection.execute(RANDOM_VECTORS)
        source, scheme = inputs.refresh(dataset, inputs.dataset_inputs(dataset)), choose_scheme(dataset, None)
        with database.connect() as connection:
            connection.execute("VACUUM ANALYZE")
        with database.transaction(snapshot=True) as tx:
            graph, ours = measure(lambda: load_graph(tx, source, scheme), 3)
        (fids, vectors, weights), theirs = measure(lambda: _read_sql(database.url), 3 if len(graph) < 1000 else 1)
    order = pd.Index(fids).get_indexer(graph.fids)
    same = np.array_equal(vectors[order], graph.vectors[graph.text_rows])
    same &= abs(weights[order][:, order] - graph.weights).max() < 1e-6
    name += f", {len(graph.texts) - 1:,} texts"
    return Comparison("Loading a batch", name, "pandas.read_sql", theirs, ours, "equal" if same else "DIFFERENT")


def _read_sql(url: str) -> tuple[np.ndarray, np.ndarray, csr_array]:
    with psycopg.connect(url) as connection:
        register_vector(connection)
        engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: connection)
        zones, edges = pd.read_sql(ZONES, engine), pd.read_sql(EDGES, engine)
    vectors = np.stack([np.zeros(768, np.float32) if each is None else _array(each) for each in zones.vector])
    ends = [pd.Index(zones.fid).get_indexer(edges[end]) for end in ("zone_fid", "neighbour_fid")]
    return zones.fid.to_numpy(), vectors, csr_array((edges.weight, ends), shape=(len(zones), len(zones)))


def _array(vector: object) -> np.ndarray:
    return vector if isinstance(vector, np.ndarray) else vector.to_numpy()


if __name__ == "__main__":
    main(run)
