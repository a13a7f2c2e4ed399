"""Roll calls as dissimilarities: how often two legislators vote differently."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from bmds.data.checks import whole_number
from bmds.data.memory import require_memory

if TYPE_CHECKING:
    import pandas as pd

LONG_COLUMNS = ("icpsr", "rollnumber", "cast_code")
_VOTEVIEW_YEA, _VOTEVIEW_NAY = (1, 2, 3), (4, 5, 6)
VOTE_WORDS = {
    **dict.fromkeys(("y", "yea", "yes", "aye", "for", "true"), 1),
    **dict.fromkeys(("n", "nay", "no", "against", "false"), -1),
    **dict.fromkeys(("", "?", "abstain", "absent", "present", "not voting", "nv", "excused"), 0),
}


def from_votes(
    votes: Any, *, min_shared: int = 10, yea: Any = None, nay: Any = None
) -> pd.DataFrame:
    """For each two legislators, the share of the votes cast by both on which they differed.

    votes : a table with a row for each legislator and a column for each roll call, or
        Voteview's long form, with the columns icpsr, rollnumber and cast_code.
    min_shared : pairs with fewer votes in common are left missing.
    yea, nay : the code, or list of codes, for each side; any other code is then no vote.
        Not needed for 1/0, 1/-1, Voteview's cast codes, or words such as yes and no.
    """
    import pandas as pd

    min_shared = whole_number("min_shared", min_shared, 1)
    sides, labels = _sides(votes, yea, nay)
    shared = np.abs(sides) @ np.abs(sides).T
    enough = shared >= min_shared
    np.fill_diagonal(enough, False)
    if not enough.any():
        raise ValueError(
            f"No two legislators share min_shared={min_shared} votes. Lower min_shared, and "
            "check that rows are legislators and columns are roll calls."
        )
    # The product of two rows of +1 and -1 counts agreements minus disagreements.
    rates = np.where(enough, (shared - sides @ sides.T) / (2 * np.maximum(shared, 1)), np.nan)
    np.fill_diagonal(rates, 0)
    return pd.DataFrame(rates, labels, labels)


def shared_votes(votes: Any, *, yea: Any = None, nay: Any = None) -> pd.DataFrame:
    """The number of votes cast by both of each two legislators, a basis for `weights=`."""
    import pandas as pd

    sides, labels = _sides(votes, yea, nay)
    return pd.DataFrame((np.abs(sides) @ np.abs(sides).T).astype(int), labels, labels)


def _sides(votes: Any, yea: Any, nay: Any) -> tuple[np.ndarray, pd.Index]:
    """A legislators-by-votes array of 1 (yea), -1 (nay) and 0 (no vote), and its row labels."""
    import pandas as pd

    if (yea is None) != (nay is None):
        raise ValueError("Give both yea= and nay=, or neither.")
    if np.ndim(votes) != 2 or not np.size(votes):
        raise ValueError("votes must be a table of legislators by roll calls; see read_votes.")
    table = pd.DataFrame(votes)
    if set(LONG_COLUMNS) <= set(table.columns):
        table = _widen(table)
        if yea is None:
            yea, nay = _VOTEVIEW_YEA, _VOTEVIEW_NAY
    require_memory(40 * len(table) ** 2, f"comparing {len(table)} legislators")
    cells, distinct = pd.factorize(table.to_numpy().ravel())
    codes = [_code(value) for value in distinct]
    if yea is None:
        counts = np.bincount(cells[cells >= 0], minlength=len(codes))
        side = _usual_coding(codes, counts)
    else:
        yeas, nays = ({_code(code) for code in np.atleast_1d(given)} for given in (yea, nay))
        if yeas & nays or yeas.isdisjoint(codes) or nays.isdisjoint(codes):
            raise ValueError(f"yea and nay must be different codes among {_listed(codes)}.")
        side = [(code in yeas) - (code in nays) for code in codes]
    # factorize marks missing cells -1, which picks the 0 at the end.
    return np.array([*side, 0], dtype=float)[cells].reshape(table.shape), table.index


def _code(value: Any) -> float | str:
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value).strip().lower()


def _listed(codes: list) -> str:
    shown = [f"{code:g}" if isinstance(code, float) else repr(code) for code in codes]
    return ", ".join(sorted(set(shown))[:15])


def _usual_coding(codes: list, counts: np.ndarray) -> list[int]:
    """The side of each code, where the codes in use leave no doubt."""
    used = set(codes)
    if used <= set(VOTE_WORDS):
        return [VOTE_WORDS[code] for code in codes]
    if used <= {0, 1}:
        return [1 if code else -1 for code in codes]
    if used <= {-1, 0, 1}:
        return [int(code) for code in codes]
    # Voteview's 2 to 5 (paired and announced votes) are rare; elsewhere 2 often means nay.
    rare = counts[[code in (2, 3, 4, 5) for code in codes]].sum()
    if used <= set(range(10)) and counts[[code == 6 for code in codes]].sum() > rare:
        return [(code in _VOTEVIEW_YEA) - (code in _VOTEVIEW_NAY) for code in codes]
    raise ValueError(
        f"Cannot tell yea from nay among the codes {_listed(codes)}. Pass yea= and nay=, "
        "and leave out any columns that are not votes."
    )


def _widen(long: pd.DataFrame) -> pd.DataFrame:
    # Roll numbers start again in each chamber and congress.
    roll_call = [name for name in ("congress", "chamber", "rollnumber") if name in long.columns]
    key = ["icpsr", *roll_call]
    casts = long[[*key, "cast_code"]].drop_duplicates()
    for fault, rows in {
        "has no legislator or roll call": casts[key].isna().any(axis=1),
        "contradicts an earlier one": casts.duplicated(key),
        "has a cast_code outside 0 to 9": ~casts["cast_code"]
        .astype(float)
        .fillna(0)
        .isin(range(10)),
    }.items():
        if rows.any():
            raise ValueError(f"The vote {casts[rows].iloc[0].to_dict()} {fault}.")
    wide = casts.pivot(index="icpsr", columns=roll_call, values="cast_code")
    return wide.rename(index=lambda icpsr: str(icpsr).removesuffix(".0")).rename_axis(index=None)
