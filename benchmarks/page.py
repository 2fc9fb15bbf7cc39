"""`python -m benchmarks.page REPORT.html` times a page in headless Chromium, which draws without a GPU.

Each time runs until the frame that shows the result. CPU time is that of the page's main thread, which also paints
the map, so it is the figure to compare on a busy machine.
"""

import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from selenium import webdriver

AFTER_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]))"
OPENED = f"const wait = () => document.body.ariaBusy ? setTimeout(wait, 5) : {AFTER_FRAME}; wait()"
SEARCH = "search.value = {!r}; search.dispatchEvent(new Event('input'))"
QUERIES = ("r", "re", "resid", "park", "R-1", "commercial", "")


def chromium(downloads: Path = Path()) -> webdriver.Chrome:
    """Start Chromium with no window, and with none of its own network traffic."""
    options = webdriver.ChromeOptions()
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads.absolute())})
    options.binary_location = shutil.which("chromium")
    quiet = ["disable-background-networking", "disable-component-update", "disable-sync", "disable-quic"]
    for flag in ["headless", "disable-gpu", "window-size=1440,1040", *quiet] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def main(path: Path) -> None:
    with chromium() as browser:

        def cpu_s() -> float:
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        def timed(action: Callable[[], object]) -> tuple[float, float]:
            time.sleep(0.3)
            cpu, start = cpu_s(), time.perf_counter()
            action()
            return time.perf_counter() - start, cpu_s() - cpu

        def script(source: str) -> tuple[float, float]:
            return timed(partial(browser.execute_async_script, f"{source}; {AFTER_FRAME}"))

        def report(name: str, times: list[tuple[float, float]]) -> None:
            figures = (
                f"{summary(each):.3f}" for each in zip(*times, strict=True) for summary in (statistics.median, max)
            )
            print(f"| {name} | {' | '.join(figures)} |", flush=True)

        print("| Step | Seconds, median | Longest | CPU seconds, median | Longest |\n" + "|---" * 5 + "|")
        browser.execute_cdp_cmd("Performance.enable", {})
        start = time.perf_counter()
        browser.get(path.absolute().as_uri())
        browser.execute_async_script(OPENED)
        report("Open", [(time.perf_counter() - start, cpu_s())])
        script("review.scrollIntoView()")
        report("Search", [script(SEARCH.format(query)) for query in QUERIES])
        script("start.click()")
        report("Decide", [script("document.getElementById('class-2').click()") for _ in range(15)])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
