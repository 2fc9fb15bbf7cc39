import json

import geopandas
import numpy as np
import pytest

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
        assert (final_class, source) == ((label, "label") if label else (predicted, "prediction"))
        assert predicted and 1 / 8 <= confidence <= 1 and model_id == result.model_id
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
        (lambda towns: towns.train(review_level=95), "between 0 and 1"),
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
    predicted = {name for (name,) in sql("SELECT predicted FROM zoneclf.zone_predictions")}
    assert {"housing", "forestry"} <= predicted <= set(load_scheme("landuse8").classes)
    assert "landuse8 has no class for: Wohnen" in caplog.text


def test_a_misspelt_label_that_changes_the_scheme_is_named(towns, sql, caplog):
    sql("UPDATE zoneclf_store.zone SET map_label = 'housng' WHERE zone_id = '1-1'")
    assert towns.train(model="linear").scheme == "labels"
    assert "has none for: housng." in caplog.text
