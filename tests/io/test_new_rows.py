"""New rows that lack some of the training table's columns."""

import pytest

import reprolib as rl


@pytest.fixture
def known(saved):
    return rl.read_table(saved("age,scan,blood,ill\n30,clear,1.5,no\n41,dark,2.5,yes\n"))[0]


def test_optional_columns_that_the_file_lacks_stay_absent(saved, known):
    new = saved("Blood,age\n2,50\n,60\n", "new.csv")
    rows = rl.read_rows(new, known, optional=["scan", "blood"])
    assert (list(rows), rows["blood"].isna().tolist()) == (["age", "blood"], [False, True])
    with pytest.raises(ValueError, match=r"lacks the column\(s\) \['scan'\]"):
        rl.read_rows(new, known, optional=["blood"])
    with pytest.raises(ValueError, match="did you mean 'scan'"):
        rl.read_rows(new, known, optional=["scans"])


def test_a_misspelled_optional_column_is_not_passed_over_in_silence(saved, known):
    with pytest.warns(UserWarning, match=r"\['scan'\], and \['scna'\] were ignored"):
        rl.read_rows(saved("age,scna,blood\n50,dark,2\n", "new.csv"), known, optional="scan")


def test_columns_without_names_must_all_be_there(saved, known):
    with pytest.raises(ValueError, match="no header and 2 columns, not 3"):
        rl.read_rows(saved("50,2.5\n60,1.5\n", "new.csv"), known, optional=["scan"])
