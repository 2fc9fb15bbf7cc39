import json

import geopandas
import numpy as np
import pytest
import shapely

from zoneclf import Dataset, InputError
from zoneclf.knowledge.schemes import load_scheme
from zoneclf.pipeline import predict as stage

PROBABILITIES = """
    SELECT zone_id, array_agg(probability ORDER BY class) FROM zoneclf.zone_probabilities p
    JOIN zoneclf.zones z USING (fid) WHERE p.dataset = %s GROUP BY 1 ORDER BY 1
"""


def probabilities(sql, dataset="towns"):
    return np.array([values for _, values in sql(PROBABILITIES, dataset)])


def rewrite(file, target, **columns):
    geopandas.read_file(file).assign(**columns).to_file(target)
    return target


def test_every_zone_gets_a_prediction_and_labels_win(towns, sql):
    result = towns.predict()
    assert (result.model, result.predicted_zones, result.calibrated) == ("auto", 792, True)
    rows = sql("SELECT label, predicted, confidence, final_class, class_source, model_id FROM zoneclf.zone_predictions")
    assert len(rows) == 792
    for label, predicted, confidence, final_class, source, model_id in rows:
        assert (final_class, source) == ((label, "label") if label else (predicted, predicted and "prediction"))
        assert (1 / 8 <= confidence <= 1 if predicted else confidence is None) and model_id == result.model_id
    assert sql("SELECT count(*) FROM zoneclf.zone_predictions WHERE predicted IS NULL AND text IS NOT NULL") == [(0,)]
    assert np.mean([label == predicted for label, predicted, *_ in rows if label]) > 0.95
    assert np.allclose(probabilities(sql).sum(axis=1), 1, atol=1e-5)
    assert towns.predict().predicted_zones == 0


def test_a_stored_model_predicts_an_unseen_dataset_in_a_new_process(towns, town_files, cli, sql, tmp_path):
    towns.train(model="linear", setting="c=10", seed=3)
    Dataset("other").ingest(rewrite(town_files[0], tmp_path / "other.gpkg", label=None))
    assert (
        json.loads(cli("predict", "--dataset", "other", "--using", "towns", "--json").stdout)["predicted_zones"] == 99
    )
    truth = geopandas.read_file(town_files[0]).dropna(subset=["label", "text"])
    predicted = dict(sql("SELECT zone_id, final_class FROM zoneclf.zone_predictions WHERE dataset = 'other'"))
    assert (truth.zone_id.map(predicted) == truth.label).mean() > 0.95
    [(promoted_for, settings, seed, versions)] = sql(
        "SELECT promoted_for, settings, seed, versions FROM zoneclf.models"
    )
    assert (promoted_for, settings["c"], seed, versions["numpy"]) == (["other", "towns"], 10, 3, np.__version__)


@pytest.mark.parametrize("model", ["auto", "xgb-boundary"])
def test_predictions_do_not_depend_on_batches(towns, town_files, sql, monkeypatch, model):
    towns.train(model=model)
    towns.predict()
    again = Dataset("again")
    again.ingest(town_files[::-1])
    monkeypatch.setattr(stage, "BATCH_ZONES", 1)
    again.predict(using="towns")
    assert np.allclose(probabilities(sql), probabilities(sql, "again"), atol=1e-5)


def test_a_changed_zone_has_no_prediction_until_it_alone_is_redone(towns, sql):
    towns.train(model="linear")
    towns.predict()
    sql("UPDATE zoneclf_store.zone SET map_text = 'Timber growing in managed woodland.' WHERE zone_id = '1-1'")
    shown = "SELECT predicted FROM zoneclf.zone_predictions WHERE zone_id = '1-1'"
    assert sql(shown) == [(None,)]
    assert towns.predict().predicted_zones == 1
    assert sql(shown) == [("forestry",)]
    assert (towns.prune(1), towns.prune(0), towns.prune(0)) == (0, 1, 0)


def test_a_model_keeps_its_own_word_limit_and_changes_no_setting(towns, sql):
    towns.train(model="linear")
    towns.predict()
    before = probabilities(sql)
    towns.embed(words=2)
    sql("DELETE FROM zoneclf_store.prediction; DELETE FROM zoneclf_store.progress WHERE stage = 'predict'")
    towns.predict()
    assert np.array_equal(probabilities(sql), before)
    assert towns.settings()["words"] == 2


def test_labels_are_mapped_to_the_scheme_that_is_asked_for(towns, sql):
    towns.predict(classes="hilucs")
    assert {name for (name,) in sql("SELECT final_class FROM zoneclf.zone_predictions")} <= set(
        load_scheme("hilucs").classes
    )
    assert sql("SELECT DISTINCT final_class FROM zoneclf.zone_predictions WHERE label = 'forestry'") == [
        ("1_2_Forestry",)
    ]
    towns.predict(classes="landuse8")
    assert sql("SELECT count(*) FROM zoneclf.zone_predictions WHERE label <> final_class") == [(0,)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda towns: towns.predict(using="nowhere"), "no dataset 'nowhere' with a model"),
        (lambda towns: towns.predict(using=10**12), "no model 1000000000000"),
        (lambda towns: towns.train(model="chebb"), "no model 'chebb'"),
        (lambda towns: towns.train(model="linear", setting="c"), "KEY=VALUE"),
        (lambda towns: towns.train(model="linear", setting={"depth": 3}), "no setting 'depth'"),
        (lambda towns: towns.train(review_level=95), "from 0.001 to 0.9999"),
        (lambda towns: Dataset("town").predict(), "no dataset 'town'.*towns"),
    ],
)
def test_a_wrong_call_is_refused(towns, sql, call, message):
    with pytest.raises(InputError, match=message):
        call(towns)
    assert sql("SELECT count(*) FROM zoneclf.models") == [(0,)]


@pytest.mark.parametrize("wrong", [{"tolerance": -1}, {"words": 0}, {"using": "nowhere"}, {"setting": "depth=3"}])
def test_run_refuses_a_wrong_option_before_it_ingests(database, town_files, sql, wrong):
    with pytest.raises(InputError):
        Dataset("new").run(town_files[0], **wrong)
    assert sql("SELECT count(*) FROM zoneclf.plans") == [(0,)]


def test_classes_that_were_asked_for_outlast_a_misspelt_label(towns, sql):
    towns.train(model="linear")
    assert towns.run(classes="landuse8").train is None
    sql("UPDATE zoneclf_store.zone SET map_label = 'housng' WHERE zone_id = '1-1'")
    assert towns.train(model="linear").scheme == "landuse8"


@pytest.mark.parametrize("never", ["promote", "retrain"])
def test_never_holds_for_other_classes_too(towns, never):
    first = towns.train(model="linear").model_id
    assert towns.run(classes="hilucs", **{never: "never"}).predict.model_id == first


def test_a_single_label_of_ones_own_is_not_given_to_every_zone(towns, sql, caplog):
    sql("UPDATE zoneclf_store.zone SET map_label = CASE WHEN zone_id = '1-1' THEN 'Wohnen' END")
    towns.predict()
    predicted = {name for (name,) in sql("SELECT predicted FROM zoneclf.zone_predictions WHERE text IS NOT NULL")}
    assert {"housing", "forestry"} <= predicted <= set(load_scheme("landuse8").classes)
    assert "'Wohnen' in plan town-1, zone 1-1" in caplog.text


def test_a_misspelt_label_is_set_aside_with_its_zone_and_the_nearest_class(towns, sql, caplog):
    sql("UPDATE zoneclf_store.zone SET map_label = 'housng' WHERE zone_id = '1-1'")
    assert towns.run().train.scheme == "landuse8"
    assert "zone 1-1 (fid 1): did you mean 'housing'?" in caplog.text
    assert sql("SELECT class_source, needs_review FROM zoneclf.zone_predictions WHERE fid = 1") == [
        ("prediction", True)
    ]


def test_classes_that_labels_taught_change_only_when_asked(towns, sql):
    sql("UPDATE zoneclf_store.zone SET map_label = CASE WHEN map_label = 'housing' THEN 'built' ELSE 'open' END")
    towns.run()
    sql("UPDATE zoneclf_store.zone SET map_label = 'water' WHERE fid <= 100")
    towns.run()
    assert sql("SELECT name FROM zoneclf_store.class ORDER BY 1") == [("built",), ("open",)]
    towns.run(classes="labels")
    assert sql("SELECT name FROM zoneclf_store.class ORDER BY 1") == [("built",), ("open",), ("water",)]


def test_a_polish_plan_of_symbols_is_read_alike_after_an_english_one(towns, sql, tmp_path):
    towns.run()
    symbols = {"1MN": "housing", "2ZL": "forestry", "3R": "agriculture", "4P": "production", "5U": "services"}
    boxes = [shapely.box(19 + number / 100, 52, 19.01 + number / 100, 52.01) for number in range(5)]
    geopandas.GeoDataFrame({"symbol": list(symbols)}, geometry=boxes, crs=4326).to_file(tmp_path / "pl.gpkg")
    assert towns.run(tmp_path / "pl.gpkg").train is None
    assert dict(sql("SELECT symbol, predicted FROM zoneclf.zone_predictions WHERE plan = 'pl'")) == symbols


def test_a_purpose_is_found_behind_a_long_preamble(database, sql, tmp_path):
    preamble = "§ 7. The regulations of this section apply to all land so marked on the map: " + "lot 12, " * 20
    texts = [
        f"{preamble}. Primary use: {use}. Also permitted: access roads." for use in ("forestry", "gravel extraction")
    ]
    boxes = [shapely.box(number, 52, number + 0.01, 52.01) for number in range(2)]
    geopandas.GeoDataFrame({"text": texts}, geometry=boxes, crs=4326).to_file(tmp_path / "town.gpkg")
    Dataset("town").run(tmp_path / "town.gpkg")
    assert sql("SELECT predicted FROM zoneclf.zone_predictions ORDER BY ST_XMin(geom)") == [
        ("forestry",),
        ("mining and quarrying",),
    ]


def test_a_zone_with_no_evidence_has_no_class_and_the_others_say_why(database, sql, tmp_path):
    texts = ["See Planning Department", None, "Mixed use: flats above shops", "Gravel pit"]
    boxes = [shapely.box(number / 100, 52, 0.01 + number / 100, 52.01) for number in range(4)]
    geopandas.GeoDataFrame({"text": texts}, geometry=boxes, crs=4326).to_file(tmp_path / "town.gpkg")
    town = Dataset("town")
    assert town.run(tmp_path / "town.gpkg").predict.needs_review == town.run().predict.needs_review == 2
    columns = "predicted, confidence IS NULL, needs_review, review_reason, further_classes, calibrated"
    assert sql(f"SELECT {columns} FROM zoneclf.zone_predictions ORDER BY ST_XMin(geom)") == [
        (None, True, True, "its text names no use", [], True),
        (None, True, True, "it has no text and no symbol", [], True),
        ("housing", False, False, None, ["services"], True),
        ("mining and quarrying", False, False, None, [], True),
    ]
    [(fid,)] = sql("SELECT fid FROM zoneclf.zones WHERE text = 'Gravel pit'")
    assert "Gravel" in sql("SELECT text FROM zoneclf.reasons(%s) WHERE reason = 'evidence'", fid)[0][0]
    assert sql("SELECT words, encoder LIKE '%MiniLM%' FROM zoneclf.models") == [(40, True)]
