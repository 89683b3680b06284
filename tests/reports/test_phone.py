import shutil
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

EXPERIMENT = """question = "Which DOD?"
model = "lodge"
method = "exact"
sections = [{ view = "lodge_wall" }]
"""
TABLES_THAT_SCROLL = "[...document.querySelectorAll('table')].filter(t => t.scrollWidth > t.clientWidth).length"


def test_a_page_fits_a_phone_and_its_tables_fit_a_desktop(project):
    browsers = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    project.write(EXPERIMENT)
    project.simkit("report")
    with browsers.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for width in (1200, 390):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(Path("reports/duel/report.html").absolute().as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.evaluate(TABLES_THAT_SCROLL) == 0
        source, pixels = page.eval_on_selector("img", "picture => [picture.currentSrc, picture.width]")
        page.get_by_text("All reports").click()
        assert page.title() == "Reports"
    chart = ElementTree.fromstring(unquote(source.removeprefix("data:image/svg+xml,")))
    styles = (dict(rule.split(":") for rule in text.get("style").split(";")) for text in chart.iterfind(".//{*}text"))
    smallest = min(float(style["font-size"].removesuffix("px")) for style in styles)
    assert smallest * pixels / float(chart.get("viewBox").split()[2]) >= 9
