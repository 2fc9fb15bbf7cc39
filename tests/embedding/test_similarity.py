import json
import random
import string

import numpy as np
import psycopg
import pytest

from zoneclf import InputError
from zoneclf.pipeline.search import search_everywhere

TEXTS = ["road", "roads", "lake", "farm land"]


def random_texts(count, seed, letters=string.ascii_lowercase):
    chance = random.Random(seed)
    return list(dict.fromkeys("".join(chance.choices(letters, k=10)) for _ in range(count)))


def test_recall_against_exact_search_under_every_filter(add_plan, sql, tiny):
    add_plan("large", random_texts(3000, 0)).embed(encoder=tiny)
    add_plan("apart", random_texts(500, 1, string.digits)).embed(encoder=tiny)  # far from most queries
    add_plan("small", random_texts(15, 2)).embed(encoder=tiny)
    sql("UPDATE zoneclf_store.zone SET map_label = 'housing' WHERE fid % 4 = 0 OR dataset = 'small'")
    rows = sql(
        """SELECT fid, dataset, map_label IS NOT NULL, vector::real[] FROM zoneclf_store.zone
           JOIN zoneclf_store.text_cut USING (text_hash) JOIN zoneclf_store.embedding USING (cut_hash) ORDER BY fid"""
    )
    fids, datasets, labelled, vectors = map(np.array, zip(*rows, strict=True))
    for dataset, labelled_only in [("large", False), ("large", True), ("apart", False), ("small", True)]:
        hits = []
        for row in range(0, len(fids), 140):
            allowed = (datasets == dataset) & (labelled | (not labelled_only)) & (fids != fids[row])
            exact = fids[allowed][np.argsort(-vectors[allowed] @ vectors[row])[:10]]
            query = "SELECT fid, similarity FROM zoneclf.similar_zones(%s, 10, %s, %s)"
            found, similarities = zip(*sql(query, int(fids[row]), dataset, labelled_only), strict=True)
            assert len(found) == 10
            assert list(similarities) == sorted(similarities, reverse=True)
            np.testing.assert_allclose(similarities, vectors[fids.searchsorted(found)] @ vectors[row], atol=1e-5)
            hits += [fid in exact for fid in found]
        assert np.mean(hits) >= 0.95, dataset


def test_it_uses_the_index_and_reads_few_of_many_copies(add_plan, sql, tiny):
    add_plan("a", ["road"], plan="roads", copies=5000)
    add_plan("a", random_texts(500, 0)).embed(encoder=tiny)
    counters = """SELECT pg_stat_get_xact_numscans('zoneclf_store.embedding_hnsw_1'::regclass),
                         sum(pg_stat_get_xact_tuples_returned(oid))
                  FROM pg_class WHERE relnamespace = 'zoneclf_store'::regnamespace AND relname LIKE 'zone%'"""
    sql("BEGIN")
    for options in ("", ", copies => true"):
        [before] = sql(counters)
        assert sql(f"SELECT count(*) FROM zoneclf.similar_zones(1{options})") == [(10,)]
        scans, zones_read = np.subtract(*sql(counters), before)
        assert scans > 0
        assert zones_read < 500
    assert sql("SHOW hnsw.iterative_scan") == [("off",)]


def test_one_zone_stands_for_each_text_unless_copies_are_asked_for(add_plan, sql, tiny):
    add_plan("a", [*TEXTS, None], copies=3).embed(encoder=tiny)
    found = sql("SELECT fid, text FROM zoneclf.similar_zones(1)")
    assert found[0] == (2, "road")
    assert sorted(text for _, text in found) == sorted(TEXTS)
    runner_up = found[1][0]
    assert sql("SELECT fid FROM zoneclf.similar_zones(1, 4, copies => true)") == [
        (fid,) for fid in (2, 3, runner_up, runner_up + 1)
    ]
    assert sql("SELECT * FROM zoneclf.similar_zones(15)") == []


def test_a_review_is_a_label_until_it_is_outdated(add_plan, sql, tiny):
    add_plan("a", TEXTS).embed(encoder=tiny)
    sql("UPDATE zoneclf_store.zone SET map_label = 'old', reviewed_label = 'new' WHERE fid < 4")
    sql("UPDATE zoneclf_store.zone SET map_label = NULL, reviewed_label = NULL WHERE fid = 3")
    assert sql("SELECT fid, label FROM zoneclf.similar_zones(1, labelled_only => true)") == [(2, "new")]


def test_the_texts_of_deleted_zones_do_not_shorten_the_list(add_plan, sql, tiny):
    add_plan("a", random_texts(400, 0)).embed(encoder=tiny)
    sql("DELETE FROM zoneclf_store.zone WHERE fid > 11")
    assert sorted(sql("SELECT fid FROM zoneclf.similar_zones(1)")) == [(fid,) for fid in range(2, 12)]


def test_a_role_with_no_right_on_any_table_can_ask(add_plan, sql, tiny):
    add_plan("a", TEXTS).embed(encoder=tiny)
    sql("BEGIN; CREATE ROLE onlooker; GRANT USAGE ON SCHEMA zoneclf TO onlooker")
    sql("GRANT EXECUTE ON FUNCTION zoneclf.similar_zones TO onlooker")
    sql("SET ROLE onlooker; SET search_path = ''; SET TRANSACTION READ ONLY")
    assert sql("SELECT count(*) FROM zoneclf.similar_zones(1)") == [(3,)]
    sql("ROLLBACK")


def test_more_dimensions_than_pgvector_indexes(add_plan, sql, tiny, make_encoder):
    add_plan("wide", TEXTS, copies=2).embed(encoder=make_encoder(dense=4100))
    add_plan("narrow", TEXTS).embed(encoder=tiny)
    assert sql("SELECT fid, similarity FROM zoneclf.similar_zones(1, 1)") == [(2, pytest.approx(1))]
    assert sql("SELECT count(*) FROM pg_indexes WHERE indexname LIKE 'embedding_hnsw_%'") == [(2,)]


def test_vectors_of_two_encoders_are_never_compared(add_plan, sql, tiny):
    add_plan("a", ["road"]).embed(encoder=tiny)
    add_plan("b", ["lake"]).embed(encoder=tiny, long_text="truncate")
    with pytest.raises(psycopg.Error, match="Zone 1 has no vector from the encoder of dataset b"):
        sql("SELECT * FROM zoneclf.similar_zones(1, dataset => 'b')")


def test_search_crosses_languages_and_stores_no_query(add_plan, database, sql, minilm, caplog):
    german = add_plan("german", ["Wald", "Wohnzone für Einfamilienhäuser", "Industriezone"])
    german.embed(encoder=minilm)
    add_plan("polish", ["tereny dróg publicznych", "tereny rolnicze"]).embed(encoder=minilm)
    add_plan("german", ["Friedhof"], plan="later")
    add_plan("fresh", ["farmland"])
    assert german.search("detached houses")[0].text == "Wohnzone für Einfamilienhäuser"
    assert [match.text for match in german.search("cimetière", limit=1)] == ["Friedhof"]
    [best] = search_everywhere(database, "farmland", limit=1)
    assert (best.dataset, best.text) == ("polish", "tereny rolnicze")
    assert "fresh" in caplog.text
    assert sql("SELECT count(*) FROM zoneclf_store.embedding") == [(6,)]


def test_the_search_command(add_plan, cli, tiny):
    assert "No dataset has been embedded" in cli("search", "road", status=2).stderr
    add_plan("a", TEXTS, copies=2).embed(encoder=tiny)
    found = json.loads(cli("search", "lake", "--dataset", "a", "--limit", 2, "--copies", "--json").stdout)
    assert [(match["fid"], match["text"]) for match in found] == [(5, "lake"), (6, "lake")]


@pytest.mark.parametrize(("text", "limit", "message"), [(" ", 1, "blank"), ("road", 0, "--limit is 0")])
def test_a_wrong_search_is_refused(add_plan, text, limit, message):
    with pytest.raises(InputError, match=message):
        add_plan("a", TEXTS).search(text, limit=limit)
