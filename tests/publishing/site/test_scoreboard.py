from reprolib.publishing.chapters import Chapter
from reprolib.publishing.markup import ledger_summary
from reprolib.publishing.site.scoreboard import readme_table, totals

ENTRIES = [
    ("theorem", "supported"),
    ("experiment", "inconclusive"),
    ("setup", "supported"),
    ("setup", "supported"),
    ("ours", "refuted"),
]


def test_only_a_sources_own_statements_are_counted(toy_book):
    with (toy_book / "notebooks/dice.claims.toml").open("a") as ledger:  # its entry has no kind
        for number, (kind, verdict) in enumerate(ENTRIES):
            ledger.write(
                f'[c{number}]\nwhere = ""\nclaim = ""\ndata = "original"\n'
                f'kind = "{kind}"\nexpect = "{verdict}"\n'
            )
    table = readme_table([Chapter("dice")]).splitlines()
    assert table[0] == "| Kind | reproduced | supported | inconclusive | refuted |"
    assert "| **The sources' statements** | 1 | 1 | 1 | 0 |" in table
    assert "| Not counted: set-up checks | 0 | 2 | 0 | 0 |" in table
    counted, apart = totals([Chapter("dice")]).split("Not counted")
    assert "| **All** | 3 |" in counted
    assert ("refuted" in counted, "refuted" in apart) == (False, True)


def test_a_chapters_opening_keeps_the_other_entries_apart():
    summary = ledger_summary([{"kind": kind, "verdict": verdict} for kind, verdict in ENTRIES])
    assert summary.count("1&nbsp;") == 2
    assert summary.endswith("Not counted: 2 set-up checks, 1 addition of ours.")
