"""From a file and the flags that describe it to observations."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import bmds
from bmds.cli.options import READER, given
from bmds.data.labels import default_labels, find
from bmds.data.matrix import as_labelled_matrix
from bmds.data.observations import Observations
from bmds.data.prepare import observe

if TYPE_CHECKING:
    from bmds.results import Fit


def read_observations(file: Path, options: dict[str, Any]) -> Observations:
    _refuse_idle_flags(options)
    weights = options["weights"]
    if options["votes"]:
        votes, sides = (
            bmds.read_votes(file, **given(options, READER)),
            given(options, ["yea", "nay"]),
        )
        D = bmds.from_votes(votes, **sides, **given(options, ["min_shared"]))
    else:
        D = bmds.read_dissimilarities(file, **given(options, [*READER, "layout", "columns"]))
    if weights == "shared":
        weights = bmds.shared_votes(votes, **sides)
    elif weights is not None:
        weights = bmds.read_dissimilarities(weights, **given(options, ["decimal", "encoding"]))
    D = _named(D, [0, 1])
    weights = _named(weights, [0, 1], getattr(D, "index", ()))
    if options["similarities"]:
        D = _convert(_square(D, "--similarities"), options["conversion"], options["maximum"])
    if options["exclude"]:
        D = _without(D, options["exclude"])
        weights = None if weights is None else _without(weights, options["exclude"])
    keep_zeros = options["noise"] == "normal"
    return observe(D, weights=weights, symmetrize=options["symmetrize"], keep_zeros=keep_zeros)


def _refuse_idle_flags(options: dict[str, Any]) -> None:
    """A flag that would be ignored shows that the file is not being read as its owner thinks."""
    votes, similarities = options["votes"], options["similarities"]
    if votes and similarities:
        raise ValueError("Give --votes or --similarities, not both.")
    if options["weights"] == "shared" and not votes:
        raise ValueError("--weights shared needs --votes.")
    for idle, names, reason in [
        (not votes, ["yea", "nay", "min_shared", "label_column"], "needs --votes"),
        (not similarities, ["conversion", "maximum"], "needs --similarities"),
        (votes, ["layout", "columns", "decimal"], "does not go with --votes"),
    ]:
        for name in given(options, names if idle else []):
            raise ValueError(f"{name}= {reason}.")


def _convert(S: pd.DataFrame, conversion: str | None, maximum: float | None) -> pd.DataFrame:
    try:
        return bmds.from_similarities(S, conversion or "subtract", maximum=maximum)
    except ValueError as error:  # --method belongs to the sampler
        raise ValueError(str(error).replace("method=", "conversion=")) from None


def _square(table: Any, flag: str) -> pd.DataFrame:
    if isinstance(table, bmds.Pairs):
        raise ValueError(f"{flag} cannot be applied to a list of {table.n_objects:,} objects.")
    return table


def _without(table: Any, excluded: Sequence[str]) -> pd.DataFrame:
    matrix, labels = as_labelled_matrix(_square(table, "--exclude"), "D")
    kept = np.delete(np.arange(len(labels)), [find(labels, label) for label in excluded])
    names = [labels[i] for i in kept]
    return pd.DataFrame(matrix[np.ix_(kept, kept)], names, names)


def _named(table: Any, axes: Sequence[int], labels: Sequence[str] = ()) -> Any:
    """Name what the file leaves unnamed: by `labels`, or from 1 as a spreadsheet would."""
    for axis in axes if isinstance(table, pd.DataFrame) else ():
        if isinstance(table.axes[axis], pd.RangeIndex):
            count = table.shape[axis]
            names = labels if len(labels) == count else default_labels(count)
            table = table.set_axis(list(names), axis=axis)
    return table


def read_rows(file: Path, options: dict[str, Any]) -> pd.DataFrame:
    return _named(bmds.read_table(file, **given(options, READER)), [0])


def read_ratings(file: Path, excluded: Sequence[str], options: dict[str, Any]) -> pd.DataFrame:
    table = _named(read_rows(file, options), [1])
    names = list(table.columns)
    return table.drop(columns=table.columns[[find(names, name) for name in excluded]])


def fit_pinned(
    observations: Observations,
    pins: Sequence[tuple[str, str]],
    positive: Sequence[str],
    negative: Sequence[str],
    sampler: dict[str, Any],
) -> Fit:
    """Fit through `BMDS`, which takes similarities and subtracts them from their maximum."""
    usual = sampler["noise"] == "lognormal" and sampler["method"] == "auto"
    if observations.weights is not None or not usual:
        raise ValueError("asmcjr's pinned model takes no --weights, --noise or --method.")
    labels, n_dims = list(observations.labels), sampler["n_dims"]
    z = np.full((len(labels), n_dims), np.nan)
    for label, point in pins:
        row, cells = find(labels, label), point.upper().replace("NA", "nan").split(",")
        try:
            z[row] = np.array(cells, float).reshape(n_dims)
        except ValueError:
            raise ValueError(
                f"--pin takes {n_dims} numbers or NA with commas between them, not {point!r}."
            ) from None
    similar = np.where(np.eye(len(labels)), 0, np.nan)
    similar[observations.first, observations.second] = -observations.values
    return bmds.BMDS(
        pd.DataFrame(similar, labels, labels),
        [label or None for label in positive],
        [label or None for label in negative],
        z,
        n_sample=-(-sampler["n_samples"] // max(sampler["chains"], 1)),
        n_chains=sampler["chains"],
        **given(sampler, ["seed", "prior_sd", "tau_max", "effort", "threads", "progress"]),
    ).fit
