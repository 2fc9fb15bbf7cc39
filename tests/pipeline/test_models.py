import pytest

from zoneclf import Dataset, InputError

SHUFFLE = """
    UPDATE zoneclf_store.zone z SET map_label = o.map_label
    FROM zoneclf_store.zone o WHERE o.fid = 1 + z.fid * 331 % 792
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
    sql(SHUFFLE)
    bad = towns.train(model="linear", promote="if-no-worse")
    assert (good.promoted, bad.promoted, promoted(towns)) == (True, False, [good.model_id])
    scores = [row["f1_macro"] for row in towns.compare(good.model_id, weak.model_id)]
    assert scores == pytest.approx([good.held_out_f1_macro, weak.held_out_f1_macro])


def test_a_run_trains_only_when_that_is_due(towns, sql):
    first = towns.run(model="linear").train
    assert towns.run().train is None
    sql("UPDATE zoneclf_store.zone SET map_label = NULL WHERE fid <= 5")
    assert towns.run(model="linear").train is None
    assert towns.run(retrain="on-change").train.model == "linear"
    towns.review(1, "housing")
    assert towns.run(retrain="never").train is None
    assert towns.run().train.trained
    sql("UPDATE zoneclf_store.zone SET map_label = NULL WHERE fid <= 200")
    assert towns.run().train.labelled_zones < first.labelled_zones - 150
    assert towns.run(words=5).train.promoted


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
