"""Data without some of their objects."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bmds.data.censoring import join_bounds
from bmds.data.labels import find_all, match, quoted, unique_labels
from bmds.data.matrix import is_data_frame, with_notes
from bmds.data.pairs import Pairs
from bmds.data.votes import Ballots
from bmds.errors import InputTypeError


def leave_out(data: object, objects: Iterable[object]) -> object:
    """Return ``data`` without the named objects, and with a note of that for the fit's report.

    data : a labelled matrix, a table with a row for each object, `Pairs`, what `as_ballots`
        returns, or a dict of raters' matrices.
    """
    objects = [objects] if isinstance(objects, str) else list(objects)
    if not objects:
        return data
    if isinstance(data, Mapping):
        return {rater: leave_out(matrix, objects) for rater, matrix in data.items()}
    if isinstance(data, Ballots):
        kept, labels, note = _keep(data.labels, objects)
        return Ballots(data.yea[kept], data.nay[kept], labels, data.notes + note, data.min_shared)
    if isinstance(data, Pairs) and data.labels is not None:
        kept, labels, note = _keep(data.labels, objects)
        stays, renumbered = kept[data.first] & kept[data.second], kept.cumsum() - 1
        values = data.values if data.censored is None else join_bounds(data.values, data.censored)
        weights = None if data.weights is None else data.weights[stays]
        first, second = renumbered[data.first[stays]], renumbered[data.second[stays]]
        pairs = Pairs(first, second, values[stays], weights, labels)
        pairs.notes = data.notes + note
        return pairs
    if is_data_frame(data):
        rows, columns = unique_labels(data.index), unique_labels(data.columns)
        kept, labels, note = _keep(rows, objects)
        table, order = data.iloc[kept].set_axis(list(labels)), match(rows, columns)
        if len(rows) == len(columns) and (order >= 0).all():
            table = table.iloc[:, order[kept]].set_axis(list(labels), axis=1)
        return with_notes(table, note)
    raise InputTypeError(f"Only labelled data can lose objects, not {type(data).__name__}.")


def _keep(
    labels: Sequence[str], objects: Sequence[object]
) -> tuple[np.ndarray, tuple[str, ...], tuple[str]]:
    kept = np.ones(len(labels), dtype=bool)
    kept[find_all(labels, objects)] = False
    names = np.array(labels, dtype=object)
    return (
        kept,
        unique_labels(names[kept]),
        (f"Left out as asked: {quoted(list(names[~kept]), 20)}.",),
    )
