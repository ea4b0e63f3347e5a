"""The table that credits the data sets."""

from reprolib.datasets.catalogue import list_datasets
from reprolib.publishing.markup import myst_table, quote


def data_credits() -> str:
    """The catalogue, for readers."""
    rows = [
        [
            f"`{name}`<br>{quote(entry['about'])}",
            quote(f"{entry['credit']}. {entry['origin']}."),
            quote(entry["licence"]),
        ]
        for name, entry in list_datasets().iterrows()
    ]
    return myst_table("credits", ["Data set", "Credit and origin", "Terms"], rows)
