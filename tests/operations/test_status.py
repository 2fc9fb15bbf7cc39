import json

import pytest

from tests.operations.support import amend, assert_as_built_anew, edit
from zoneclf import Dataset, InputError
from zoneclf.pipeline.classes import label_counts


def out_of_date(dataset):
    return dataset.status().datasets[0]["out_of_date"]


def test_status_follows_each_stage(predicted, folder, sql):
    assert sql("SELECT dataset, plans, zones, model, out_of_date FROM zoneclf.status") == [
        ("towns", 8, 792, "linear", [])
    ]
    edit(folder / "town-1.gpkg", amend)
    predicted.ingest(folder / "town-1.gpkg", plan="town-1")
    assert sql("SELECT zones, plans_to_graph, plans_to_embed, plans_to_predict FROM zoneclf.status") == [(782, 1, 1, 1)]
    for stage, left in (("graph", ["embed", "predict"]), ("embed", ["predict"]), ("predict", [])):
        getattr(predicted, stage)()
        assert out_of_date(predicted) == left
    predicted.review(1, "forestry")
    predicted.review(1, "services")
    assert out_of_date(predicted) == ["predict"]


def test_label_counts_follow_changes_made_since_a_prediction(predicted, folder, sql):
    counted = "SELECT coalesce(reviewed_label, label) AS name, count(*) FROM zoneclf.zone_predictions GROUP BY 1"
    edit(folder / "town-1.gpkg", amend)
    for step in (
        lambda: predicted.review(700, "mining and quarrying"),
        lambda: predicted.ingest(folder / "town-1.gpkg", plan="town-1"),
        predicted.predict,
    ):
        step()
        assert label_counts(predicted) == {name: zones for name, zones in sql(counted) if name}


def test_the_command_needs_no_dataset_and_shows_failures(towns, cli):
    with pytest.raises(InputError):
        towns.ingest("nowhere.gpkg")
    [dataset] = json.loads(cli("status", "--json").stdout)["datasets"]
    assert (dataset["out_of_date"], dataset["failed"]) == (["train", "predict"], ["ingest"])
    assert "There is no dataset 'town'" in cli("status", "--dataset", "town", status=2).stderr


def test_a_removed_plan_takes_its_edges_and_leaves_its_reviews(predicted, town_files, sql):
    predicted.review(sql("SELECT fid FROM zoneclf.zones WHERE zone_id = '1-1'")[0][0], "forestry")
    assert predicted.remove(plan="town-1").zones == 99
    assert out_of_date(predicted) == ["graph", "predict"]
    predicted.run(retrain="never")
    assert_as_built_anew(predicted, town_files[1:])
    predicted.ingest(town_files[0])
    assert sql("SELECT final_class FROM zoneclf.zone_predictions WHERE class_source = 'review'") == [("forestry",)]


def test_a_removed_dataset_leaves_only_the_model_that_another_uses(predicted, town_files, sql, cli):
    other = Dataset("other")
    borrowed = other.run(town_files[0], using="towns").predict.model_id
    predicted.train(model="linear", seed=1)
    assert f"which stay: {borrowed}." in cli("remove", "--dataset", "towns", "--everything").stdout
    assert sql("SELECT model_id FROM zoneclf.models") == [(borrowed,)]
    other.run(town_files[1])
    assert_as_built_anew(other, town_files[:2])
    other.remove(everything=True)
    for table in ("zone", "edge", "shape", "vacated", "model", "prediction", "progress", "latest_run"):
        assert sql(f"SELECT count(*) FROM zoneclf_store.{table}") == [(0,)], table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to remove"),
        ({"plan": "town-1", "everything": True}, "Say what to remove"),
        ({"plan": ["town-1", "town-9"]}, "no plan 'town-9'.*town-8"),
        ({"everything": True}, "reviews.*--discard-reviews"),
    ],
)
def test_nothing_is_removed_unless_it_is_clearly_meant(towns, sql, options, message):
    towns.review(1, "housing")
    with pytest.raises(InputError, match=message):
        towns.remove(**options)
    assert sql("SELECT count(*) FROM zoneclf.zones") == [(792,)]
