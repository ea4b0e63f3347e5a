"""Which of a file's columns are ids and times, and so no attributes."""

from pathlib import Path

import reprolib as rl

FILES = Path(__file__).parent / "files"


def test_an_attribute_is_no_id_for_its_name_alone():
    assert "subject" in rl.read_table(FILES / "subjects.csv")[0]


def test_loan_numbers_are_not_learned_from():
    assert rl.read_table(FILES / "loans_numbered.xlsx")[0].attrs["left_out"] == {
        "Loan number": "an id"
    }


def test_dates_of_birth_do_not_order_the_rows():
    X, y = rl.read_table(FILES / "loans_birth_dates.xlsx")
    decisions = rl.cross_val_decide(rl.SequentialThreeWayClassifier(), X, y, rl.safe_folds(X, 5))
    assert len(decisions) == 80
