import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from psycopg.conninfo import make_conninfo
from sentence_transformers import SentenceTransformer

from zoneclf import Dataset, InputError
from zoneclf.embedding import encoder, store
from zoneclf.pipeline import embed as stage

MANY = [f"zone {number}" for number in range(60)]


@pytest.fixture
def vectors(sql):
    """Give a function that reads a dataset's vectors by text, along the path that the models use."""

    def read(dataset):
        rows = sql(
            """SELECT map_text, vector::real[] FROM zoneclf_store.zone
               JOIN zoneclf_store.dataset ON dataset.name = zone.dataset
               JOIN zoneclf_store.text_cut USING (text_hash, words)
               JOIN zoneclf_store.embedding USING (encoder_id, cut_hash) WHERE zone.dataset = %s""",
            dataset,
        )
        return {text: np.array(vector) for text, vector in rows}

    return read


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(stage, "BATCH_BYTES", 70)


def test_each_zone_gets_the_vector_of_its_first_words(add_plan, vectors, tiny):
    add_plan("a", ["farm land with barns", "road", None, " \n\u00a0"]).embed(encoder=tiny, words=2)
    stored = vectors("a")
    assert stored.keys() == {"farm land with barns", "road"}
    expected = SentenceTransformer(tiny).encode(["farm land", "road"], normalize_embeddings=True)
    np.testing.assert_allclose([stored["farm land with barns"], stored["road"]], expected, atol=0.02)


def test_a_text_is_encoded_once_across_spellings_zones_datasets_and_runs(add_plan, tiny, encoded):
    spellings = ["forêt dense", "fore\u0302t dense", " forêt\u00a0\r\n\tdense ", "forêt dense et humide"]
    first = add_plan("a", spellings, copies=3)
    assert first.embed(encoder=tiny, words=2).texts_encoded == 1
    assert add_plan("b", ["forêt dense", "road"]).embed(encoder=tiny).texts_encoded == 1
    assert first.embed().plans == 0
    assert first.embed(words=50).texts_encoded == 1
    assert encoded == ["forêt dense", "road", "forêt dense et humide"]


def test_only_changed_plans_are_looked_at(add_plan, sql, vectors, tiny):
    add_plan("a", ["road", "wood"], plan="one")
    dataset = add_plan("a", ["farm"], plan="two")
    dataset.embed(encoder=tiny)
    sql("UPDATE zoneclf_store.zone SET map_text = 'lake' WHERE map_text = 'wood'")
    assert sql("SELECT plans_to_embed FROM zoneclf.status") == [(1,)]
    result = dataset.embed()
    assert (result.plans, result.texts_encoded) == (1, 1)
    assert vectors("a").keys() == {"road", "lake", "farm"}


def test_windows_read_the_end_of_a_long_text_and_truncation_does_not(add_plan, vectors, tiny):
    texts = ["detached houses with gardens and garages " + end for end in ("only", "or a quarry")]
    dataset = add_plan("a", texts)
    assert dataset.embed(encoder=tiny).long_text == "windows"
    assert not np.allclose(*vectors("a").values(), atol=0.01)
    assert dataset.embed(long_text="truncate").texts_encoded == 2
    np.testing.assert_allclose(*vectors("a").values(), atol=1e-3)
    assert dataset.embed().long_text == "truncate"


@pytest.mark.usefixtures("small_batches")
def test_an_interrupted_run_resumes(add_plan, vectors, tiny, encoded, monkeypatch):
    dataset, encode = add_plan("a", MANY), encoder.encode

    def fail_midway(*arguments):
        if len(encoded) > 20:
            raise KeyboardInterrupt
        return encode(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(encoder, "encode", fail_midway)
        dataset.embed(encoder=tiny)
    assert 20 < len(vectors("a")) < len(MANY)
    dataset.embed()
    assert sorted(encoded) == sorted(vectors("a")) == sorted(MANY)


@pytest.mark.usefixtures("small_batches")
def test_jobs_that_share_texts_and_a_new_encoder_run_side_by_side(add_plan, sql, vectors, tiny):
    datasets = [add_plan(name, MANY[::step]) for name, step in (("a", 1), ("b", -1), ("c", 2))]
    start = threading.Barrier(len(datasets))

    def job(dataset):
        start.wait()
        return dataset.embed(encoder=tiny).texts_encoded

    with ThreadPoolExecutor(len(datasets)) as pool:
        assert sum(pool.map(job, datasets)) == len(MANY)
    assert [len(vectors(name)) for name in "abc"] == [60, 60, 30]
    assert sql("SELECT count(*) FROM pg_indexes WHERE indexname LIKE 'embedding_hnsw_%'") == [(1,)]


def test_a_role_that_owns_no_table_can_embed(add_plan, database, sql, tiny):
    add_plan("a", ["road", "lake"])
    sql("GRANT USAGE ON SCHEMA zoneclf, zoneclf_store TO pg_monitor")  # any role will do, and this one always exists
    sql("GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA zoneclf_store TO pg_monitor")
    sql("GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA zoneclf_store TO pg_monitor")
    dataset = Dataset("a", make_conninfo(database.url, options="-c role=pg_monitor"))
    assert dataset.embed(encoder=tiny).texts_encoded == 2
    assert sql("SELECT count(*) FROM pg_indexes WHERE indexname = 'embedding_hnsw_1'") == [(1,)]


def test_another_stage_changes_no_setting_and_records_only_work(add_plan, sql, tiny):
    dataset = add_plan("a", ["farm land"])
    own = stage.choose_encoder(dataset, tiny)
    other = stage.choose_encoder(dataset, long_text="truncate")
    for _ in range(2):
        stage.refresh_embeddings(dataset, other, 1)
    assert sql("SELECT encoder_id, words FROM zoneclf_store.dataset") == [(own, 40)]
    assert sql("SELECT encoder_id, text FROM zoneclf_store.embedding JOIN zoneclf_store.text_cut USING (cut_hash)") == [
        (other, "farm")
    ]
    assert sql("SELECT stage, counts FROM zoneclf.runs") == [("embed", {"plans": 1, "texts_encoded": 1})]


def test_further_texts_go_through_the_same_store(add_plan, database, vectors, tiny, encoded):
    dataset = add_plan("a", ["road"])
    dataset.embed(encoder=tiny)
    embed = store.embedder(database, dataset.settings()["encoder_id"])
    lake, blank, road, lake_again = embed(["lake", " ", "road", " lake"])
    np.testing.assert_allclose(road, vectors("a")["road"], atol=1e-7)
    np.testing.assert_array_equal(embed(["lake"]), [lake_again])
    assert np.linalg.norm(lake) == pytest.approx(1)
    assert not blank.any()
    assert embed([]).shape == (0, 32)
    assert encoded == ["road", "lake"]


def test_vectors_are_stored_whole_in_their_rows(add_plan, sql, make_encoder):
    add_plan("a", MANY).embed(encoder=make_encoder(dense=1024))
    assert sql("SELECT pg_relation_size(reltoastrelid) FROM pg_class WHERE relname = 'embedding'") == [(0,)]
    assert sql("SELECT DISTINCT pg_column_size(vector) FROM zoneclf_store.embedding") == [(8 + 4 * 1024,)]


def test_a_changed_folder_is_another_encoder(add_plan, tiny, make_encoder, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    dataset = add_plan("a", ["road"])
    dataset.embed(encoder=folder)
    shutil.copytree(make_encoder(pooling="cls"), folder, dirs_exist_ok=True)
    encoder._load.cache_clear()
    add_plan("a", ["lake"], plan="new")
    with pytest.raises(InputError, match="is gone or has changed"):
        dataset.embed()
    assert dataset.embed(encoder=folder).texts_encoded == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": 0}, "--words is 0"),
        ({"long_text": "cut"}, "windows, truncate"),
        ({"encoder": "./missing"}, "no encoder folder"),
        ({"encoder": ""}, "no encoder folder"),
        ({"encoder": "/"}, "holds no encoder"),
        ({"encoder": "not a/hub/name"}, "There is no encoder"),
    ],
)
def test_a_wrong_option_changes_nothing(add_plan, sql, options, message):
    with pytest.raises(InputError, match=message):
        add_plan("a", ["road"]).embed(**{"words": 5, **options})
    assert sql("SELECT encoder_id, words FROM zoneclf_store.dataset") == [(None, 200)]
    assert sql("SELECT id FROM zoneclf_store.encoder") == []


def test_an_unknown_dataset_is_refused(database):
    with pytest.raises(InputError, match="There is no dataset 'a'"):
        Dataset("a").embed()


def test_a_run_with_nothing_to_do_loads_no_library(add_plan, minilm):
    add_plan("a", ["road"]).embed(encoder=minilm)
    script = (
        "import json, sys, zoneclf; zoneclf.Dataset('a').embed(encoder=sys.argv[1]); print(json.dumps([*sys.modules]))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script, minilm]))
    assert not {"numpy", "torch", "huggingface_hub", "tokenizers", "sqlalchemy"} & set(loaded)
