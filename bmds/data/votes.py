"""Roll calls as dissimilarities: how often two legislators vote differently."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bmds.data.checks import whole_number
from bmds.data.connectivity import name_groups
from bmds.data.labels import Labels, quoted, unique_labels
from bmds.data.matrix import with_notes
from bmds.data.memory import require_memory
from bmds.data.roll_calls import vote_sides
from bmds.errors import InputError, Term

if TYPE_CHECKING:
    import pandas as pd


class Ballots(NamedTuple):
    """Who voted how, as boolean arrays of legislators by roll calls."""

    yea: np.ndarray
    nay: np.ndarray
    labels: Labels
    notes: tuple[str, ...]  # sentences for the report, on what was left out
    min_shared: int  # a pair with fewer votes in common is missing


def from_votes(
    votes: ArrayLike,
    *,
    min_shared: int = 10,
    yea: ArrayLike | None = None,
    nay: ArrayLike | None = None,
) -> pd.DataFrame:
    """For each two legislators, the share of the votes cast by both on which they differed.

    votes : a table with a row for each legislator and a column for each roll call, or
        Voteview's long form, with the columns icpsr, rollnumber and cast_code.
    min_shared : pairs with fewer votes in common are left missing. A legislator with no pair
        is left out, and the fit's report says so.
    yea, nay : the code, or list of codes, for each side; any other code is then no vote.
        Not needed for 1/0, 1/-1, Voteview's cast codes, or words such as yes and no.
    """
    import pandas as pd

    sides, members, notes = _comparable(votes, min_shared, yea, nay)
    shared = _count_shared(sides)
    # The product of two rows of +1 and -1 counts agreements minus disagreements.
    rates = (shared - sides @ sides.T) / (2 * np.maximum(shared, 1))
    rates[shared < min_shared] = np.nan
    np.fill_diagonal(rates, 0)
    return with_notes(pd.DataFrame(rates, members, members), notes)


def as_ballots(
    votes: ArrayLike,
    *,
    min_shared: int = 10,
    yea: ArrayLike | None = None,
    nay: ArrayLike | None = None,
) -> Ballots:
    """The votes of those legislators whom `from_votes` keeps, given the same arguments."""
    sides, members, notes = _comparable(votes, min_shared, yea, nay)
    return Ballots(sides > 0, sides < 0, unique_labels(members), notes, int(min_shared))


def shared_votes(
    votes: ArrayLike, *, yea: ArrayLike | None = None, nay: ArrayLike | None = None
) -> pd.DataFrame:
    """The number of votes cast by both of each two legislators, a basis for `weights=`."""
    import pandas as pd

    sides, members, _ = vote_sides(votes, yea, nay)
    return pd.DataFrame(_count_shared(sides).astype(int), members, members)


def _count_shared(sides: np.ndarray) -> np.ndarray:
    require_memory(40 * len(sides) ** 2, f"comparing {len(sides):,} legislators")
    cast = np.abs(sides)
    return cast @ cast.T


def _comparable(
    votes: ArrayLike, min_shared: int, yea: ArrayLike | None, nay: ArrayLike | None
) -> tuple[np.ndarray, pd.Index, tuple[str, ...]]:
    """As `vote_sides`, less the legislators who share too few votes with everyone."""
    min_shared = whole_number("min_shared", min_shared, 1)
    sides, members, notes = vote_sides(votes, yea, nay)
    linked = _count_shared(sides) >= min_shared
    np.fill_diagonal(linked, False)
    kept = linked.any(axis=1)
    if not kept.any():
        raise InputError(
            "No two legislators share ",
            Term("min_shared", min_shared),
            " votes. Lower it, and check that rows are legislators and columns are roll calls.",
        )
    if not kept.all():
        left_out = quoted(unique_labels(members[~kept]), 20)
        notes += (f"Left out, for sharing fewer than {min_shared} votes with anyone: {left_out}.",)
    _require_one_body(linked[np.ix_(kept, kept)], unique_labels(members[kept]))
    return sides[kept], members[kept], notes


def _require_one_body(linked: np.ndarray, labels: Labels) -> None:
    """Two chambers that share only the President can turn freely about him."""
    from scipy.sparse.csgraph import connected_components

    busiest = int(linked.sum(axis=1).argmax())
    others = np.delete(np.arange(len(labels)), busiest)
    group = connected_components(linked[np.ix_(others, others)], directed=False)[1]
    if (np.bincount(group) > 1).sum() > 1:
        bridged = len(set(group[linked[busiest, others]])) > 1
        raise InputError(
            "The legislators fall into groups that did not vote together",
            f", linked by {labels[busiest]!r} alone" if bridged else "",
            f": {name_groups(group, [labels[i] for i in others])}. Fit each group alone; ",
            *(Term("chamber"), " and ", Term("congress"), " choose one when reading a file."),
        )
