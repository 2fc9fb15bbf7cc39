import json

import numpy as np

from zoneclf.db.arrays import copy_in
from zoneclf.graph.arrays import NO_LABEL
from zoneclf.graph.batches import load_graph
from zoneclf.knowledge.schemes import load_scheme
from zoneclf.pipeline import inputs

SCHEME = load_scheme("landuse8")


def load(dataset, fids=None):
    source = inputs.refresh(dataset, inputs.dataset_inputs(dataset))
    with dataset.database.transaction() as tx:
        return load_graph(tx, source, SCHEME, fids and "{" + ",".join(map(str, fids)) + "}")


def edges_of(graph):
    entries = graph.weights.tocoo()
    return dict(zip(zip(graph.fids[entries.row], graph.fids[entries.col], strict=True), entries.data, strict=True))


def test_the_arrays_hold_what_the_views_show(towns, sql):
    graph = load(towns)
    shown = {fid: rest for fid, *rest in sql("SELECT fid, region, symbol, text, label, area_m2 FROM zoneclf.zones")}
    vectors = dict(
        sql("SELECT text, vector::text FROM zoneclf_store.text_cut JOIN zoneclf_store.embedding USING (cut_hash)")
    )
    assert sorted(graph.fids) == sorted(shown)
    assert (np.diff(graph.keys.astype(object)) >= 0).all()
    for row, fid in enumerate(graph.fids):
        region, symbol, text, label, area_m2 = shown[fid]
        assert f"town-{graph.regions[row] + 1}" == region
        assert (graph.symbols[row], graph.texts[graph.text_rows[row]]) == (symbol or "", text or "")
        assert graph.labels[row] == (SCHEME.classes.index(label) if label else NO_LABEL)
        assert graph.shapes[row, 0] == np.float32(area_m2)
        assert 0 < graph.shapes[row, 2] < 1
        assert np.allclose(graph.vectors[graph.text_rows[row]], json.loads(vectors[text]) if text else 0)
    weights = sql("SELECT zone_fid, neighbour_fid, weight FROM zoneclf.zone_neighbours")
    assert edges_of(graph) == {(zone, neighbour): np.float32(weight) for zone, neighbour, weight in weights}


def test_a_batch_is_that_part_of_the_whole(towns):
    whole = load(towns)
    rows = np.sort(np.random.default_rng(0).choice(len(whole), 300, replace=False))
    batch, part = load(towns, whole.fids[rows].tolist()), whole.subset(rows)
    assert batch.fids.tolist() == part.fids.tolist()
    assert list(batch.texts) == list(part.texts)
    assert np.array_equal(batch.vectors[batch.text_rows], part.vectors[part.text_rows])
    assert edges_of(batch) == edges_of(part) != {}


def test_arrays_arrive_unchanged(database, sql):
    small, real, flag = np.array([3, -4], np.int16), np.array([0.25, -8], np.float32), np.array([True, False])
    matrix = np.array([[0.5, 1, 2], [4, 8, -0.125]], np.float32)
    numbers = [np.array([2**40, 2]), np.array([7, 8], np.int32), *[np.array([9, 10], np.int32)] * 2, small, small]
    with database.transaction() as tx:
        copy_in(tx, "predictions.stage", [*numbers, real, real, flag, ~flag, matrix])
    assert sql(
        "SELECT fid, batch, predicted, uncertainty, unfamiliar, probabilities FROM zoneclf_store.staged_prediction"
    ) == [
        (2**40, 9, 3, 0.25, False, [0.5, 1, 2]),
        (2, 10, -4, -8, True, [4, 8, -0.125]),
    ]
