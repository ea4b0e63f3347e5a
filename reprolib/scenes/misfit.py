"""How badly each class in an image fits the rest of it. The source names the task; this is ours."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_expit

from reprolib.graphical.belief_propagation import BinaryTree
from reprolib.inputs.arrays import Floats, Mask


def rank_misfits(
    tree: BinaryTree,
    present: Mask,
    place: Floats,
    images: "pd.Index[Any]",
    classes: "pd.Index[Any]",
) -> pd.DataFrame:
    """The table of `TreeContextModel.out_of_context`. `place` has the shape of `present`."""
    row, label = np.nonzero(present)
    usual = np.log(tree.frequencies())[label]
    rarity = -np.log(len(classes)) - usual
    company = usual - log_expit(tree.log_odds_given_rest(present)[row, label])
    misfit = rarity + company + place[row, label]
    table = pd.DataFrame({"image": images[row], "class": classes[label]}).assign(
        rarity=rarity, company=company, place=place[row, label], misfit=misfit
    )
    table = table.iloc[np.lexsort((-misfit.round(9), row))].reset_index(drop=True)
    return table.assign(rank=np.arange(len(row)) - np.searchsorted(row, row) + 1)
