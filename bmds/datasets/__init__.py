"""Example data. SOURCES.md, in this folder, gives the credit for each."""

from __future__ import annotations

from importlib.resources import files
from typing import TYPE_CHECKING

from bmds.data.votes import from_votes

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["eurodist", "senate109", "senate109_parties", "senate109_votes"]


def senate109() -> pd.DataFrame:
    """Disagreement rates among 101 senators and President Bush in the 109th US Senate, 2005-06.

    From roll calls compiled by Keith Poole and Jeff Lewis, by way of the R package pscl.
    """
    return from_votes(senate109_votes())


def senate109_votes() -> pd.DataFrame:
    """The 645 roll calls behind `senate109`: 1 yea, 6 nay, 7 or 9 no vote, 0 not in office."""
    return _table("senate109_votes.csv")


def senate109_parties() -> pd.Series:
    """The party (D, R or Indep) of each row of `senate109`."""
    return _table("senate109_members.csv")["party"]


def eurodist() -> pd.DataFrame:
    """Road distances in km between 21 European cities, from R's datasets package."""
    return _table("eurodist.csv").astype(float)


def _table(name: str) -> pd.DataFrame:
    import pandas as pd

    with (files(__name__) / name).open("rb") as file:
        return pd.read_csv(file, index_col=0)
