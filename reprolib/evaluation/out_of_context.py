"""Scoring a search for out-of-context objects against the ones that were planted."""

from typing import Any

import pandas as pd


def found_first(ranking: pd.DataFrame, planted: "pd.Series[Any]") -> pd.DataFrame:
    """Whether each of five rules puts the planted class first, image by image.

    Parameters
    ----------
    ranking : DataFrame
        The result of `TreeContextModel.out_of_context`.
    planted : Series
        The planted class of each image, from `Scenes.with_intruders`.

    Returns
    -------
    DataFrame
        A row for each image and a column for each rule: 1 if the rule ranks the planted class
        first, and otherwise 0. Classes that tie for first place share the credit.

    Examples
    --------
    >>> import reprolib as rl
    >>> from reprolib.evaluation.out_of_context import found_first
    >>> train, test = rl.make_scenes(400).split()
    >>> changed, planted = test.with_intruders()
    >>> ranking = rl.TreeContextModel().fit(train.presence).out_of_context(changed.presence)
    >>> shares = found_first(ranking, planted).mean()
    >>> bool(shares["whole misfit"] > shares["at random"])
    True
    """
    rules = pd.DataFrame(
        {
            "at random": 0.0,
            "rarest class": ranking["rarity"],
            "company alone": ranking["company"],
            "rarity and company": ranking["rarity"] + ranking["company"],
            "whole misfit": ranking["misfit"],
        }
    ).round(9)
    first = rules == rules.groupby(ranking["image"]).transform("max")
    credit = first / first.groupby(ranking["image"]).transform("sum")
    is_planted = ranking["class"] == ranking["image"].map(planted)
    return credit[is_planted].set_index(ranking["image"][is_planted])
