import re
import shutil
from pathlib import Path

import pytest
from files import contents, edit
from pypdf import PdfReader

from reprolib.publishing.chapters import Chapter
from reprolib.publishing.runs import reuse


def test_a_site_links_its_claims_reuses_runs_and_survives_failed_builds(toy_book, reprolib):
    site = Path("site")
    code, out, err = reprolib("build", "--out", site)
    assert code == 0, err
    assert "unchanged" not in out
    front, chapter = (site / "index.html").read_text(), (site / "notebooks/dice.html").read_text()
    assert 'href="notebooks/dice.html#dice-mean"' in front
    assert 'id="dice-mean"' in chapter
    scripts = re.findall(r'<script[^>]* src="([^"?]*)', chapter)
    assert any("mathjax" in script for script in scripts)
    assert all((site / "notebooks" / script).is_file() for script in scripts)

    (site / "CNAME").write_text("mine")
    before = contents(site)
    edit(toy_book / "book/index.md", "# Toy", "# Toy\n\n[broken](absent.md)")
    code, out, err = reprolib("build", "--out", site)
    assert "unchanged since the last build" in out
    assert (code, "absent" in err) == (1, True)

    edit(toy_book / "notebooks/dice.ipynb", "exec(extra)", "1 / 0")
    code, out, _ = reprolib("build", "--out", site)
    assert (code, "ZeroDivisionError" in out) == (1, True)
    assert contents(site) == before


def test_an_unverified_chapter_is_not_published(toy_book, reprolib):
    edit(toy_book / "notebooks/dice.claims.toml", "3.5", "3.6")
    assert reprolib("build", "--out", "site")[0] == 1
    assert not Path("site").exists()


@pytest.mark.parametrize(
    "changed",
    [
        "library/decisions/bayes.py",
        "library/__init__.pyi",
        "notebooks/dice.ipynb",
        "notebooks/dice.claims.toml",
        "notebooks/dice.snapshot.json",
        "data/voting.csv",
        "packages/other-1.dist-info/METADATA",
    ],
)
def test_any_change_prevents_reuse(toy_book, monkeypatch, changed):
    monkeypatch.setattr(reuse, "PACKAGE", shutil.copytree(reuse.PACKAGE, toy_book / "library"))
    (toy_book / "packages/other-1.dist-info").mkdir(parents=True)
    (toy_book / "packages/other-1.dist-info/METADATA").write_text("Name: other\nVersion: 1")
    monkeypatch.syspath_prepend(toy_book / "packages")
    before = reuse.fingerprint(Chapter("dice"))
    assert reuse.fingerprint(Chapter("dice")) == before
    with (toy_book / changed).open("a") as file:
        file.write("0")
    assert reuse.fingerprint(Chapter("dice")) != before


def test_the_pdf_needs_chromium_and_says_so_before_any_work(toy_book, reprolib, monkeypatch):
    monkeypatch.setenv("PATH", "")
    code, out, err = reprolib("build", "--pdf")
    assert (code, out, "needs Chromium" in err) == (2, "", True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no Chromium on PATH")
def test_the_pdf_has_the_chapter_and_a_still_of_its_slider(toy_book, reprolib):
    chart = (
        "from reprolib import plots; rows = pd.DataFrame({'n': [1, 2], 's': 'a', 'v': [3, 4]}); "
        "page.slider('s', plots.slider(rows, {'n': 2}, 's', 'v'), 'A slider.')"
    )
    edit(toy_book / "notebooks/dice.ipynb", "exec(extra)", chart)
    edit(
        toy_book / "book/index.md",
        "# Toy",
        "# Toy\n\n```{image} _static/growth.png\n:width: 50%\n```",
    )
    assert reprolib("build", "--pdf", "--out", "site")[0] == 0
    assert b"file:///" not in Path("site/book.pdf").read_bytes()
    text = " ".join(page.extract_text() for page in PdfReader("site/book.pdf").pages)
    assert "They stand at: n = 2" in " ".join(text.split())
    assert "Our verdict" in text
    assert "\\(x^2" not in text  # MathJax has run
