"""Place new objects on a fitted map."""

import sys
import warnings
import zlib
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from bmds.data.censoring import split_bounds
from bmds.data.labels import Labels, are_positions, match, quoted, unmatched
from bmds.data.matrix import as_cells, as_numeric_table, is_data_frame
from bmds.data.memory import require_memory
from bmds.data.observations import Observations
from bmds.errors import InputError, Spelling, Term
from bmds.model.model import Model
from bmds.notebook import page, text
from bmds.posterior.alignment import canonical_turn
from bmds.posterior.modes import has_two_positions
from bmds.posterior.queries import position_table
from bmds.posterior.record import Posterior
from bmds.posterior.verdict import ConvergenceWarning
from bmds.posterior.widening import widen_newcomer
from bmds.sampling.draws import Draws
from bmds.sampling.newcomers import FittedMap
from bmds.sampling.runner import CarryOn, Runner
from bmds.sampling.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

ROUNDING = 1e-7  # of a typical dissimilarity; an object is often this far from itself


@dataclass(frozen=True, eq=False, repr=False)
class Placement:
    """New objects in the frame of a fit. Draw s of each belongs with `fit.draws[s]`."""

    labels: list[str]
    draws: np.ndarray  # (n_samples, new objects, n_dims)
    unsettled: list[str]  # those whose short chains did not forget where they began

    @property
    def converged(self) -> bool:
        return not self.unsettled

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

    def report(self, spell: Spelling = str) -> str:
        """The printed report. It names no option, so `spell` changes nothing."""
        return text(self._headline(), self.summary())

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        return page(self._headline(), self.summary())

    def _headline(self) -> str:
        n_samples, count, _ = self.draws.shape
        sentences = [
            f"Placement of {count:,} new object{'s' * (count != 1)}, with {n_samples:,} draws.",
            "Converged." if self.converged else _describe_unsettled(self.unsettled),
        ]
        if self.two_positions:
            sentences.append(f"These have two likely positions: {quoted(self.two_positions)}.")
        return " ".join(sentences)


def place(
    fit: Posterior,
    new_rows: object,
    *,
    weights: object = None,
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
    settings = Settings(seed=seed, threads=threads, progress=False)
    labels, rows, twins = _read_rows(fit.model, new_rows, weights)
    require_memory(8 * len(rows) * fit.n_samples * fit.model.n_dims, "the draws of the new objects")
    # The prior is centred on the map and follows its axes, unless pins fix the frame.
    centre, turn = np.zeros(fit.model.n_dims), np.eye(fit.model.n_dims)
    if not fit.model.constrained:
        centre = fit.positions.mean(axis=0)
        turn = canonical_turn(fit.positions - centre)
    known = Draws(((fit.draws - centre) @ turn).swapaxes(1, 2), fit.parameters)
    fitted = FittedMap(fit.model, known, np.unique(np.concatenate([row.first for row in rows])))

    def sample(i: int, _: CarryOn) -> tuple[np.ndarray, bool]:
        if i in twins:
            return fit.draws[:, twins[i]], True
        content = zlib.crc32(np.append(rows[i].first, rows[i].values).data)
        rng = np.random.default_rng([settings.seed or 0, content])
        new, converged = fitted.sample(rows[i], rng)
        draws = new.x[:, :, 0] @ turn.T + centre
        return widen_newcomer(fit, rows[i], draws, new.parameters, rng), converged

    with Runner(settings) as runner:
        results = runner.run("Placing", [partial(sample, i) for i in range(len(rows))])
    draws, converged = zip(*results, strict=True)
    unsettled = [label for label, settled in zip(labels, converged, strict=True) if not settled]
    if unsettled:
        warnings.warn(ConvergenceWarning(_describe_unsettled(unsettled)), stacklevel=3)
    return Placement(list(labels), np.stack(draws, axis=1), unsettled)


def _describe_unsettled(labels: list[str]) -> str:
    return (
        f"The draws of {quoted(labels)} have not converged: the shares of their likely sites may "
        "be wrong."
    )


def _read_rows(
    model: Model, new_rows: object, weights: object
) -> tuple[Labels, list[Observations], dict[int, int]]:
    """The labels, each newcomer's pairs, in which it is object n, and `_find_twins`."""
    old, table, sides = model.observations, _as_rows(new_rows, "new_rows"), None
    if model.noise.takes_bounds:
        table, sides = split_bounds(table, "new_rows")
    values, labels = _match_columns(table, old.labels, "new_rows")
    if not labels:
        raise InputError(Term("new_rows"), " has no rows.")
    if sides is not None:
        sides = _match_columns(sides, old.labels, "new_rows")[0]
    rounding = ROUNDING * model.noise.unit
    values[np.abs(values) <= rounding] = 0.0
    usable = np.isfinite(values) & ((values >= 0) if model.noise.takes_zeros else (values > 0))
    precisions = None
    if weights is not None:
        precisions = _read_weights(weights, table, old.labels, labels, usable)
        usable &= precisions > 0
    if hopeless := [labels[i] for i in np.flatnonzero(~(usable & (values > 0)).any(axis=1))]:
        raise InputError(
            Term("new_rows"),
            f" has no usable dissimilarity above zero for {quoted(hopeless)}, and an object "
            "without one cannot be placed.",
        )
    rows = []
    for i, partners in enumerate(map(np.flatnonzero, usable)):
        own, censored = (None if t is None else t[i, partners] for t in (precisions, sides))
        ends = partners, np.full(len(partners), old.n_objects)
        rows.append(Observations(old.labels, *ends, values[i, partners], own, censored=censored))
    return labels, rows, _find_twins(values, old, rounding)


def _as_rows(table: object, name: str) -> Any:
    """A DataFrame or an array, also from a single row."""
    if isinstance(table, getattr(sys.modules.get("pandas"), "Series", ())):
        series: Any = table
        return series.to_frame("1" if series.name is None else series.name).T
    return table if is_data_frame(table) else np.atleast_2d(as_cells(table, name))


def _match_columns(table: object, fitted: Labels, name: str) -> tuple[np.ndarray, Labels]:
    """A fresh array with a column for each fitted object, and the labels of its rows."""
    cells, labels, columns = as_numeric_table(table, name)
    positions = match(columns, fitted)
    unknown = unmatched(columns, positions)
    if is_data_frame(table) and not unknown:
        rows = np.full((len(cells), len(fitted)), np.nan)
        rows[:, positions] = cells
        return rows, labels
    if is_data_frame(table) and not are_positions(columns):
        raise InputError(
            *("The columns of ", Term(name), f" must be objects of the fit ({quoted(fitted)}), "),
            f"but include {quoted(unknown)}. To match columns by position, give them no names.",
        )
    if cells.shape[1] != len(fitted):
        raise InputError(
            *(Term(name), f" must have a column for each of the {len(fitted):,} fitted objects, "),
            *(f"but has {cells.shape[1]:,}. Put ", Term("NaN"), " where one is missing."),
        )
    return cells.copy(), labels


def _read_weights(
    weights: object, new_rows: Any, fitted: Labels, labels: Labels, usable: np.ndarray
) -> np.ndarray:
    table = _as_rows(weights, "weights")
    if table.shape != new_rows.shape:
        raise InputError(
            Term("weights"),
            f" has shape {table.shape} and ",
            Term("new_rows"),
            f" {new_rows.shape}.",
        )
    if is_data_frame(new_rows) and not is_data_frame(table):
        table = type(new_rows)(table, new_rows.index, new_rows.columns)
    cells, own_labels = _match_columns(table, fitted, "weights")
    positions = match(labels, own_labels)
    if is_data_frame(table) and positions.min() >= 0:
        cells = cells[positions]
    for i, j in np.argwhere(usable & ~(np.isfinite(cells) & (cells >= 0)))[:1]:
        raise InputError(
            Term("weights"),
            f" must be finite and not negative, but the pair {labels[i]!r}, "
            f"{fitted[j]!r} has {cells[i, j]:g}. A weight of 0 leaves a pair out.",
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
