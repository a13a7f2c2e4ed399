"""Roll calls as dissimilarities: how often two legislators vote differently."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bmds.data.checks import whole_number
from bmds.data.connectivity import name_groups
from bmds.data.labels import Labels, normal_form, note_repeats, quoted, unique_labels
from bmds.data.matrix import notes_of, with_notes
from bmds.data.memory import require_memory
from bmds.errors import InputError, Term

if TYPE_CHECKING:
    import pandas as pd

LONG_COLUMNS = ("icpsr", "rollnumber", "cast_code")
VOTEVIEW_YEA, VOTEVIEW_NAY = (1, 2, 3), (4, 5, 6)
_NO_VOTE = (
    ", ?, abstain, abstained, abstention, absent, present, excused, paired, nv, not voting, "
    "not voted, no vote, did not vote, didn't vote, not present, not in office"
)
VOTE_WORDS = {
    **dict.fromkeys(("y", "yea", "yes", "aye", "for", "in favour", "in favor", "true"), 1),
    **dict.fromkeys(("n", "nay", "no", "against", "false"), -1),
    **dict.fromkeys(_NO_VOTE.split(", "), 0),
}

Code = float | str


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

    sides, members, _ = _sides(votes, yea, nay)
    return pd.DataFrame(_count_shared(sides).astype(int), members, members)


def vote_code(cell: object) -> Code:
    """A cell as a number if it is one, and otherwise as lower-case words."""
    try:
        return float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return normal_form(cell).lower().replace("_", " ")


def _count_shared(sides: np.ndarray) -> np.ndarray:
    require_memory(40 * len(sides) ** 2, f"comparing {len(sides):,} legislators")
    cast = np.abs(sides)
    return cast @ cast.T


def _comparable(
    votes: ArrayLike, min_shared: int, yea: ArrayLike | None, nay: ArrayLike | None
) -> tuple[np.ndarray, pd.Index, tuple[str, ...]]:
    """As `_sides`, less the legislators who share too few votes with everyone."""
    min_shared = whole_number("min_shared", min_shared, 1)
    sides, members, notes = _sides(votes, yea, nay)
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


def _sides(
    votes: ArrayLike, yea: ArrayLike | None, nay: ArrayLike | None
) -> tuple[np.ndarray, pd.Index, tuple[str, ...]]:
    """A legislators-by-votes array of 1 (yea), -1 (nay) and 0 (no vote), its labels, and notes."""
    import pandas as pd

    if (yea is None) != (nay is None):
        raise InputError("Give both ", Term("yea"), " and ", Term("nay"), ", or neither.")
    if np.ndim(votes) != 2 or not np.size(votes):
        raise InputError(
            "The votes must be a table of legislators by roll calls; see ",
            *(Term("read_votes"), "."),
        )
    table, notes = pd.DataFrame(votes), notes_of(votes)
    if set(LONG_COLUMNS) <= set(table.columns):
        table = _widen(table)
        if yea is None:
            yea, nay = VOTEVIEW_YEA, VOTEVIEW_NAY
    cells, distinct = pd.factorize(table.to_numpy().ravel())
    cells, codes = cells.reshape(table.shape), [vote_code(value) for value in distinct]
    if yea is None or nay is None:
        side = _usual_coding(codes, cells, table)
    else:
        yeas, nays = ({vote_code(code) for code in np.atleast_1d(given)} for given in (yea, nay))
        if yeas & nays or yeas.isdisjoint(codes) or nays.isdisjoint(codes):
            raise InputError(
                Term("yea"), " and ", Term("nay"), f" must be different codes among {_list(codes)}."
            )
        side = [(code in yeas) - (code in nays) for code in codes]
    members = table.index
    if repeats := note_repeats(members):  # numbered now, while all are there
        members = pd.Index(unique_labels(members))
    # factorize marks missing cells -1, which picks the 0 at the end.
    return np.array([*side, 0], dtype=float)[cells], members, notes + repeats


def _list(codes: Iterable[Code]) -> str:
    shown = [f"{code:g}" if isinstance(code, float) else repr(code) for code in codes]
    return ", ".join(sorted(set(shown))[:15])


def _usual_coding(codes: list[Code], cells: np.ndarray, table: pd.DataFrame) -> list[int]:
    """The side of each code, where the codes in use leave no doubt."""
    voteview = {code: (code in VOTEVIEW_YEA) - (code in VOTEVIEW_NAY) for code in range(10)}
    codings: list[dict] = [VOTE_WORDS, {1: 1, 0: -1}, {1: 1, -1: -1, 0: 0}]
    counts = np.bincount(cells[cells >= 0], minlength=len(codes))

    def count(among: Iterable[Code]) -> int:
        return int(counts[[code in among for code in codes]].sum())

    # Voteview's 2 to 5 (paired and announced votes) are rare; elsewhere 2 often means nay.
    if count([6]) > count([2, 3, 4, 5]):
        codings.append(voteview)
    coding = max(codings, key=count)
    if all(code in coding for code in codes):
        return [coding[code] for code in codes]
    odd = next(k for k, code in enumerate(codes) if code not in coding)
    row, column = np.argwhere(cells == odd)[0]
    raise InputError(
        f"Cannot tell yea from nay among the codes {_list(codes)}: row {str(table.index[row])!r}, "
        f"column {str(table.columns[column])!r} is {_list([codes[odd]])}. Correct it, leave out "
        "any columns that are not votes, or name the codes with ",
        *(Term("yea"), " and ", Term("nay"), "."),
    )


def _widen(long: pd.DataFrame) -> pd.DataFrame:
    if "chamber" in long.columns and long["chamber"].nunique() > 1:
        chambers = sorted(map(str, long["chamber"].dropna().unique()))
        raise InputError(
            f"The votes come from {quoted(chambers)}, whose members do not vote together. "
            "Keep the rows of one, or read the file with ",
            *(Term("chamber", chambers[0]), "."),
        )
    # Roll numbers start again in each congress.
    roll_call = [name for name in ("congress", "rollnumber") if name in long.columns]
    key = ["icpsr", *roll_call]
    casts = long[[*key, "cast_code"]].drop_duplicates()
    codes = casts["cast_code"].astype(float).fillna(0)
    for fault, rows in {
        "has no legislator or roll call": casts[key].isna().any(axis=1),
        "contradicts an earlier one": casts.duplicated(key),
        "has a cast_code outside 0 to 9": ~codes.isin(range(10)),
    }.items():
        if rows.any():
            raise InputError(f"The vote {casts[rows].iloc[0].to_dict()} {fault}.")
    wide = casts.pivot(index="icpsr", columns=roll_call, values="cast_code")
    return wide.rename(index=normal_form).rename_axis(index=None)
