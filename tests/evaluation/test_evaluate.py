import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from zoneclf import InputError

WEAK = {"model": ["linear", "xgb-text"], "setting": ["linear.c=0.5", "rounds=2"]}


@pytest.fixture
def view(database):
    def read(name):
        with database.connect() as connection:
            return pd.DataFrame(connection.execute(f"SELECT * FROM zoneclf.evaluation_{name}").fetchall())

    return read


def reference_scores(zones):
    scores = {
        f"f1_{mean}": metrics.f1_score(zones.label, zones.predicted, average=mean) for mean in ("macro", "weighted")
    }
    return pd.Series(scores | {"accuracy": metrics.accuracy_score(zones.label, zones.predicted)})


def benjamini_hochberg(p):
    ranks = stats.rankdata(p, method="max")
    return [min(1, *(p[p >= each] * len(p) / ranks[p >= each])) for each in p]


def test_a_study_agrees_with_scikit_learn_and_scipy(towns, view, sql):
    towns.evaluate(**WEAK, words=[4, 200], folds=4, repeats=2)
    zones, entry = view("predictions"), ["model", "words"]
    summary, folds = (view(name).set_index(entry).sort_index() for name in ("summary", "folds"))
    pooled = zones.groupby([*entry, "repeat"]).apply(reference_scores).groupby(entry).mean()
    assert np.allclose(summary[pooled.columns], pooled)
    assert pooled.f1_macro.max() < 1
    unseen = zones[zones.unseen_text].groupby([*entry, "repeat"]).apply(reference_scores).groupby(entry).mean()
    assert np.allclose(summary.f1_macro_unseen, unseen.f1_macro)
    by_fold = zones.groupby([*entry, "repeat", "fold"]).apply(reference_scores)
    assert np.allclose(folds.set_index(["repeat", "fold"], append=True).sort_index()[by_fold.columns], by_fold)
    assert np.allclose(summary.f1_macro_fold_mean, by_fold.f1_macro.groupby(entry).mean())

    classes = view("classes").query("model == 'linear' and words == 4").sort_values("class")
    repeats = zones.query("model == 'linear' and words == 4").groupby("repeat")
    expected = [metrics.precision_recall_fscore_support(z.label, z.predicted, zero_division=0) for _, z in repeats]
    assert np.allclose(classes[["precision", "recall", "f1", "zones"]].T, np.mean(expected, axis=0))
    cell = [*entry, "repeat", "label", "predicted"]
    assert view("confusion").set_index(cell).zones.to_dict() == zones.groupby(cell).size().to_dict()
    assert set(view("curves").curve) == {"training_loss", "validation_loss"}

    tests = view("tests").query("metric == 'f1_macro'")
    assert len(tests) == 4
    for test in tests.itertuples():
        a, b = by_fold.f1_macro[test.model, test.words], by_fold.f1_macro[test.other_model, test.other_words]
        plain = stats.ttest_rel(a, b)
        shrink = np.sqrt((1 / 8) / (1 / 8 + 1 / 3))
        assert (test.difference, test.p_plain) == pytest.approx(((a - b).mean(), plain.pvalue))
        assert test.p_corrected == pytest.approx(2 * stats.t.sf(abs(plain.statistic) * shrink, 7))
    assert np.allclose(tests.p_corrected_bh, benjamini_hochberg(tests.p_corrected.to_numpy()))
    assert (tests.significant == (tests.p_corrected_bh < 0.05)).all()

    # Every entry has the same folds of whole regions, and each repeat covers each labelled zone once.
    zones["region"] = zones.fid.map(dict(sql("SELECT fid, region FROM zoneclf.zones")))
    assert (zones.groupby(["repeat", "region"]).fold.nunique() == 1).all()
    assert set(zones.groupby([*entry, "repeat"]).size()) == set(sql("SELECT count(label) FROM zoneclf.zones")[0])
    assert folds.regions.map(tuple).nunique() > 4
    assert towns.settings()["words"] == 40


def test_a_study_resumes_with_the_folds_that_it_lacks(towns, sql, cli):
    first = towns.evaluate(model="linear", repeats=1)
    sql("DELETE FROM zoneclf_store.fold WHERE fold > 5")
    again = json.loads(cli("evaluate", "--dataset", "towns", "--model", "linear", "--repeats", 1, "--json").stdout)
    assert again[0]["f1_macro"] == pytest.approx(first[0]["f1_macro"])
    assert sql("SELECT counts - 'data_state' FROM zoneclf.runs WHERE run_id = %s", again[0]["run_id"]) == [
        ({"folds": 7, "fitted_before": 5},)
    ]


@pytest.mark.parametrize(("model", "reads_them"), [("auto", False), ("xgb-boundary", True)])
def test_a_test_folds_labels_reach_only_the_marked_models(towns, sql, view, model, reads_them):
    before = towns.evaluate(model=model, folds=2, repeats=1)[0]
    regions = view("folds").query("fold == 1").regions.item()
    sql(
        "UPDATE zoneclf_store.zone SET map_label = 'housing' WHERE region = ANY (%s) AND map_label IS NOT NULL", regions
    )
    towns.evaluate(model=model, folds=2, repeats=1)
    runs = view("predictions").query("fold == 1").pivot(index="fid", columns="run_id", values="confidence")
    assert before["saw_labels"] == reads_them
    assert np.array_equal(*runs.T.to_numpy()) != reads_them


def test_few_regions_are_left_out_one_by_one(towns, sql, view):
    sql("UPDATE zoneclf_store.zone SET map_label = NULL WHERE region > 'town-3'")
    towns.evaluate(model="linear")
    assert sorted(view("folds").regions) == [["town-1"], ["town-2"], ["town-3"]]


def test_one_region_is_folded_by_text(towns, sql, view):
    sql("UPDATE zoneclf_store.zone SET region = 'one'")
    assert towns.evaluate(model="linear", repeats=1)[0]["within_region"]
    zones = view("predictions")
    zones["text"] = zones.fid.map(dict(sql("SELECT fid, text FROM zoneclf.zones")))
    assert (zones.groupby("text").fold.nunique() == 1).all()
    assert not towns.train(model="linear").calibrated


@pytest.mark.parametrize(
    ("options", "message"), [({"folds": 1}, "from 2 to 1,000"), ({"model": "linear", "setting": "x=1"}, "setting 'x'")]
)
def test_a_wrong_study_is_refused(towns, options, message):
    with pytest.raises(InputError, match=message):
        towns.evaluate(**options)
