import geopandas
import pytest

from zoneclf import Dataset, InputError

SWAP = """
    UPDATE zoneclf_store.zone SET map_label = CASE map_label WHEN 'housing' THEN 'agriculture' ELSE 'housing' END
    WHERE map_label IN ('housing', 'agriculture')
"""


def promoted(towns):
    return [row["model_id"] for row in towns.models() if row["promoted"]]


def test_the_same_training_is_not_done_twice(towns):
    first, again = towns.train(model="linear"), towns.train(model="linear")
    assert (first.trained, again.trained, again.model_id) == (True, False, first.model_id)
    assert towns.train(model="linear", seed=1).model_id != first.model_id


def test_promote_and_roll_back(towns, sql):
    first, second = (towns.train(model="linear", setting={"c": c}).model_id for c in (1, 30))
    towns.predict()
    assert towns.rollback() == first
    assert towns.predict().predicted_zones == 792
    assert sql("SELECT DISTINCT model_id FROM zoneclf.zone_predictions") == [(first,)]
    assert sql("SELECT model_id, count(*) FROM zoneclf_store.past_prediction GROUP BY 1") == [(second, 792)]
    with pytest.raises(InputError, match="no earlier model"):
        towns.rollback()
    towns.promote(second)
    assert promoted(towns) == [second]


def test_a_worse_model_is_not_promoted_and_a_better_one_is(towns, sql):
    weak = towns.train(model="linear", setting="c=0.01")
    good = towns.train(model="linear", promote="if-no-worse")
    bad = towns.train(model="linear", setting="c=0.02", promote="if-no-worse")
    assert (good.promoted, bad.promoted, promoted(towns)) == (True, False, [good.model_id])
    scores = [row["f1_macro"] for row in towns.compare(good.model_id, weak.model_id)]
    assert scores == pytest.approx([good.held_out_f1_macro, weak.held_out_f1_macro])


def test_correcting_swapped_labels_retrains_and_the_new_model_wins_on_todays_labels(towns, sql):
    sql(SWAP)
    wrong = towns.run().train
    sql(SWAP)
    assert towns.dry_run().stages == ["train", "predict"]
    right = towns.run().train
    assert (right.promoted, right.labelled_zones) == (True, wrong.labelled_zones)
    assert sql("SELECT avg((predicted = label)::int) > 0.95 FROM zoneclf.zone_predictions") == [(True,)]


def test_a_run_trains_only_when_that_is_due(towns, sql):
    first = towns.run(model="linear").train
    assert towns.run().train is None
    sql("UPDATE zoneclf_store.zone SET geom = ST_Translate(geom, 1e-7, 0) WHERE fid <= 5")
    assert towns.run(model="linear").train is None
    assert towns.run(retrain="on-change").train.model == "linear"
    towns.review(1, "services")
    assert towns.run(retrain="never").train is None
    assert towns.run().train.trained
    towns.review(1, "")
    assert towns.run().train.trained
    sql("UPDATE zoneclf_store.zone SET map_label = NULL WHERE fid = 1")
    assert towns.run().train.labelled_zones == first.labelled_zones - 1
    assert towns.run().train is None
    assert towns.run(words=5).train.promoted


def test_a_withdrawn_review_leaves_no_trace_and_a_later_plans_labels_count(towns, town_files, sql, tmp_path):
    shown = "SELECT predicted, confidence FROM zoneclf.zone_predictions ORDER BY fid"
    towns.run()
    before = sql(shown)
    towns.review(1, "forestry")
    towns.run()
    towns.review(1, "")
    assert towns.run().train.promoted
    assert sql(shown) == before
    later = geopandas.read_file(town_files[0])[:5]
    later.set_geometry(later.translate(50_000)).to_file(tmp_path / "later.gpkg")
    assert towns.run(tmp_path / "later.gpkg").train is None
    sql("UPDATE zoneclf_store.zone SET map_label = 'mining and quarrying' WHERE plan = 'later'")
    assert towns.run().train.promoted


def test_changed_knowledge_makes_a_training_of_auto_due(towns, monkeypatch):
    first = towns.run().train
    monkeypatch.setattr("zoneclf.pipeline.retraining.knowledge_digest", lambda model: "other examples")
    again = towns.run().train
    assert again.trained and again.promoted and again.model_id != first.model_id


def test_a_word_limit_follows_the_model_until_it_is_chosen(towns, sql):
    towns.run(), towns.run(model="linear"), towns.run(model="auto", words=7), towns.run(model="linear")
    assert sql("SELECT words FROM zoneclf.models ORDER BY model_id") == [(40,), (200,), (7,), (7,)]


def test_a_schedule_does_not_undo_a_rollback(towns):
    first = towns.run(model="linear", setting="c=0.01").train.model_id
    towns.run(setting="c=30")
    towns.rollback()
    assert towns.run(setting="c=30", retrain="on-change").predict.model_id == first


def test_a_dry_run_sees_that_another_model_would_predict(towns):
    other = towns.train(model="linear", seed=1).model_id
    current = towns.run(seed=2).train.model_id
    assert (towns.dry_run(using=current).stages, towns.dry_run(using=other).stages) == ([], ["predict"])


def test_a_run_refuses_a_folder_without_an_encoder_before_it_ingests(town_files, sql, tmp_path):
    with pytest.raises(InputError, match="holds no encoder"):
        Dataset("new").run(town_files[0], encoder=str(tmp_path))
    assert sql("SELECT count(*) FROM zoneclf.zones") == [(0,)]
