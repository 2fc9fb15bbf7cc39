"""What the map, the list and the totals show, and how they follow each other."""

from datetime import date

import geopandas
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from shapely import LineString, MultiPoint, Point, box

from zoneclf import Dataset, InputError
from zoneclf.report import contents


@pytest.fixture
def far_towns(town):
    """Three towns of 2, 4 and 6 ha that lie 50 km apart."""
    zones = []
    for size, region in enumerate(["Alby", "Brig", "Cork"], 1):
        west, fields = 50_000 * size, {"region": region}
        zones += [("A", "farms", (west - 100 * size, west), fields), ("R", "homes", (west, west + 100 * size), fields)]
    town.load(zones)
    return town


def test_an_expired_plan_is_off_the_map_and_an_amendment_takes_its_ground(town, page):
    town.load([("OLD", "works", (0, 200))], "old", valid_from="1995-01-01", valid_to="2019-12-31")
    town.load([("A", "farms", (0, 100)), ("S", "shops", (100, 120))], "base", valid_from="2020-01-01")
    town.load([("R", "homes", (50, 400))], "amendment", valid_from="2022-01-01")
    page.open(town.report())
    assert page.hectares() == {"homes": 3.5, "farms": 0.5}
    assert (page.pixels("works")[0], page.pixels("shops")[0]) == (0, 0)
    assert page.pixels("homes")[0] / page.pixels("farms")[0] == pytest.approx(7, rel=0.08)
    assert "1 plan is not in force" in page.text("#scope")
    assert "OLD" not in page.texts(".row .title")
    page.choose("#filter", "Not in force")
    page.click(".row")
    assert "valid from 1 January 1995 until 31 December 2019" in page.text("#chosen")
    assert page.open(town.report("then.html", on_day=date(2000, 1, 1))).hectares() == {"works": 2}
    with pytest.raises(InputError, match="No plan is in force on 1990-01-01"):
        town.report(on_day=date(1990, 1, 1))


def test_a_draft_plan_is_shown_as_on_its_first_day(town, page):
    town.load([("R", "homes", (0, 200))], valid_from="2999-05-01")
    assert page.open(town.report()).hectares() == {"homes": 2}
    assert "in force on 1 May 2999" in page.text("#scope")


def test_points_lines_and_holes_can_be_seen_and_clicked(town, any_page):
    field = box(0, 0, 400, 400).difference(box(300, 300, 350, 350))
    school, road = Point(200, 200), LineString([(50, 50), (350, 50)])
    wells = MultiPoint([(20, 380), (40, 380)])
    town.load([("SC", "shops", school), ("RD", "works", road), ("W", "homes", wells), ("A", "farms", field)])
    page = any_page.open(town.report())
    assert page.hectares() == {"farms": pytest.approx(15.75, abs=0.06)}
    page.click_colour("shops")
    assert page.text("#chosen h2") == "SC"
    assert "On the same ground A farms" in page.text("#chosen")
    page.click_colour("works")
    assert page.text("#chosen h2") == "RD"
    assert page.pixels("homes")[0] == pytest.approx(2 * page.pixels("shops")[0], rel=0.25)


def test_a_single_point_is_decided_in_a_browser_that_keeps_nothing(town, page, sql):
    town.load([("W", None, Point(0, 0))])
    page.open(town.report())
    assert (page.text("#headline"), page.text("#open-area")) == ("What the zones are for", "1 entry")
    page.js("Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError') }")
    page.click("#start")
    page.press("4")
    assert "save before you leave" in page.text("#toast")
    assert page.pixels("works")[0] > 30
    town.dataset.review_from(page.save())
    assert sql("SELECT final_class FROM zoneclf.point_predictions") == [("works",)]


def test_a_plan_across_the_date_line_is_one_map(town, page, tmp_path):
    shapes = [box(179.99, -16.8, 180, -16.79), box(-180, -16.8, -179.99, -16.79)]
    zones = geopandas.GeoDataFrame({"symbol": ["A", "R"], "label": ["farms", "homes"]}, geometry=shapes, crs=4326)
    zones.to_file(tmp_path / "island.gpkg")
    town.dataset.ingest(tmp_path / "island.gpkg")
    page.open(town.report())
    (west_pixels, west, _), (east_pixels, east, _) = page.pixels("farms"), page.pixels("homes")
    assert west < east
    assert min(west_pixels, east_pixels) > 50_000


def test_overlays_and_rezonings_are_layers_with_totals_of_their_own(town, page, sql):
    flood = ("FL", None, (0, 150), {"name": "Flood"})
    town.load([("A", "farms", (0, 400)), ("R", "homes", (400, 600)), flood], overlay="FL")
    town.load([("A", "farms", (0, 300)), ("R", "homes", (300, 600)), flood], overlay="FL")
    page.open(town.report())
    assert page.hectares() == {"farms": 3, "homes": 3}
    assert page.text("#by-overlay tbody") == "FL · Flood town 1 1.5"
    assert page.texts("#by-change td") == ["town", "farms A", "homes R", "1.0"]
    for layer, beneath in [("#overlays", "farms"), ("#rezonings", "homes")]:
        hatched = page.pixels(beneath)[0]
        page.click(layer)
        assert page.pixels(beneath)[0] > 1.03 * hatched
    page.click("#by-change .link")
    assert "From farms A To homes R" in page.text("#chosen")

    page.show("R")
    page.click("#overlay")
    assert page.hectares() == {"farms": 3}
    town.dataset.review_from(page.save())
    assert sql("SELECT symbol FROM zoneclf.crosswalk WHERE overlay ORDER BY 1") == [("FL",), ("R",)]


def test_search_sort_and_provisions(village, page, tmp_path):
    (tmp_path / "bylaw.csv").write_text("symbol,text\nX,Only kennels are allowed here.\n")
    village.dataset.ingest(tmp_path / "town.geojson", provisions=tmp_path / "bylaw.csv")
    page.open(village.report())
    assert page.search("lodz HAUSER") == page.search("r2") == ["R Häuser in Łódź"]
    assert page.search("r")[0] == "R Häuser in Łódź"
    assert page.search("nothing") == []
    page.show("kennels")
    assert "Provisions bylaw.csv" in page.text("#chosen")
    assert page.text("#text") == "Only kennels are allowed here."
    page.search("")
    page.choose("#order", "Largest first")
    assert page.texts(".row .size") == ["6.0 ha", "4.0 ha", "3.0 ha", "1.0 ha"]
    page.click("#classes button")
    assert page.texts(".row .title") == ["R Häuser in Łódź"]


def test_every_neighbour_is_listed_by_its_symbol(town, page):
    town.load(
        [("MID", "farms", box(0, 100, 1200, 200)), *((f"N{n}", "homes", (100 * n, 100 * n + 100)) for n in range(12))]
    )
    page.open(town.report()).show("MID")
    assert sorted(page.texts(".figure-list li")) == sorted(f"N{n} homes 3.8%" for n in range(12))  # 100 of 2,600 m


def test_controls_map_and_panel_agree_after_back_and_a_change_of_region(far_towns, any_page):
    page = any_page.open(far_towns.report())

    def shown():
        region = page.js("return document.getElementById('region').selectedOptions[0].text")
        return region, page.hectares()["farms"], page.text("#found"), page.text("#chosen h2"), page.text("#place")

    assert page.texts("#towns b") == ["Alby", "Brig", "Cork"]
    assert page.texts("#by-region tbody tr")[:2] == ["All regions 12.0 – 6.0 6.0", "Cork 6.0 – 3.0 3.0"]
    page.click("#town-1")
    page.click_colour("homes")
    assert shown() == ("Brig", 2, "2", "R", "Brig")
    page.browser.get("about:blank")
    page.browser.back()
    page.wait(lambda: page.text("#found"))
    assert shown() == ("Brig", 2, "2", "R", "Brig")
    page.open().choose("#region", "Cork")
    assert shown() == ("Cork", 3, "2", "", "Cork")
    assert page.pixels("farms")[0] > 10_000
    page.browser.back()
    page.wait(lambda: shown() == ("Brig", 2, "2", "R", "Brig"))
    page.click("#scattered")
    page.click("#scattered")
    page.wait(lambda: sorted(page.texts(".region-name span")) == ["Alby", "Brig", "Cork"])


def test_the_wheel_scrolls_the_page_and_show_all_brings_the_map_back(village, page):
    page.open(village.report())
    whole = page.pixels("homes")[0]
    ActionChains(page.browser).scroll_from_origin(ScrollOrigin.from_viewport(700, 600), 0, 120).perform()
    page.wait(lambda: page.js("return scrollY") > 0)
    assert page.pixels("homes")[0] == whole
    page.find("#map").send_keys("-")
    page.wait(lambda: page.pixels("homes")[0] < whole / 2)
    page.click("#whole")
    assert page.pixels("homes")[0] == pytest.approx(whole, rel=0.02)
    page.find("#map").send_keys(Keys.ENTER)
    assert page.text("#chosen h2") == "R"


def test_a_large_dataset_is_dissolved_by_entry_with_the_same_totals(village, page, sql, monkeypatch):
    sql("SELECT zoneclf.review(fid, 'shops') FROM zoneclf.zones WHERE zone_id = 'r3'")
    monkeypatch.setattr(contents, "MOST_ZONES", 5)
    with village.dataset.database.transaction() as tx:
        assert sorted(zone["zones"] for zone in contents.load_contents(tx, "d", (), None).zones) == [1, 1, 1, 1, 2]
    page.open(village.report())
    assert page.hectares() == {"homes": 5, "farms": 4, "shops": 1, "no class": 4}
    assert "in 6 zones" in page.text("#extent")
    assert "merged by legend entry" in page.text("#scope")
    page.click_colour("homes")
    page.press("4")
    assert page.hectares() == {"works": 5, "farms": 4, "shops": 1, "no class": 4}
    village.dataset.review_from(page.save())
    assert sql("SELECT count(*) FROM zoneclf.zone_predictions WHERE final_class = 'works'") == [(2,)]


def test_labels_have_colours_before_there_is_a_scheme(town, page, sql):
    sql("DELETE FROM zoneclf_store.class")
    town.load([("A", "__proto__", (0, 100)), ("B", "constructor", (100, 300))])
    page.open(town.report())
    assert page.hectares() == {"constructor": 2, "__proto__": 1}
    assert (
        len(
            {
                each.value_of_css_property("background-color")
                for each in page.browser.find_elements("css selector", "#shares span")
            }
        )
        == 2
    )
    assert "no predictions yet" in page.text("#scope")


def test_only_an_earlier_report_is_replaced_and_limits_are_named(far_towns, tmp_path, monkeypatch):
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        far_towns.report("mine.html")
    assert (tmp_path / "mine.html").read_text() == "mine"
    far_towns.report()
    assert "holds 2 of the dataset's 6 zones" in far_towns.report(region="Brig").read_text()
    with pytest.raises(InputError, match=r"no region 'Oslo'\. The regions are: Alby"):
        far_towns.report(region="Oslo")
    with pytest.raises(InputError, match="no dataset"):
        Dataset("other").report(tmp_path / "other.html")
    monkeypatch.setattr(contents, "MOST_ENTRIES", 5)
    with pytest.raises(InputError, match=r"would have 6\. Choose with --region"):
        far_towns.report()


def test_the_page_is_accessible(far_towns, any_page):
    page = any_page.open(far_towns.report())
    assert page.accessibility_faults() == []
    page.show("R")
    page.press("3")
    assert page.accessibility_faults() == []


def test_an_entry_is_listed_by_its_text_where_its_name_says_less(town, page):
    zones = [
        ("A", None, (0, 200), {"name": "Polygon 1", "use": "Farms"}),
        ("R", None, (200, 300), {"name": "R", "use": "Homes"}),
    ]
    town.load(zones, text_field="use")
    assert page.open(town.report()).texts(".row .title") == ["A Farms", "R Homes"]
