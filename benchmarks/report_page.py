"""The rows for the page that `report` writes, in the system's Chromium. They need the `browser` extra."""

import shutil
from functools import partial
from pathlib import Path

import workload
from measuring import SCHEMAGEN, Row, medians, run

SIZES = {"large": 1_000, "small": 10}
AFTER_THE_NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
SLOWEST_KEY = f"""async () => {{
    const search = document.getElementById("search");
    search.scrollIntoView();
    let slowest = 0;
    for (const typed of ["r", "re", "reg", "region", "region 7", "region 77", "region 77x", ""]) {{
        const start = await {AFTER_THE_NEXT_FRAME};
        search.value = typed;
        search.dispatchEvent(new Event("input"));
        slowest = Math.max(slowest, await {AFTER_THE_NEXT_FRAME} - start);
    }}
    return slowest;
}}"""
JOBS = {
    "Open a report of 1,000 tools": (AFTER_THE_NEXT_FRAME, 1_000),
    "Search it, by the slowest key": (SLOWEST_KEY, 100),
}
"""For each, a script that gives milliseconds until the result is drawn, and their target."""


def milliseconds(browser, folder: Path, script: str) -> float:
    with browser.new_page() as page:
        page.goto((folder / "schemagen-report.html").as_uri())
        return page.evaluate(script)


def report_page(folder: Path, rounds: int) -> list[Row]:
    from playwright.sync_api import sync_playwright

    for name, tools in SIZES.items():
        workload.write_tools(folder / name, tools, per_file=10)
        run(folder / name, *SCHEMAGEN, "report")
    rows = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for job, (script, target) in JOBS.items():
            measures = {name: partial(milliseconds, browser, folder / name, script) for name in SIZES}
            large, small = medians(measures, rounds).values()
            cells = f"{large:,.0f} ms", f"10 tools {small:,.0f} ms", f"{large / small:.1f}× the time"
            rows.append(Row(job, *cells, f"{target:,} ms", large <= target))
    return rows
