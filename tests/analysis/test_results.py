"""What the views say of models and their predictions, against pandas and scikit-learn."""

import geopandas
import numpy as np
import psycopg
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from zoneclf import Dataset, InputError

LAST_RUN = "SELECT max(run_id) FROM zoneclf.runs"


def held_out(sql):
    ((classes, fids, labels, predicted),) = sql(
        "SELECT classes, held_out_fids, held_out_labels, held_out_predicted FROM zoneclf_store.model"
    )
    return np.array(fids), np.array(classes)[np.array(labels) - 1], np.array(classes)[np.array(predicted) - 1]


def test_quality_is_that_of_the_held_out_predictions(towns, sql, analyst):
    towns.train(model="linear")
    fids, labels, predicted = held_out(sql)
    found = analyst('SELECT "precision", recall, f1, zones FROM zoneclf.class_quality ORDER BY class')
    assert (
        pytest.approx(np.array(precision_recall_fscore_support(labels, predicted, zero_division=0)))
        == np.array(found).T
    )
    regions = towns.zones().region[fids].to_numpy()
    assert dict(analyst("SELECT region, f1_macro FROM zoneclf.region_quality")) == pytest.approx(
        {name: f1_score(labels[regions == name], predicted[regions == name], average="macro") for name in set(regions)}
    )


def test_disagreements_come_from_training_until_there_is_an_evaluation(towns, sql, analyst):
    towns.train(model="linear")
    wrong = {fid: (label, other) for fid, label, other in zip(*held_out(sql), strict=True) if label != other}
    query = "SELECT fid, label, predicted FROM zoneclf.disagreements"
    assert {fid: tuple(pair) for fid, *pair in analyst(query)} == wrong
    corrected, (_, label) = wrong.popitem()
    towns.review(int(corrected), str(label))
    assert {row[0] for row in analyst(query)} == set(wrong)

    towns.evaluate(model=["linear"], words=[3, 200], folds=2, repeats=2)
    every = towns.view("evaluation_predictions").query("words == 200 and label != predicted")
    shares = analyst("SELECT fid, share_of_repeats FROM zoneclf.disagreements ORDER BY fid")
    assert shares == list((every.groupby("fid").size() / 2).items())


def test_changes_between_runs_and_models(towns, sql, analyst):
    ((before_any,),), states = sql(LAST_RUN), []
    for words in (200, 1):
        towns.embed(words=words)
        towns.promote(model_id := towns.train(model="linear").model_id)
        towns.predict()
        states.append((model_id, sql(LAST_RUN)[0][0], towns.predictions().predicted))
    (first_model, first_run, first), (second_model, second_run, second) = states
    changed = [(fid, first[fid], second[fid]) for fid in first.index[first != second]]
    assert 0 < len(changed) < len(first)
    runs = "SELECT fid, first_class, second_class FROM zoneclf.run_changes(%s, %s)"
    models = "SELECT fid, first_class, second_class FROM zoneclf.model_changes('towns', %s, %s)"
    assert analyst(runs, first_run, second_run) == analyst(models, first_model, second_model) == changed
    assert analyst(runs, before_any, first_run) == [(fid, None, name) for fid, name in first.items()]
    history = "SELECT run_id, replaced_by_run_id, count(*) FROM zoneclf.prediction_history GROUP BY 1, 2 ORDER BY 1"
    assert analyst(history) == [(first_run, second_run, 792), (second_run, None, 792)]

    towns.prune(0)
    assert analyst(runs, second_run, second_run) == []
    for query, ids, message in [
        (runs, (first_run, second_run), "pruned"),
        (runs, (first_run, 999), "not runs of one dataset"),
        (models, (first_model, second_model), "No prediction of model"),
    ]:
        with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
            analyst(query, *ids)


def test_reasons_reach_into_the_dataset_that_taught_the_model(towns, town_files, tmp_path, analyst):
    towns.train(model="linear")
    geopandas.read_file(town_files[0]).assign(label=None).to_file(tmp_path / "new.gpkg")
    new = Dataset("new")
    new.run(tmp_path / "new.gpkg", using="towns")
    zones = new.predictions()
    fid = int(zones.text.first_valid_index())
    reasons = new.reasons(fid, 3)
    assert len(analyst("SELECT * FROM zoneclf.reasons(%s, 3)", fid)) == len(reasons)

    best = new.view("zone_probabilities").query("fid == @fid").nlargest(2, "probability")
    assert list(reasons.reason[:5]) == ["predicted", "runner-up", *["similar zone"] * 3]
    assert (list(reasons["class"][:2]), list(reasons.score[:2])) == (list(best["class"]), list(best.probability))

    taught = {z["text"]: z["embedding"] for _, z in towns.to_networkx().nodes(data=True) if "label" in z and z["text"]}
    query = taught[zones.text[fid]]
    assert list(reasons.score[2:5]) == pytest.approx(sorted(x @ query for x in taught.values())[:-4:-1], abs=1e-3)

    edges = new.neighbours().query("zone_fid == @fid").set_index("neighbour_fid")
    listed = reasons[5:].set_index("other_fid")
    assert dict(listed.score) == dict(edges.weight)
    assert dict(listed["class"]) == dict(zones.final_class[edges.index])
    with pytest.raises(InputError, match="no zone with fid 0"):
        new.reasons(0)
