import pytest
from files import edit

import reprolib as rl
from reprolib.files import book_root


def test_every_file_is_credited_and_loads():
    catalogue = rl.list_datasets()
    assert set(catalogue["file"]) == {path.name for path in (book_root() / "data").glob("*.csv*")}
    assert catalogue[["origin", "credit", "licence"]].notna().all(axis=None)
    for name in catalogue.index:
        X, y = rl.load_dataset(name)
        assert len(X) == len(y) > 0


@pytest.mark.parametrize(
    ("name", "shape", "missing"),
    [("magic", (19020, 10), 0), ("voting", (435, 16), 392), ("ts19_us_interwar", (19, 6), 0)],
)
def test_shapes_are_the_published_ones_and_time_is_no_attribute(name, shape, missing):
    X, _ = rl.load_dataset(name)
    assert (X.shape, X.isna().sum(axis=None)) == (shape, missing)


def test_a_changed_file_is_refused(book):
    edit(book / "data/voting.csv", "democrat", "republican")
    with pytest.raises(ValueError, match="checksum"):
        rl.load_dataset("voting")
