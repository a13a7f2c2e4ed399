"""Place new objects on a fitted map."""

import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bmds.data.labels import quoted
from bmds.data.matrix import Labels, are_positions, as_numbers, as_numeric_table, is_data_frame
from bmds.data.memory import require_memory
from bmds.data.observations import Observations
from bmds.posterior.modes import has_two_positions
from bmds.posterior.queries import position_table
from bmds.posterior.record import Posterior
from bmds.sampling.crew import usable_cores
from bmds.sampling.model import root_mean_square
from bmds.sampling.newcomers import sample_newcomer
from bmds.sampling.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

ROUNDING = 1e-7  # of a typical dissimilarity; an object is often this far from itself


@dataclass(frozen=True, eq=False, repr=False)
class Placement:
    """New objects in the frame of a fit. Draw s of each belongs with `fit.draws[s]`."""

    labels: list[str]
    draws: np.ndarray  # (n_samples, new objects, n_dims)

    @cached_property
    def positions(self) -> np.ndarray:
        return self.draws.mean(axis=0)

    @cached_property
    def positions_sd(self) -> np.ndarray:
        if len(self.draws) == 1:
            return np.full_like(self.positions, np.nan)
        return self.draws.std(axis=0, ddof=1)

    @cached_property
    def two_positions(self) -> list[str]:
        """The objects with two separate likely positions, whose mean lies between them."""
        return [self.labels[i] for i in np.flatnonzero(has_two_positions(self.draws))]

    def summary(self, level: float = 0.95) -> "pd.DataFrame":
        """A row for each object, as in `Fit.summary`."""
        return position_table(self.draws, self.labels, level)

    def __repr__(self) -> str:
        n_samples, count, n_dims = self.draws.shape
        return f"<Placement of {quoted(self.labels)}: {n_samples:,} draws, {count:,} by {n_dims}>"


def place(
    fit: Posterior,
    new_rows: Any,
    *,
    weights: Any = None,
    seed: int | None = 42,
    threads: int | None = None,
) -> Placement:
    """Positions with uncertainty for new objects. The fitted map stays as it is.

    Parameters
    ----------
    fit : Fit
    new_rows : (new objects, n) matrix or DataFrame, or one row
        Dissimilarities to the fitted objects, left out as in the fit. Named columns are matched
        to `fit.labels`, and may be only some of them. A row that repeats a fitted object's own,
        with a zero for itself, gets that object's draws.
    weights : shaped like `new_rows`, optional
        The precision of each pair, where 1 is that of an average pair of the fit.
    seed : int or None
        With a row, it fixes that row's draws, whatever other rows come with it.
    threads : int, optional
        By default, all usable cores.
    """
    settings = Settings(seed=seed, threads=threads)
    model, old = fit.model, fit.model.observations
    new_rows = _as_rows(new_rows, "new_rows")
    rows, labels = _match_columns(new_rows, old.labels, "new_rows")
    require_memory(8 * len(rows) * fit.n_samples * model.n_dims, "the draws of the new objects")
    rounding = ROUNDING * root_mean_square(old)
    rows[np.abs(rows) <= rounding] = 0.0
    usable = np.isfinite(rows) & ((rows >= 0) if model.noise == "normal" else (rows > 0))
    precisions = None
    if weights is not None:
        precisions = _read_weights(weights, new_rows, old.labels, labels, usable)
        usable &= precisions > 0
    if hopeless := [labels[i] for i in np.flatnonzero(~(usable & (rows > 0)).any(axis=1))]:
        raise ValueError(
            f"new_rows has no usable dissimilarity above zero for {quoted(hopeless)}, and an "
            "object without one cannot be placed."
        )
    twins = _find_twins(rows, old, rounding)
    draws = np.empty((fit.n_samples, len(rows), model.n_dims))

    def fill(i: int) -> None:
        if i in twins:
            draws[:, i] = fit.draws[:, twins[i]]
            return
        partners = np.flatnonzero(usable[i])
        values = rows[i, partners]
        own_weights = None if precisions is None else precisions[i, partners]
        assert settings.seed is not None
        rng = np.random.default_rng([settings.seed, zlib.crc32(np.append(partners, values).data)])
        draws[:, i] = sample_newcomer(
            model, fit.draws, fit.tau_draws, partners, values, own_weights, rng
        )

    with ThreadPoolExecutor(settings.threads or usable_cores()) as pool:
        list(pool.map(fill, range(len(rows))))
    return Placement(list(labels), draws)


def _as_rows(table: Any, name: str) -> Any:
    """A DataFrame or an array, also from a single row."""
    if isinstance(table, getattr(sys.modules.get("pandas"), "Series", ())):
        series: pd.Series = table
        return series.to_frame("1" if series.name is None else series.name).T
    return table if is_data_frame(table) else np.atleast_2d(as_numbers(table, name))


def _match_columns(table: Any, fitted: Labels, name: str) -> tuple[np.ndarray, Labels]:
    """A fresh array with a column for each fitted object, and the labels of its rows."""
    cells, labels, columns = as_numeric_table(table, name)
    position = {label: index for index, label in enumerate(fitted)}
    unknown = [label for label in columns if label not in position]
    if is_data_frame(table) and not unknown:
        rows = np.full((len(cells), len(fitted)), np.nan)
        rows[:, [position[label] for label in columns]] = cells
        return rows, labels
    if is_data_frame(table) and not are_positions(columns):
        raise ValueError(
            f"The columns of {name} must be objects of the fit ({quoted(fitted)}), but include "
            f"{quoted(unknown)}. To match columns by position, pass an array."
        )
    if cells.shape[1] != len(fitted):
        raise ValueError(
            f"{name} must have a column for each of the {len(fitted):,} fitted objects, "
            f"but has {cells.shape[1]:,}. Put NaN where a dissimilarity is missing."
        )
    return cells.copy(), labels


def _read_weights(
    weights: Any, new_rows: Any, fitted: Labels, labels: Labels, usable: np.ndarray
) -> np.ndarray:
    weights = _as_rows(weights, "weights")
    if weights.shape != new_rows.shape:
        raise ValueError(f"weights has shape {weights.shape} and new_rows {new_rows.shape}.")
    if is_data_frame(new_rows) and not is_data_frame(weights):
        weights = type(new_rows)(weights, new_rows.index, new_rows.columns)
    cells, own_labels = _match_columns(weights, fitted, "weights")
    if is_data_frame(weights) and set(own_labels) == set(labels):
        position = {label: index for index, label in enumerate(own_labels)}
        cells = cells[[position[label] for label in labels]]
    for i, j in np.argwhere(usable & ~(np.isfinite(cells) & (cells >= 0)))[:1]:
        raise ValueError(
            f"weights must be finite and not negative, but the pair {labels[i]!r}, "
            f"{fitted[j]!r} has {cells[i, j]:g}. A weight of 0 leaves a pair out."
        )
    return cells


def _find_twins(rows: np.ndarray, old: Observations, rounding: float) -> dict[int, int]:
    """The rows that repeat a fitted object's own. Sampling them would count its data twice."""
    twins: dict[int, int] = {}
    zeros = np.argwhere(rows == 0)
    if not len(zeros):
        return twins
    from scipy.sparse import csr_array

    upper = csr_array((old.values, (old.first, old.second)), shape=(old.n_objects,) * 2)
    fitted = upper + upper.T
    for i, j in zeros.tolist():
        own = slice(*fitted.indptr[j : j + 2])
        if i not in twins and np.allclose(
            rows[i, fitted.indices[own]], fitted.data[own], rtol=1e-5, atol=rounding
        ):
            twins[i] = j
    return twins
