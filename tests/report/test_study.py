"""The model study, and all that the page shows of a trained model."""

import pytest

from zoneclf.report import figures, verdict
from zoneclf.report.study import StudyResults

SMALLEST_TEXT = """
    const texts = [...document.querySelectorAll("body *")].filter((e) => e.checkVisibility() && e.textContent.trim());
    return Math.min(...texts.map((e) => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)));
"""


def test_the_study_shows_what_the_views_hold_also_on_a_phone(towns, sql, page, tmp_path):
    towns.run(model="linear")
    assert "Model study" not in towns.report(tmp_path / "report.html").read_text().partition("<body")[2]
    best = towns.evaluate(model=["linear", "xgb-text"], words=[5, 200], setting="rounds=3", folds=2, repeats=1)[0]
    page.open(towns.report(tmp_path / "report.html"))

    assert f"Use {best['model']} with {best['words']} words" in page.text("#answer")
    assert page.texts("#study table td")[0] == f"{best['f1_macro']:.3f}"
    assert len(page.browser.find_elements("css selector", "#text-length circle")) == 4
    [(label, recall)] = sql(
        "SELECT class, recall FROM zoneclf.evaluation_classes WHERE (run_id, model, words) = (%s, %s, %s)"
        " ORDER BY zones DESC LIMIT 1",
        *(best[key] for key in ("run_id", "model", "words")),
    )
    assert page.texts(".confusion tbody :is(th, td)")[:2] == [label, f"{100 * recall:.0f}"]
    page.choose("#colouring", "Colour by held-out error")
    assert page.pixels("#A6CEE3")[0] > 1000

    [(predicted, confidence)] = sql("SELECT predicted, confidence FROM zoneclf.zone_predictions WHERE zone_id = '1-40'")
    page.browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    )
    try:
        page.open().show("1-40")
        assert f"Why the model says {predicted}" in page.text("#chosen")
        assert float(page.texts(".figure-list li")[0].split()[-1].strip(">%")) == pytest.approx(
            100 * confidence, abs=0.6
        )
        assert "The most similar wordings" in page.text("#chosen")
        assert page.js("return document.documentElement.scrollWidth") == 390
        boxes = [
            page.js(f"return document.getElementById('{id}').getBoundingClientRect()") for id in ("map", "confirm")
        ]
        assert 0 < boxes[0]["top"] < boxes[0]["bottom"] < boxes[1]["top"] < boxes[1]["bottom"] < 800
        assert page.js(SMALLEST_TEXT) >= 12
        page.click("#close")
        assert page.accessibility_faults() == []
    finally:
        page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_one_word_limit_makes_no_chart():
    sweep = [{"model": model, "saw_labels": False, "words": 200, "f1_macro": 0.5} for model in ("linear", "cheb")]
    assert figures.text_length(StudyResults({}, {}, [], [], [], [], [], [], sweep)) is None


@pytest.mark.parametrize(("low", "high"), [(0.912, 0.962), (-0.7, 0.45), (1, 300), (0.5, 0.5), (0, 0)])
def test_a_chart_holds_all_its_points(low, high):
    chart = figures.Chart([figures.Series("one", "#000000", [(low, low), (high, high)])])
    assert 0 <= chart.x(low) <= chart.x(high) <= 100
    assert 0 <= chart.y(high) <= chart.y(low) <= 100
    assert 2 <= len(chart.y_ticks) <= 8


@pytest.mark.parametrize(
    ("cheb", "significant", "model", "graph"),
    [
        (0.9, True, "Use cheb", "The graph helped"),
        (0.9, False, "lead over linear is not significant", "no significant difference"),
        (0.7, True, "Use linear", "did not help"),
    ],
)
def test_the_answer_follows_the_corrected_test(cheb, significant, model, graph):
    shared = {"words": 200, "accuracy": 0.9, "within_region": False, "saw_labels": False}
    entries = [shared | {"model": "cheb", "f1_macro": cheb}, shared | {"model": "linear", "f1_macro": 0.8}]
    entries.sort(key=lambda entry: -entry["f1_macro"])
    marked = shared | {"model": "xgb-adjacent", "f1_macro": 0.99, "saw_labels": True}
    test = {
        "model": "cheb",
        "other_model": "linear",
        "words": 200,
        "difference": cheb - 0.8,
        "significant": significant,
    }
    study = StudyResults({}, entries[0], [marked, *entries], [], [test], [], [], [], [])
    assert model in verdict.which_model(study)
    assert graph in verdict.did_the_graph_help(study)
