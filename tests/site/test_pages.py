"""Every page is whole, and can be read on a phone."""

import re
from functools import cache
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from pypdf import PdfReader

from reprolib.publishing.chapters import Chapter, all_chapters
from reprolib.publishing.results import NOTE, Run, tags
from reprolib.publishing.site.public_names import public_names
from reprolib.publishing.site.report import render_report

ROOT = Path(__file__).resolve().parents[2]
CHAPTERS = [chapter.name for chapter in all_chapters()]
PAGES = [f"{path.stem}.html" for path in sorted((ROOT / "book").glob("*.md"))]
PAGES += ["genindex.html", *(f"notebooks/{chapter}.html" for chapter in CHAPTERS)]

PROSE = """() => {
  const article = document.querySelector("article").cloneNode(true);
  const others = "pre, code, textarea, script, style, mjx-container";
  article.querySelectorAll(others).forEach(node => node.remove());
  return article.textContent;
}"""
OPEN_FOLDS = """async () => {
  document.querySelectorAll("article details").forEach(fold => fold.open = true);
  await new Promise(done => setTimeout(done, 100));
  await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
# Whatever reaches past the screen, or is clipped by its box, must scroll and say so.
CUT_OFF = """() => [...document.querySelectorAll(
  "article :is(table, mjx-container > svg, pre, img, .slider text)"
)].filter(thing => {
    const box = thing.closest(".scrolls");
    if (box) {
      box.scrollLeft = 20;
      return !box.scrollLeft || !box.previousElementSibling.matches(".scroll-hint");
    }
    const right = thing.getBoundingClientRect().right - 3;
    for (let outer = thing.parentElement; outer; outer = outer.parentElement) {
      const clips = getComputedStyle(outer).overflowX != "visible";
      if (clips && right > outer.getBoundingClientRect().right) return true;
    }
    return right > innerWidth;
  }).map(thing => thing.parentElement.textContent.slice(0, 60) || thing.outerHTML.slice(0, 200))"""


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]+)"', path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(visit, site, name):
    page = visit(name)
    page.evaluate(OPEN_FOLDS)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("span.math.scrolls:not(.wide)").count() == 0, "a needless hint"

    assert not re.findall(r"\\[A-Za-z(\[].{0,30}|\$\S[^$]*\$", page.evaluate(PROSE)), "raw TeX"
    broken = "[data-mjx-error], .stderr, .traceback, .problematic, article img:not([alt])"
    assert page.locator(broken).count() == 0
    assert not re.search(r"\w+Warning: ", page.inner_text("article"))
    source = (site / name).read_text(encoding="utf-8")
    assert not re.findall(rf"{re.escape(str(ROOT))}|/tmp/|/home/|site-packages| at 0x", source)

    for address in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
        parts = urlsplit(address)
        if parts.scheme == "file":
            target = Path(unquote(parts.path))
            assert target.is_file(), address
            assert not parts.fragment or unquote(parts.fragment) in anchors(target), address


def letters(text):
    return re.sub(r"[^a-z]", "", normalize("NFKC", text).lower())


def passages(site, chapter):
    """The first words of each thing that a chapter's run has shown."""
    cells = nbformat.read(site / "runs" / chapter / f"{chapter}.ipynb", 4).cells
    for cell in (cell for cell in cells if "remove-cell" not in tags(cell)):
        for output in cell.get("outputs", ()):
            data, note = output.get("data", {}), output.get("metadata", {}).get(NOTE, {})
            prose = re.sub(r"(?s)<script.*|<[^>]*>|&\S+;", "|", data.get("text/html", ""))
            text = note.get("code") or output.get("text") or data.get("text/markdown") or prose
            if "slider" not in note and (words := re.search(r"[A-Za-z][a-z_ ]{11,30}", text)):
                yield letters(words[0])


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_all_that_a_run_shows_is_on_its_page(visit, site, chapter):
    shown = letters(visit(f"notebooks/{chapter}.html").text_content("article"))
    expected = list(passages(site, chapter))
    assert len(expected) > 5
    assert [words for words in expected if words not in shown] == []


def test_the_pdf_has_the_textbook_code_and_its_scoreboard_after_the_chapters(site):
    pdf = PdfReader(site / "book.pdf")
    titles = [mark.title for mark in pdf.outline if not isinstance(mark, list)]
    places = [titles.index(chapter.title) for chapter in all_chapters()]
    assert places == sorted(places)
    assert titles.index("The full scoreboard") > places[-1]
    text = letters("".join(page.extract_text() for page in pdf.pages))
    code = [w for chapter in CHAPTERS for w in passages(site, chapter) if w.startswith("def")]
    assert code
    assert [words for words in code if words not in text] == []


def test_a_wide_table_keeps_its_row_labels_in_view(visit):
    page = visit("notebooks/sequential_three_way.html")
    page.evaluate(OPEN_FOLDS)
    tables = page.locator(".exhibit.scrolls").all()
    assert tables
    for table in tables:
        table.evaluate("box => box.scrollLeft = box.scrollWidth")
        label = table.locator("td").first.bounding_box()
        assert label["x"] == pytest.approx(table.bounding_box()["x"], abs=2)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_lettering_of_figures_is_legible_on_a_phone(site, chapter):
    """Each figure's PDF tells its type sizes. On a phone, a figure is 340 pixels wide."""
    too_small = {}
    for path in (site / "runs" / chapter / "figures").glob("*.png"):
        (sheet,) = PdfReader(path.with_suffix(".pdf")).pages
        sizes = re.findall(rb"([\d.]+) Tf", sheet.get_contents().get_data())
        pixels = min(map(float, sizes)) * 340 / float(sheet.mediabox.width)
        if pixels < 8.9:
            too_small[path.stem] = round(pixels, 1)
    assert too_small == {}


def test_the_api_reference_has_every_name_with_its_types_and_source(visit):
    page = visit("api.html")
    entries = page.eval_on_selector_all(
        "dt.sig[id]", "all => Object.fromEntries(all.map(entry => [entry.id, entry.textContent]))"
    )
    for public in public_names():
        assert public.name.isupper() or "[source]" in entries[public.path], public.path
        assert {public.path, *(f"{public.path}.{m}" for m in public.members())} <= entries.keys()
    assert "prior: " in entries["reprolib.posterior"]
    assert "edges_ " in page.inner_text("dl:has(> [id='reprolib.ChowLiuTree'])")


def test_a_copied_example_runs(visit, sub_path):
    page = visit("api.html", sub_path)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("dl:has(> [id='reprolib.posterior']) .copybtn").first.click(force=True)
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "rl.posterior(" in copied
    exec(copied, {})


def test_a_report_fits_a_phone_and_draws_its_formulas_and_sliders(visit, site, tmp_path):
    chapter = Chapter("bayes_decision")
    notebook = nbformat.read(site / "runs" / chapter.name / f"{chapter.name}.ipynb", 4)
    report = render_report(Run.of(chapter, notebook))
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    page = visit("report.html", tmp_path.as_uri())
    page.evaluate(OPEN_FOLDS)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(CUT_OFF) == []
    assert page.locator(".math svg").count() >= page.locator(".math").count() > 0
    assert "0.818" in page.text_content("div.slider svg")
