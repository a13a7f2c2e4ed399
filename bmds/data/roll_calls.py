"""The layout and the codes of a table of votes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bmds.data.labels import normal_form, note_repeats, quoted, unique_labels
from bmds.data.matrix import notes_of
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

# The names of columns that label the rows, and of those that also describe legislators.
IDENTIFIER = re.compile(
    r"(.*[\W_]|case|resp|sample|site|plot)?id|icpsr\w*|respondent|subject|participant|name|label"
    r"|sample|site|plot|station|row|index|unnamed: 0",
    re.IGNORECASE,
)
DESCRIPTION = re.compile(
    rf"{IDENTIFIER.pattern}|(l?state|party|dist(rict)?|cong(ress)?|chamber|country|region|group)"
    r"([\W_]?(code|name|abbrev|icpsr|no|number|id))?|cd|eh[12]|bioname|member|legislator|senator"
    r"|constituency|session|term|year|born|age|sex|gender|occupancy|last_means",
    re.IGNORECASE,
)

Code = float | str


def vote_code(cell: object) -> Code:
    """A cell as a number if it is one, and otherwise as lower-case words."""
    try:
        return float(cell)  # type: ignore[arg-type]
    except TypeError, ValueError:
        return normal_form(cell).lower().replace("_", " ")


def vote_sides(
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
    long = set(LONG_COLUMNS) <= set(table.columns)
    for column in ["chamber"] if long else ["chamber", "congress"]:
        require_one(column, table.get(column, ()))
    if long:
        table = _widen(table)
        if yea is None:
            yea, nay = VOTEVIEW_YEA, VOTEVIEW_NAY
    if described := [str(name) for name in table.columns if DESCRIPTION.fullmatch(str(name))]:
        table = table.loc[:, [str(name) not in described for name in table.columns]]
        notes += (f"Columns taken as descriptions, not data: {quoted(described, 25)}.",)
    cells, distinct = pd.factorize(table.to_numpy().ravel())
    cells, codes = cells.reshape(table.shape), [vote_code(value) for value in distinct]
    _require_roll_calls(list(map(str, table.columns)), cells, codes)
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


def _require_roll_calls(names: list[str], cells: np.ndarray, codes: list[Code]) -> None:
    """Refuse columns that stand out from the roll calls, by their names or by their numbers."""
    stem, count = Counter(re.sub(r"\d+", "0", name) for name in names).most_common(1)[0]
    in_series = "0" in stem and count > max(2, len(names) / 2)  # V1, V2, ...
    odd = np.array([in_series and not re.search(r"\d", name) for name in names])
    present = np.zeros((len(codes) + 1, len(names)), dtype=bool)  # the last row is for blanks
    present[cells, np.arange(len(names))] = True
    unusual = [code not in (-1, 0, 1, 6, 9) and code not in VOTE_WORDS for code in codes]
    rare = np.append(unusual, False).astype(bool) & (present.sum(axis=1) <= max(1, len(names) / 20))
    odd |= (present[rare].sum(axis=0) > 1) & (rare[cells].mean(axis=0) > 0.5) & (len(names) > 2)
    if suspects := [name for name, flagged in zip(names, odd, strict=True) if flagged]:
        raise InputError(
            f"The columns {quoted(suspects, 25)} are named or coded unlike the roll calls.",
            *(
                " If they are not votes, remove them, or read the file with ",
                Term("ignore", suspects[:25]),
            ),
            ". If they are, name and code them like the others.",
        )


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


def require_one(column: str, entries: Iterable[object]) -> None:
    """Refuse the votes of several chambers, or congresses, which number their roll calls apart."""
    found = sorted({normal_form(entry) for entry in set(entries)} - {"President", "", "nan"})
    if len({entry.lower() for entry in found}) > 1:
        raise InputError(
            f"The votes come from more than one {column}: {quoted(found)}. Keep the rows of one, ",
            *("or read the file with ", Term(column, found[0]), "."),
        )


def _widen(long: pd.DataFrame) -> pd.DataFrame:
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
