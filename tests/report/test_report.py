import os
import shutil

import geopandas
import pytest
import shapely
from selenium import webdriver
from selenium.webdriver.support.select import Select

from zoneclf import Dataset, InputError
from zoneclf.report import verdict, zones
from zoneclf.report.study import StudyResults

MARKUP = '</script><img src=x onerror="window.ran=1"> <b>houses</b> $x^$'
PIXEL = """
    const { x, y } = map.latLngToContainerPoint(arguments[0]), canvas = document.querySelector("#map canvas");
    const [outer, inner] = [map.getContainer(), canvas].map((each) => each.getBoundingClientRect());
    const pixel = canvas.getContext("2d").getImageData(outer.x + x - inner.x, outer.y + y - inner.y, 1, 1).data;
    const colour = "#" + [...pixel.slice(0, 3)].map((v) => v.toString(16).padStart(2, "0")).join("");
    return [colour, outer.x + x, outer.y + y];
"""


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = ["disable-background-networking", "disable-component-update", "disable-sync", "disable-quic"]
    for flag in ["headless", "disable-gpu", "window-size=1300,1000", *quiet] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def text_of(browser, selector):
    return browser.find_element("css selector", selector).text


def legend(browser):
    words = text_of(browser, "#legend").splitlines()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


def test_the_map_shows_what_the_views_hold(towns, sql, browser, tmp_path):
    sql("UPDATE zoneclf_store.zone SET map_text = %s, symbol = %s WHERE zone_id = '1-40'", MARKUP, "<i>M</i>")
    sql("UPDATE zoneclf_store.zone SET region = %s WHERE region = 'town-1'", "<u>one</u>")
    towns.run(model="linear")
    best = towns.evaluate(model=["linear", "xgb-text"], words=[5, 200], setting="rounds=3", folds=3, repeats=1)[0]
    browser.get(towns.report(tmp_path / "report.html").as_uri())

    assert f"Use {best['model']} with {best['words']} words" in text_of(browser, "#answer")
    assert f"{best['f1_macro']:.3f}" in text_of(browser, "main table")
    assert len(browser.find_elements("css selector", "main svg")) == 6  # 2 matrices, 1 curve, and the 3 of their kind
    assert legend(browser) == dict(sql("SELECT final_class, count(*) FROM zoneclf.zone_predictions GROUP BY 1"))
    Select(browser.find_element("id", "colouring")).select_by_visible_text("error")
    wrong = "SELECT count(*) FROM zoneclf.evaluation_predictions WHERE (model, words) = (%s, %s) AND label <> predicted"
    assert [(legend(browser)["wrong when held out"],)] == sql(wrong, best["model"], best["words"])
    Select(browser.find_element("id", "colouring")).select_by_visible_text("class")
    Select(browser.find_element("id", "region")).select_by_visible_text("<u>one</u>")
    assert sum(legend(browser).values()) == 99

    [(latitude, longitude, colour, confidence, weight)] = sql("""
        SELECT ST_Y(ST_Centroid(geom)), ST_X(ST_Centroid(geom)), lower(colour), confidence,
               (SELECT max(weight) FROM zoneclf.zone_neighbours WHERE zone_fid = z.fid)
        FROM zoneclf.zone_predictions z JOIN zoneclf.classes ON class = final_class WHERE zone_id = '1-40'
    """)
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    drawn, x, y = browser.execute_script(PIXEL, [latitude, longitude])
    assert drawn == colour
    click = webdriver.ActionChains(browser)
    click.w3c_actions.pointer_action.move_to_location(int(x), int(y)).click()
    click.perform()
    details = text_of(browser, "#zone")
    for expected in (MARKUP, "<i>M</i>", f"{confidence:.1%}", f"{weight:.1%}", "Similar zones"):
        assert expected in details
    assert browser.execute_script("return [window.ran, performance.getEntriesByType('resource')]") == [None, []]
    assert browser.get_log("browser") == []


def test_points_and_lines_are_drawn_before_any_prediction(towns, sql, browser, tmp_path):
    shapes = [
        shapely.Point(19, 50),
        shapely.LineString([(19.01, 50), (19.02, 50.01)]),
        shapely.box(19, 50.02, 19.01, 50.03),
    ]
    table = {"text": ["a well", "a road", "a field"], "label": [MARKUP, "_b", None]}
    for number in range(3):
        geopandas.GeoDataFrame(table, geometry=shapes, crs=4326)[number : number + 1].to_file(
            tmp_path / f"{number}.gpkg"
        )
    mixed = Dataset("<mixed>")
    mixed.ingest(tmp_path)
    mixed.embed(encoder=sql("SELECT name FROM zoneclf_store.encoder")[0][0])
    browser.get(mixed.report(tmp_path / "report.html").as_uri())
    assert legend(browser) == {MARKUP: 1, "_b": 1, "no class": 1}
    assert "no evaluation yet" in text_of(browser, "#answer")
    assert browser.get_log("browser") == []


def test_only_an_earlier_report_is_replaced_and_a_cut_map_says_so(towns, tmp_path, monkeypatch):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(InputError, match="not a report"):
        towns.report(tmp_path / "mine.html")
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert "99 of 792 zones" in towns.report(tmp_path / "r.html", region="town-2").read_text()
    monkeypatch.setattr(zones, "MOST_ZONES", 100)
    assert "100 of 792 zones" in towns.report(tmp_path / "r.html").read_text()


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
