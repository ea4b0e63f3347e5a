"""The built site, opened from disk in Chromium. `make test-site` builds it first."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from reprolib.publishing.chapters import all_chapters
from reprolib.publishing.site.pdf import find_chromium

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "_build" / "html"
PAGES = [f"{path.stem}.html" for path in sorted((ROOT / "book").glob("*.md"))]
PAGES += [f"notebooks/{chapter.name}.html" for chapter in all_chapters()]
WITH_SOURCES = [chapter.name for chapter in all_chapters() if chapter.entries]

PROSE = """() => {
  const article = document.querySelector("article").cloneNode(true);
  article.querySelectorAll("pre, code, script, style, mjx-container").forEach(n => n.remove());
  return article.textContent;
}"""


@pytest.fixture(scope="module")
def browser():
    try:
        chromium = find_chromium()
    except ValueError:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a page at a phone's width. Any error or outside request fails the test."""
    context, faults = browser.new_context(viewport={"width": 400, "height": 800}, offline=True), []

    def open_page(name):
        page = context.new_page()
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(f"{SITE.as_uri()}/{name}")
        page.evaluate("window.MathJax?.startup?.promise")
        for slider in page.locator("div.slider").all():
            slider.locator("svg").wait_for()
        return page

    yield open_page
    context.close()
    assert faults == []


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]+)"', path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(visit, name):
    page = visit(name)
    page.evaluate("document.querySelectorAll('article details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400

    assert not re.search(r"\\[A-Za-z(\[]|\$\S[^$]*\$", page.evaluate(PROSE)), "raw TeX"
    assert (
        page.locator("[data-mjx-error], .stderr, .traceback, article img:not([alt])").count() == 0
    )
    assert not re.search(r"\w+Warning: ", page.inner_text("article"))
    source = (SITE / name).read_text(encoding="utf-8")
    assert not re.search(rf"{re.escape(str(ROOT))}|/tmp/|/home/|site-packages| at 0x", source)

    for address in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
        parts = urlsplit(address)
        if parts.scheme == "file":
            target = Path(unquote(parts.path))
            assert target.is_file(), address
            assert not parts.fragment or unquote(parts.fragment) in anchors(target), address


@pytest.mark.parametrize("chapter", WITH_SOURCES)
def test_each_slider_moves_its_chart(visit, chapter):
    page = visit(f"notebooks/{chapter}.html")
    assert page.locator("div.slider input").count() > 0
    for slider in page.locator("div.slider").all():
        marks = slider.locator("svg .role-mark path")
        for control in slider.locator("input").all():
            before = marks.evaluate_all("paths => paths.map(path => path.getAttribute('d')).join()")
            control.press("End")
            page.wait_for_function(
                """([holder, before]) => {
                  const paths = [...holder.querySelectorAll("svg .role-mark path")];
                  return paths.length && paths.map(path => path.getAttribute("d")).join() != before;
                }""",
                arg=[slider.element_handle(), before],
            )


def test_search_works_from_disk(visit):
    visit("search.html?q=granule").locator("#search-results a").first.wait_for()
