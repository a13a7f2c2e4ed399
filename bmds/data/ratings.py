"""One matrix for each rater: their mean, and each rater's own values for the same pairs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bmds.data.censoring import join_bounds
from bmds.data.columns import Columns, in_canonical_order
from bmds.data.labels import Labels, OwnLabels, default_labels, match, quoted, unique_labels
from bmds.data.matrix import is_data_frame
from bmds.data.memory import require_memory
from bmds.data.observations import Observations
from bmds.data.pairs import Pairs
from bmds.data.prepare import collect, observe
from bmds.data.votes import Ballots
from bmds.errors import InputError, Message


def matrices_by_rater(data: object) -> dict[str, object] | None:
    """Each rater's matrix, by the rater's name or number, or None if `data` is one table."""
    if isinstance(data, Mapping):
        if not data or _is_one_matrix(list(data.values())):
            raise InputError("Give one matrix for each rater, not the columns of a single matrix.")
        return dict(zip(unique_labels(data), data.values(), strict=True))
    if isinstance(data, np.ndarray) and data.ndim == 3:
        if data.shape[1] != data.shape[2] or not data.size:
            raise InputError(
                f"Raters' matrices must have the shape (raters, n, n), not {data.shape}."
            )
    elif isinstance(data, Ballots) or not (
        isinstance(data, list | tuple) and data and _is_table(data[0])
    ):
        return None
    return dict(zip(default_labels(len(data)), data, strict=True))


def observe_raters(
    matrices: dict[str, object], weights: object, symmetrize: str | None, dissimilarities: bool
) -> Observations:
    """A pair's value is the mean over those who rated it. It is censored if all their cells are."""
    each = {
        rater: _collect(rater, matrix, symmetrize, dissimilarities)
        for rater, matrix in matrices.items()
    }
    labels = _all_labels(each)
    n = len(labels)

    def keys(one: Observations, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        position = match(one.labels, labels)
        first, second = position[first], position[second]
        return np.minimum(first, second) * n + np.maximum(first, second)

    rated = [keys(one, one.first, one.second) for one in each.values()]
    unusable = [keys(one, *pairs.T) for one in each.values() for pairs in one.dropped.values()]
    listed = np.unique(np.concatenate(rated + unusable))
    require_memory(48 * len(each) * len(listed), f"the pairs of {len(each):,} raters")
    ratings, sides = np.full((len(each), len(listed)), np.nan), np.zeros(len(listed), int)
    for row, own, one in zip(ratings, rated, each.values(), strict=True):
        at = np.searchsorted(listed, own)
        row[at] = one.values
        sides[at] += 0 if one.censored is None else one.censored
    counts = np.isfinite(ratings).sum(axis=0)
    with np.errstate(invalid="ignore"):  # sorted, so that rounding ignores the raters' order
        means = np.nansum(np.sort(ratings, axis=0), axis=0) / counts
    cells = join_bounds(means, np.sign(sides) * (np.abs(sides) == counts))

    mean = observe(
        Pairs(listed // n, listed % n, cells, labels=labels if _named(labels) else None),
        weights=weights,
        symmetrize=symmetrize,
        keep_zeros=True,
        keep_censored=True,
        dissimilarities=dissimilarities,
    )
    kept = np.searchsorted(listed, mean.first.astype(np.int64) * n + mean.second)
    return replace(mean, raters=tuple(each), ratings=ratings[:, kept], notes=_notes(each))


def rater_columns(observations: Observations) -> Columns | None:
    if observations.ratings is None:
        return None
    table = observations.ratings.T
    active = np.isfinite(table).any(axis=0)
    table = in_canonical_order(table, active)
    return Columns("raters", int(active.sum()), table, _weighted_mean, observations)


def _weighted_mean(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    rated = np.isfinite(table)
    return np.where(rated, table, 0) @ weights / (rated @ weights)


def _is_table(item: object) -> bool:
    """As opposed to a row of one."""
    if isinstance(item, list | tuple):
        return bool(item) and np.ndim(item[0]) > 0
    return isinstance(item, Pairs) or len(getattr(item, "shape", ())) == 2


def _is_one_matrix(items: list) -> bool:
    """The columns of a matrix of 6, 10 or 15 objects could pass for condensed vectors."""
    if any(_is_table(item) or np.shape(item) != (len(items),) for item in items):
        return False
    return not np.array(items).diagonal().any()


def _collect(
    rater: str, matrix: object, symmetrize: str | None, dissimilarities: bool
) -> Observations:
    try:
        one = collect(
            matrix,
            symmetrize=symmetrize,
            keep_zeros=True,
            keep_censored=True,
            dissimilarities=dissimilarities,
        )
    except Message as error:
        raise type(error)(f"Rater {rater!r}: ", *error.args) from None
    if is_data_frame(matrix) and all(type(axis).__name__ == "RangeIndex" for axis in matrix.axes):
        return replace(one, labels=default_labels(one.n_objects))  # its rows have no names
    return one


def _named(labels: Labels) -> bool:
    return isinstance(labels, OwnLabels)


def _all_labels(each: dict[str, Observations]) -> Labels:
    """The objects in the order of the fullest matrix, wherever that comes among the raters."""
    lists = sorted((one.labels for one in each.values()), key=lambda own: (-len(own), own))
    unnamed = [rater for rater, one in each.items() if not _named(one.labels)]
    if unnamed and (len(unnamed) < len(each) or len(lists[0]) != len(lists[-1])):
        raise InputError(
            f"The raters' matrices cannot be matched: those of {quoted(unnamed)} have no labels. "
            "Label them all, or give all the same objects in the same order."
        )
    if unnamed:
        return lists[0]
    labels = list(lists[0])
    for own in lists[1:]:
        labels += [label for label, at in zip(own, match(own, labels), strict=True) if at < 0]
    return OwnLabels(labels)


def _notes(each: dict[str, Observations]) -> tuple[str, ...]:
    notes = dict.fromkeys(note for one in each.values() for note in one.notes)
    odd = [rater for rater, one in each.items() if {"negative", "infinite"} & set(one.dropped)]
    if odd:
        notes[f"Negative or infinite ratings were left out, for the raters {quoted(odd)}."] = None
    return tuple(notes)
