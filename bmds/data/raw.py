"""The input of `bmds.fit`: dissimilarities, or the votes, table or raters that they come from."""

import warnings
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from bmds.data import metrics
from bmds.data.columns import Columns, in_canonical_order
from bmds.data.labels import Labels, OwnLabels, note_repeats, quoted
from bmds.data.matrix import as_numeric_table, is_data_frame, is_sparse, notes_of
from bmds.data.memory import require_memory
from bmds.data.metrics import Metric
from bmds.data.observations import Observations
from bmds.data.prepare import observe
from bmds.data.ratings import matrices_by_rater, observe_raters, rater_columns
from bmds.data.votes import Ballots, as_ballots
from bmds.errors import InputError, InputWarning, Term

__all__ = ["Columns", "gather"]

_OF_AMOUNTS = ("braycurtis", "jensenshannon")
_NEED_SOMETHING = (*_OF_AMOUNTS, "cosine", "dice", "jaccard", "sokalsneath")


def gather(
    data: object,
    *,
    metric: Metric | None = None,
    weights: object = None,
    symmetrize: str | None = None,
    dissimilarities: bool = False,
) -> tuple[Observations, Columns | None]:
    """Return the observed pairs and, for raw data, the columns or raters behind them.

    Parameters
    ----------
    data
        Anything that `observe` takes; a table of objects by columns, with a `metric`; or one
        matrix for each rater, as a list, a dict or an array of shape (raters, n, n).
    metric
        "votes", a name from `scipy.spatial.distance`, or a function of two rows.
    weights, symmetrize, dissimilarities
        As for `observe`.
    """
    default = "votes" if isinstance(data, Ballots) else "precomputed"
    metric = metrics.canonical(default if metric is None else metric)
    matrices = matrices_by_rater(data)
    if metric == "precomputed":
        if matrices is None:
            observations = observe(
                data,
                weights=weights,
                symmetrize=symmetrize,
                keep_zeros=True,
                keep_censored=True,
                dissimilarities=dissimilarities,
            )
        else:
            observations = observe_raters(matrices, weights, symmetrize, dissimilarities)
        return observations, rater_columns(observations)
    if matrices is not None:
        raise InputError(
            Term("metric"), " goes with one table of objects by columns, not with raters' matrices."
        )
    if metric == "votes":
        return _from_votes(data, weights, symmetrize)
    return _from_table(data, metric, weights, symmetrize)


def _from_votes(
    votes: object, weights: object, symmetrize: str | None
) -> tuple[Observations, Columns]:
    ballots = votes if isinstance(votes, Ballots) else as_ballots(votes)  # type: ignore[arg-type]
    divided = np.logical_and(ballots.yea.any(axis=0), ballots.nay.any(axis=0))
    sides = in_canonical_order(ballots.yea.astype(np.int8) - ballots.nay, divided)
    cast = np.abs(sides, dtype=float)
    with np.errstate(invalid="ignore"):
        rates = metrics.disagreement(sides, np.ones(len(divided)))
    rates[cast @ cast.T < ballots.min_shared] = np.nan
    observations = _observe_computed(rates, ballots.labels, ballots.notes, weights, symmetrize)
    return observations, Columns(
        "votes", int(divided.sum()), sides, metrics.disagreement, observations
    )


def _from_table(
    data: object, metric: Metric, weights: object, symmetrize: str | None
) -> tuple[Observations, Columns | None]:
    from scipy.spatial.distance import pdist

    original, labels, notes = _checked_table(data, metric)
    varies = np.fmax.reduce(original) > np.fmin.reduce(original)
    table = in_canonical_order(original, varies)
    count = int(varies.sum())
    if callable(metric):
        values = pdist(original, metric)
        if not _ignores_order(metric, original):
            notes += ("The metric depends on the columns' order, so they were not resampled.",)
            return _observe_computed(values, labels, notes, weights, symmetrize), None
    elif metric in metrics.SCALED_BY_THE_DATA:
        table = metrics.whitened(table[:, :count], metric)
        values = pdist(table)
    else:
        values = pdist(table, metric)
    observations = _observe_computed(values, labels, notes, weights, symmetrize)
    return observations, Columns("columns", count, table, metrics.measure_for(metric), observations)


def _checked_table(data: object, metric: Metric) -> tuple[np.ndarray, Labels, tuple[str, ...]]:
    """The cells as the metric reads them, the rows' labels, and notes for the report."""
    notes = notes_of(data) + note_repeats(data.index if is_data_frame(data) else ())
    if is_sparse(data):
        require_memory(8 * np.prod(data.shape, dtype=float), f"a table of shape {data.shape}")
        data = data.toarray()
    table, rows, columns = as_numeric_table(data, "data")
    require_memory(40 * (table.size + len(table) ** 2), f"comparing {len(table):,} rows")

    def refuse_cells(wrong: np.ndarray, need: str) -> None:
        if wrong.any():
            row, column = np.unravel_index(wrong.argmax(), wrong.shape)
            cell = "blank" if np.isnan(table[row, column]) else f"{table[row, column]:g}"
            where = f"row {rows[row]!r}, column {columns[column]!r} is {cell}"
            raise InputError(Term("metric", metric), f" needs {need}, but {where}.")

    def refuse_rows(wrong: np.ndarray, fault: str) -> None:
        if wrong.any():
            named = quoted([rows[at] for at in np.flatnonzero(wrong)])
            cause = f" is not defined for a row {fault}. Leave out {named}."
            raise InputError(Term("metric", metric), cause)

    if not callable(metric):
        refuse_cells(~np.isfinite(table), "a finite number in every cell")
    if metric in _OF_AMOUNTS or metric in metrics.OF_PRESENCE:
        refuse_cells(table < 0, "amounts of zero or more")
    if metric in _NEED_SOMETHING:
        refuse_rows(np.count_nonzero(table, axis=1) == 0, "of zeros")
    if metric == "correlation":
        refuse_rows(np.ptp(table, axis=1) == 0, "whose cells are all equal")
    if table.shape == table.T.shape and (table == table.T).all() and not table.diagonal().any():
        doubt = "The table looks like a matrix of dissimilarities. If it is one, leave out "
        warnings.warn(InputWarning(doubt, Term("metric"), "."), stacklevel=5)
    if metric in metrics.OF_PRESENCE and not np.isin(table, (0, 1)).all():
        table = (table > 0).astype(float)
        notes += (f"The {metric} metric reads only whether a cell is above zero.",)
    if (table == table[0]).all():
        raise InputError("No two rows of the table differ, so there is nothing to map.")
    return table, rows, notes


def _ignores_order(metric: Metric, table: np.ndarray) -> bool:
    """A function may give each column a role, as for latitude and longitude."""
    from scipy.spatial.distance import pdist

    some = table[np.linspace(0, len(table) - 1, min(len(table), 20)).astype(int)]
    # A shift and an exchange generate every order.
    shifted = np.roll(some, 1, axis=1)
    exchanged = np.hstack([some[:, 1::-1], some[:, 2:]])
    expected = pdist(some, metric)
    try:
        with np.errstate(all="ignore"):
            results = [pdist(other, metric) for other in (shifted, exchanged)]
    except ValueError, ArithmeticError:  # a column is out of range for another's role
        return False
    return np.allclose(results, expected, rtol=1e-9, atol=0, equal_nan=True)


def _observe_computed(
    values: np.ndarray,
    labels: Labels,
    notes: tuple[str, ...],
    weights: object,
    symmetrize: str | None,
) -> Observations:
    labelled = SimpleNamespace(ids=labels, data=values) if isinstance(labels, OwnLabels) else values
    observations = observe(
        labelled, weights=weights, symmetrize=symmetrize, keep_zeros=True, dissimilarities=True
    )
    return replace(observations, notes=notes)
