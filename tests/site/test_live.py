"""Python in the page."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from reprolib.publishing.chapters import all_chapters
from reprolib.publishing.results import tags

LIVE = [c.name for c in all_chapters() if any("live" in tags(cell) for cell in c.cells)]
FIRST = "notebooks/bayes_decision.html"


def press(example, name):
    example.get_by_role("button", name=name, exact=True).click()


def run(example):
    press(example, "Run")
    expect(example.locator(".live-status")).to_have_text(re.compile("Done|Failed"), timeout=120_000)
    return example.locator("output").text_content()


def replace(area, old, new):
    assert old in area.input_value()
    area.fill(area.input_value().replace(old, new))


def test_every_chapter_with_textbook_code_has_a_live_example():
    shown = (c for c in all_chapters() if any("page.textbook(" in x["source"] for x in c.cells))
    assert [chapter.name for chapter in shown] == LIVE != []


@pytest.mark.parametrize("chapter", LIVE)
def test_each_example_prints_what_its_chapter_prints(visit, site, sub_path, chapter):
    cells = nbformat.read(site / "runs" / chapter / f"{chapter}.ipynb", 4).cells
    printed = ["".join(out.text for out in cell.outputs) for cell in cells if "live" in tags(cell)]
    page = visit(f"notebooks/{chapter}.html", sub_path)
    for area in page.locator("textarea[data-module]").all():  # so that the page's own copy runs
        area.fill(area.input_value() + "\n")
    assert all(printed)
    assert [run(example) for example in page.locator(".live").all()] == printed


def test_a_reader_edits_a_prior_and_the_textbook_and_resets_them(visit, site, serve):
    page = visit(FIRST, serve(site))
    assert not page.workers
    example = page.locator(".live").first
    area, original = example.locator("textarea"), example.locator("output").text_content()
    assert "0.818" in original

    replace(area, "[0.9, 0.1]", "[0.6, 0.4]")
    assert "0.429" in run(example)  # 0.6 * 0.2 / (0.6 * 0.2 + 0.4 * 0.4)

    code = page.locator("textarea[data-module]").filter(has_text="def posterior").first
    code.fill(code.input_value() + "\ndef posterior(*_):\n    raise KeyError('mine')")
    assert run(example).endswith("KeyError: 'mine'\n")

    press(example, "Reset")
    assert "[0.9, 0.1]" in area.input_value()
    assert run(example) == original


def test_an_error_is_shown_and_an_endless_loop_can_be_stopped(visit, sub_path):
    example = visit(FIRST, sub_path).locator(".live").first
    area, status = example.locator("textarea"), example.locator(".live-status")
    area.fill("print('<b>before</b>')\n1 / 0")
    assert re.fullmatch(r"(?s)<b>before</b>\n.*line 2.*ZeroDivisionError: .*", run(example))

    area.fill("while True:\n    print('again')")
    press(example, "Run")
    expect(status).to_have_text("Running…")
    press(example, "Stop")
    expect(status).to_have_text("Stopped.")
    area.fill("6 * 7")
    assert run(example) == "42\n"


def test_a_page_from_disk_says_how_to_serve_it(visit):
    example = visit(FIRST).locator(".live").first
    press(example, "Run")
    expect(example.locator("output")).to_contain_text("python -m http.server")
