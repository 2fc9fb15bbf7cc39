"""Decisions made in the browser, and their way into the database."""

import csv
import random
import shlex

import pytest
from lxml import etree
from selenium.webdriver import Keys

from zoneclf.models.linear import Linear

MARKUP = '</script><img src=x onerror="window.ran=1"> <b>houses</b> "$x^$", {{ 7 * 7 }}'


def classes(sql):
    return dict(sql("SELECT zone_id, final_class FROM zoneclf.zone_predictions"))


def stored_hectares(sql, dataset="d"):
    query = "SELECT coalesce(final_class, 'no class'), hectares FROM zoneclf.areas(%s) WHERE NOT overlay"
    return pytest.approx(dict(sql(query, dataset)), abs=0.051, rel=0.005)


def test_keys_alone_decide_and_the_map_the_totals_and_the_file_follow(village, any_page, sql):
    page = any_page.open(village.report())
    assert page.hectares() == {"homes": 6, "farms": 4, "no class": 4}
    assert page.text("#headline") == "43% of the land is zoned for homes, and 29% for farms"
    assert (page.text("#open-area"), page.pixels("works")[0]) == ("4.0 ha", 0)
    while page.js("return document.activeElement.id") != "start":
        page.press(Keys.TAB)
    page.press(Keys.ENTER)
    assert page.texts(".row .title") == ["X Special", "Y Reserved"]
    assert page.text("#chosen .flag") == "To check: it has no class"

    page.press("4")
    assert (page.text("#chosen h2"), page.text("#open-area")) == ("Y", "1.0 ha")
    assert page.hectares() == {"homes": 6, "farms": 4, "works": 3, "no class": 1}
    assert page.pixels("works")[0] > 1000
    page.press("1", "u")
    assert (page.text("#chosen h2"), page.hectares()["farms"]) == ("Y", 4)
    page.press("0")
    assert page.text("#open-area") == "Nothing"
    page.choose("#filter", "All entries")
    page.show("R")
    page.press("z", "z")
    assert "id r2" in page.text("#chosen")
    page.press("3")

    assert page.open().hectares() == {"homes": 4, "farms": 4, "works": 3, "shops": 2, "no class": 1}
    assert village.dataset.review_from(page.save()).stored == 3
    assert page.command.startswith("zoneclf review --dataset d --from d-decisions-")
    assert classes(sql) == {"a1": "farms", "r1": "homes", "r2": "shops", "r3": "homes", "x1": "works", "y1": None}
    assert sql("SELECT reviewed_label FROM zoneclf.crosswalk WHERE symbol = 'Y'") == [("can't tell",)]


def test_a_later_page_keeps_open_decisions_and_never_undoes_a_newer_review(village, page, sql):
    page.open(village.report())
    for symbol, key in [("X", "4"), ("Y", "3")]:
        page.show(symbol)
        page.press(key)
    sql("UPDATE zoneclf.crosswalk SET reviewed_label = 'farms' WHERE symbol = 'X'")
    assert page.open(village.report("later.html")).hectares() == {"farms": 7, "homes": 6, "shops": 1}
    village.dataset.review_from(page.save())
    assert (classes(sql)["x1"], classes(sql)["y1"]) == ("farms", "shops")
    assert page.open(village.report("last.html")).text("#save") == "Save decisions"


def test_after_random_decisions_the_page_shows_what_the_database_will(village, page, sql):
    choose = random.Random(3).choice
    for visit in range(2):
        page.open(village.report(f"{visit}.html")).show("A")
        page.search("")
        page.find("#list").send_keys("j", *(choose("jjkzzze1234c0u") for _ in range(25)))
        shown, to_check = page.hectares(), page.text("#open-area")
        village.dataset.review_from(page.save())
        assert shown == stored_hectares(sql)
        assert page.open(village.report(f"{visit}-after.html")).text("#open-area") == to_check


def test_a_zones_own_review_wins_over_a_decision_on_its_entry(village, page, sql):
    sql("UPDATE zoneclf.crosswalk SET reviewed_label = 'homes' WHERE symbol = 'R'")
    sql("SELECT zoneclf.review(fid, 'shops') FROM zoneclf.zones WHERE zone_id = 'r3'")
    page.open(village.report()).show("r2")
    page.press("c")  # it confirms the class that it has from its entry, and so keeps it when the entry changes
    page.show("R")
    page.press("4")
    assert page.hectares() == {"farms": 4, "works": 3, "homes": 2, "shops": 1, "no class": 4}
    village.dataset.review_from(page.save())
    assert [classes(sql)[zone] for zone in ("r1", "r2", "r3")] == ["works", "homes", "shops"]


def test_confirming_never_gives_one_class_to_zones_that_differ(town, page):
    blank = [(None, label, (100 * n, 100 * n + 100)) for n, label in enumerate([None, "farms", "shops"])]
    town.load([*blank, ("M", "homes", (300, 500)), ("M", "works", (500, 600))])
    before = page.open(town.report()).hectares()
    page.show("M")
    page.press("c")
    assert (page.hectares(), page.text("#save")) == (before, "Save decisions")
    page.search("")
    page.click("#start")
    page.press("4")
    assert page.hectares() == {"homes": 2, "works": 2, "farms": 1, "shops": 1}


@pytest.mark.parametrize("town", ["<i>my $town's</i>"], indirect=True)
def test_a_plans_words_stay_text_on_the_page_and_in_the_file(town, any_page, sql):
    formula, odd_class = '=HYPERLINK("x")', "-1+<u>2</u>"
    sql("UPDATE zoneclf_store.class SET name = %s WHERE name = 'works'", odd_class)
    fields = {"name": "@" + MARKUP, "text": "So " + MARKUP, "region": "<u>one</u>"}
    town.load([(formula, "farms", (x, x + 100), fields | {"zone_id": f"+{x}"}) for x in (0, 100)])
    page = any_page.open(town.report())
    page.show("+100")
    assert (page.text("#chosen h2"), page.text("#text"), page.text("#place")) == (formula, "So " + MARKUP, "<u>one</u>")
    page.press("4")
    assert odd_class in page.hectares()
    assert page.js("return [window.ran, document.querySelectorAll('img, u, h1 i').length]") == [None, 0]

    path = page.save()
    [row] = csv.DictReader(path.open(encoding="utf-8-sig", newline=""))
    cells = [row[column] for column in ("symbol", "name", "zone_id", "reviewed_label")]
    assert cells == ["'" + text for text in (formula, "@" + MARKUP, "+100", odd_class)]
    assert shlex.split(page.command)[3] == town.dataset.name
    town.dataset.review_from(path)
    assert classes(sql) == {"+0": "farms", "+100": odd_class}


def test_a_correction_reaches_the_views_training_and_inspire(towns, page, sql, cli, tmp_path, monkeypatch):
    sql("UPDATE zoneclf_store.zone SET symbol = 'QX', map_label = 'housing' WHERE zone_id = '1-40'")
    first = towns.run(model="linear").train
    page.open(towns.report(tmp_path / "report.html")).show("QX")
    assert page.text("#class") == "housing"
    assert page.text("#class-5") == "mining and quarrying 5"
    page.click("#class-5")
    path = page.save()
    assert page.hectares() != stored_hectares(sql, "towns")
    cli(*shlex.split(page.command)[1:-1], path)

    corrected = "SELECT final_class, class_source FROM zoneclf.zone_predictions WHERE zone_id = '1-40'"
    assert sql(corrected) == [("mining and quarrying", "review")]
    assert page.hectares() == stored_hectares(sql, "towns")

    graphs, fit = [], Linear.fit
    monkeypatch.setattr(Linear, "fit", lambda model, graph, scheme: graphs.append(graph) or fit(model, graph, scheme))
    second = towns.train(model="linear")
    assert second.model_id != first.model_id
    [(fid,)] = sql("SELECT fid FROM zoneclf.zones WHERE zone_id = '1-40'")
    [label] = graphs[0].labels[graphs[0].fids == fid]
    assert graphs[0].classes[label] == "mining and quarrying"

    towns.export(tmp_path / "plan.gml")
    zone = "//*[local-name() = 'ZoningElement'][*[local-name() = 'specificLandUse'][contains(@*, 'QX')]]"
    [use] = etree.parse(tmp_path / "plan.gml").xpath(
        f"{zone}/*[local-name() = 'hilucsLandUse']/@*[local-name()='href']"
    )
    assert use.endswith("/1_3_MiningAndQuarrying")
