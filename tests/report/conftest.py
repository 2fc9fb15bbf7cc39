"""Real browsers, a person's way of using the page, and a small town whose hectares are known."""

import shutil
import sys
from pathlib import Path

import geopandas
import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from shapely import box

from benchmarks.page import chromium as start_chromium
from zoneclf import Dataset

AXE = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")
COLOURS = {"farms": "#F5EFA8", "homes": "#F0A830", "shops": "#D43D1A", "works": "#7A4FC0"}
NEXT_FRAME = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
# The number of the map's pixels that have a colour, and the place on the screen of their middle.
PIXELS = """
    const canvas = document.getElementById("land"), frame = canvas.getBoundingClientRect();
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [count, x, y] = [0, 0, 0];
    for (let at = 0; at < data.length / 4; at++) {
        if (data[4 * at + 3] === 255 && arguments[0].every((value, part) => data[4 * at + part] === value)) {
            [count, x, y] = [count + 1, x + at % canvas.width, y + Math.floor(at / canvas.width)];
        }
    }
    return [count, frame.x + x / (count || 1), frame.y + y / (count || 1)];
"""
# Errors are collected by the page's own window, as Firefox gives WebDriver no console.
WATCH = "window.errors = []; addEventListener('error', (event) => errors.push(event.message))"


def programs(*names):
    found = [shutil.which(name) or shutil.which(name, path=Path(sys.prefix, "bin")) for name in names]
    return found if all(found) else pytest.skip(f"needs {' and '.join(names)} on PATH")


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def chromium(downloads):
    programs("chromium", "chromedriver")
    with start_chromium(downloads) as browser:
        yield browser


@pytest.fixture(scope="package")
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = programs("firefox-esr", "geckodriver")
    for flag in ["--headless", "--width=1400", "--height=1100"]:
        options.add_argument(flag)
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # Firefox then calls none of its own services
    }
    for name, value in settings.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


class Page:
    """A report in a browser."""

    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads

    def open(self, path=None):
        """Open a file, or load the present one again."""
        self.browser.get(path.as_uri()) if path else self.browser.refresh()
        self.wait(lambda: self.js("return !document.body.hasAttribute('aria-busy')"))
        self.js(WATCH)
        return self

    def wait(self, condition):
        return WebDriverWait(self.browser, 30, 0.03).until(lambda _: condition())

    def js(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        """List the words of the visible elements."""
        script = "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return [" ".join(text.split()) for text in self.js(f"{script}.map((e) => e.innerText)", selector)]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def click(self, selector):
        self.js("arguments[0].scrollIntoView({block: 'nearest'})", self.find(selector))
        self.find(selector).click()

    def press(self, *keys):
        webdriver.ActionChains(self.browser, 0).send_keys(*keys).perform()

    def choose(self, selector, option):
        Select(self.find(selector)).select_by_visible_text(option)

    def search(self, words):
        self.js("arguments[0].select()", self.find("#search"))
        self.find("#search").send_keys(words or webdriver.Keys.BACKSPACE)
        return self.texts(".row .title")

    def show(self, words):
        """Open the entry that a search finds first."""
        self.search(words)
        self.press(webdriver.Keys.ENTER)

    def pixels(self, colour):
        self.browser.execute_async_script(NEXT_FRAME)
        return self.js(PIXELS, list(bytes.fromhex(COLOURS.get(colour, colour)[1:])))

    def click_colour(self, colour):
        self.js("document.getElementById('review').scrollIntoView()")
        _, x, y = self.pixels(colour)
        actions = webdriver.ActionChains(self.browser, 0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y)).click()
        actions.perform()

    def hectares(self):
        amounts = (text.split()[0].replace(",", "") for text in self.texts("#classes .amount"))
        return {n: float(a) for n, a in zip(self.texts("#classes .name"), amounts, strict=True) if a != "takes"}

    def save(self):
        """Save the decisions, and give the file that the command on the page names."""
        self.click("#save")
        self.command = self.text("#saved-command")
        path = self.downloads / self.command.split()[-1]
        self.wait(lambda: path.exists() and path.stat().st_size)
        self.click("#saved button")
        return path.rename(path.with_name("saved.csv"))

    def accessibility_faults(self):
        if not AXE.exists():
            pytest.skip(f"needs axe-core: npm install --no-save --prefix {sys.prefix} axe-core")
        run = "axe.run({resultTypes: ['violations']}).then((result) => arguments[0](result.violations))"
        faults = self.browser.execute_async_script(f"{AXE.read_text()};{run}")
        return [(fault["id"], [node["html"][:150] for node in fault["nodes"]]) for fault in faults]


def used(browser, downloads):
    page = Page(browser, downloads)
    yield page
    errors, fetched = page.js("localStorage.clear(); return [window.errors, performance.getEntriesByType('resource')]")
    browser.get("about:blank")
    assert (errors, fetched) == ([], [])


@pytest.fixture
def page(chromium, downloads):
    yield from used(chromium, downloads)
    assert [line for line in chromium.get_log("browser") if line["level"] == "SEVERE"] == []


@pytest.fixture(params=["chromium", "firefox"])
def any_page(request, downloads):
    """The page in each browser in turn."""
    yield from used(request.getfixturevalue(request.param), downloads)


class Town:
    """The dataset `d`, with the classes of COLOURS and no model. Its maps are in metres of an equal-area system."""

    def __init__(self, folder, sql, name="d"):
        self.folder, self.dataset = folder, Dataset(name)
        sql("INSERT INTO zoneclf_store.dataset (name) VALUES (%s)", name)
        for position, entry in enumerate(COLOURS.items()):
            insert = "INSERT INTO zoneclf_store.class (dataset, position, name, colour) VALUES (%s, %s, %s, %s)"
            sql(insert, name, position, *entry)

    def load(self, zones, name="town", **options):
        """Ingest (symbol, label, shape, other fields) tuples. A shape of (west, east) is a strip 100 m deep."""
        rows = [{"symbol": symbol, "label": label, **dict(*fields)} for symbol, label, _, *fields in zones]
        shapes = [box(z[2][0], 0, z[2][1], 100) if isinstance(z[2], tuple) else z[2] for z in zones]
        frame = geopandas.GeoDataFrame(rows, geometry=shapes, crs=3035)
        path = self.folder / f"{name}.geojson"
        frame.set_geometry(frame.translate(4_321_000, 3_210_000)).to_file(path)
        self.dataset.ingest(path, **options)

    def report(self, name="report.html", **options):
        return self.dataset.report(self.folder / name, **options)


@pytest.fixture
def town(request, tmp_path, sql):
    return Town(tmp_path, sql, getattr(request, "param", "d"))


@pytest.fixture
def village(town):
    """4 ha of farms, three zones with 6 ha of homes, and two entries of 3 ha and 1 ha that have no class."""
    houses = {"name": "Häuser in Łódź"}
    town.load(
        [
            ("A", "farms", (0, 400), {"zone_id": "a1", "name": "Fields"}),
            ("R", "homes", (400, 700), houses | {"zone_id": "r1"}),
            ("R", "homes", (700, 900), houses | {"zone_id": "r2"}),
            ("R", "homes", (900, 1000), houses | {"zone_id": "r3"}),
            ("X", None, (1000, 1300), {"zone_id": "x1", "name": "Special"}),
            ("Y", None, (1300, 1400), {"zone_id": "y1", "name": "Reserved"}),
        ]
    )
    return town
