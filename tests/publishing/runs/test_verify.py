"""The checks can fail."""

import json
import shutil
from pathlib import Path

import pytest
from files import edit

from reprolib.files import PACKAGE


def test_an_untouched_chapter_is_green(book, reprolib):
    code, out, err = reprolib("verify", "bayes_decision", "--json", "new/results.json")
    assert (code, err) == (0, ""), out
    (results,) = json.loads(Path("new/results.json").read_bytes())
    assert list(results) == [
        "format",
        "chapter",
        "parameters",
        "versions",
        "data",
        "claims",
        "tables",
    ]
    assert results["claims"][2] == {
        "id": "risk-healthy",
        "where": "section 2.3.3, step 3",
        "kind": "result",
        "printed": "1.092",
        "computed": pytest.approx(12 / 11),
        "verdict": "differs",
    }


def test_a_planted_printed_value_is_red_whichever_way_the_verdict_moves(book, reprolib):
    edit(book / "notebooks/bayes_decision.claims.toml", '"0.818"', '"0.819"')
    edit(book / "notebooks/bayes_decision.claims.toml", '"1.092"', '"1.091"')
    code, out, _ = reprolib("verify", "bayes_decision", "--update-snapshots")
    assert code == 1
    assert "posterior-healthy is now differs" in out
    assert "risk-healthy is now reproduced" in out


def test_a_planted_library_bug_is_red(book, reprolib, tmp_path, monkeypatch):
    library = shutil.copytree(PACKAGE, tmp_path / "faulty" / "reprolib")
    edit(library / "decisions/thresholds.py", "+ (l31 - l11)))", "+ (l31 + l11)))")
    monkeypatch.setenv("PYTHONPATH", str(library.parent))
    code, out, _ = reprolib("verify", "rough_sets")
    assert code == 1
    assert "claim alpha is now differs" in out


@pytest.mark.parametrize(
    ("planted", "complaint"),
    [
        ("(", "claim mean got no value"),
        ("ledger.record('maen', ", "did you mean 'mean'"),
        ("1 / 0; ledger.record('mean', ", "ZeroDivisionError"),
        ("import sys; sys.exit(0); ledger.record('mean', ", "stopped early"),
        ("import os; os._exit(0); ledger.record('mean', ", "kernel died"),
    ],
)
def test_a_missing_claim_or_a_failing_cell_is_red(toy_book, reprolib, planted, complaint):
    edit(toy_book / "notebooks/dice.ipynb", "ledger.record('mean', ", planted)
    code, out, _ = reprolib("verify")
    assert code == 1
    assert complaint in out


def test_a_drifted_table_is_red_until_its_snapshot_is_updated(toy_book, reprolib):
    edit(toy_book / "notebooks/dice.ipynb", "1 / sides", "1.00000001 / sides")
    code, out, _ = reprolib("verify")
    assert code == 1
    assert "table faces-6 has drifted: row 1, p" in out
    assert reprolib("verify", "--verdicts-only")[0] == 0
    assert reprolib("verify", "--update-snapshots")[0] == 0
    assert "0.166666668" in (toy_book / "notebooks/dice.snapshot.json").read_text()


def test_an_edited_default_makes_claims_not_applicable_and_verify_red(toy_book, reprolib):
    edit(toy_book / "notebooks/dice.ipynb", "int = 6", "int = 8")
    code, out, _ = reprolib("verify")
    assert code == 1
    assert "mean is now not-applicable" in out
    assert "mean is now differs" in reprolib("verify", "--update-snapshots")[1]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"3.5"', "3.5", "printed: Input should be a valid string"),
        ('["sides"]', '["side"]', "did you mean 'sides'"),
        ("expect =", "expected =", "expected"),
    ],
)
def test_a_faulty_ledger_is_red(toy_book, reprolib, old, new, complaint):
    edit(toy_book / "notebooks/dice.claims.toml", old, new)
    code, out, _ = reprolib("verify")
    assert code == 1
    assert "dice.claims.toml, [mean]" in out
    assert complaint in out


def test_a_chapter_without_its_ledger_is_red(toy_book, reprolib):
    (toy_book / "notebooks/dice.claims.toml").unlink()
    assert reprolib("verify")[0] == 1
