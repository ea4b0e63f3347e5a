"""Reruns of the chapter on context trees, and what its prose says of the opening examples."""

import re

import pytest

from notebooks import claims, column, run_cells
from reprolib.publishing.page import Page

SMALL = {
    "sizes": [40],
    "points": [3],
    "seeds": 2,
    "test_rows": 200,
    "stress_rows": 40,
    "datasets": ["weather_nominal"],
}


def test_one_size_and_one_number_of_points_give_sensible_sentences(monkeypatch, capsys):
    said = []
    monkeypatch.setattr(Page, "say", lambda self, text: said.append(text))
    monkeypatch.setattr(Page, "close", lambda self, text: said.append(text))
    found = claims(run_cells("context_tree", **SMALL))
    text = " ".join([*said, *(str(claim["computed"]) for claim in found.values())])
    assert not re.search(r"\b(\d+)( rows| points)? (to|instead of) \1\b|\bnan\b", text)
    assert "cannot show what more rows do" in text
    for key in ("rises-with-rows", "levels-off", "rises-with-points"):
        assert found[key]["computed"].startswith("this needs")

    printed = capsys.readouterr().out
    for quoted in ("entropy: 0.940", "outlook: 0.247", "-0.12 to 0.14", "0.88 to 1.12"):
        assert quoted in printed
    assert "accepted: [True, False, True]" in printed


@pytest.mark.parametrize("noise", [0.0, 0.5])
def test_the_claims_on_noise_can_fail(noise):
    # Without wrong labels nothing is lost. With half of them wrong, no tree can learn anything.
    page = run_cells("context_tree", **SMALL | {"datasets": ["wdbc"], "stress_noise": noise})
    outcomes = {key: finding.outcome for key, finding in page._ledger.findings.items()}
    assert outcomes["trees-robust" if noise else "id3-noise"] == "unsupported"
    assert (column(page, "accuracy-lost", "ID3")[0] > 0.25) == bool(noise)
