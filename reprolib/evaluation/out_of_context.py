"""Scoring a search for out-of-context objects against the ones that were planted."""

from typing import Any

import pandas as pd


def found_first(ranking: pd.DataFrame, planted: "pd.Series[Any]") -> dict[str, float]:
    """The share of images in which each rule puts the planted class first.

    `ranking` comes from `TreeContextModel.out_of_context`, and `planted` from
    `Scenes.with_intruders`. Classes that tie for first place share the credit.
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
    hits = credit[ranking["class"] == ranking["image"].map(planted)].sum()
    return {str(rule): float(total / len(planted)) for rule, total in hits.items()}
