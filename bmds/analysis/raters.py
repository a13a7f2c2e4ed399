"""How each rater stretches the group's map, as in INDSCAL (Carroll and Chang 1970).

    delta_ijr^2 = c_r + sum_k w_rk (y_ik - y_jk)^2 + error

y is the group's map, turned to the axes on which the raters differ most, and c_r allows for a
floor in the ratings. The intervals repeat the regression on draws of the map, with Dirichlet
weights on the pairs (Rubin 1981).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bmds.analysis.finding import Finding
from bmds.data.labels import OwnLabels, default_labels, match, quoted, unique_labels, unmatched
from bmds.data.prepare import collect
from bmds.errors import InputError, InputTypeError, Term
from bmds.posterior.configuration import configuration
from bmds.posterior.queries import dimension_names, tails
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REPLICATES = 400
Ratings = tuple[tuple[str, ...], np.ndarray, np.ndarray, np.ndarray]  # raters, pairs, values


@dataclass(frozen=True, eq=False, repr=False)
class Raters(Finding):
    """The result of `Fit.raters`.

    `table`, by rater: the stretch `D1`, `D2`, ... of each axis, where 1 is the average rater's,
    each with `_lower` and `_upper`; `size`, the rater's use of the scale, which the stretches
    leave out; and `r2`, the share of variance in the rater's squared ratings that is explained.
    """

    table: pd.DataFrame
    axes: np.ndarray  # the turn from the fit's axes to those of the table
    configuration: pd.DataFrame  # the objects' markers on those axes
    level: float

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"raters": self.table, "rater_axes": self.configuration}

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw each rater's stretches. The options are those of `bmds.plot.raters`."""
        from bmds.plot import raters

        return raters(self, ax, **options)

    def _brief(self) -> tuple[str, list[pd.DataFrame]]:
        summary = (
            f"How {len(self.table):,} raters stretch the map's axes, where 1 is the average "
            f"rater. Intervals are {100 * self.level:g}%."
        )
        return summary, [self.table]


def describe_raters(fit: Posterior, ratings: object, level: float) -> Raters:
    quantiles, n_dims = tails(level), fit.model.n_dims
    if n_dims == 1:
        raise InputError("Raters differ in how they weigh dimensions, and this fit has only one.")
    names, first, second, values = _own(fit) if ratings is None else _given(fit, ratings)
    if len(names) < 2:
        raise InputError(Term("ratings"), f" must hold at least 2 raters, not {len(names)}.")
    rated = np.isfinite(values).astype(float)
    squares = np.where(rated, values, 0) ** 2
    upper = np.triu_indices(n_dims)
    spreads = np.nanmax(values, axis=1, initial=-np.inf) - np.nanmin(values, axis=1, initial=np.inf)
    if (few := (rated.sum(axis=1) <= len(upper[0]) + 1) | (spreads <= 0)).any():
        raise InputError(
            f"Each rater needs more than {len(upper[0]) + 1} ratings, not all the same. Leave out "
            f"{quoted([names[at] for at in np.flatnonzero(few)])}."
        )

    markers = configuration(fit)
    unit = markers.std()
    gaps = (markers[first] - markers[second]) / unit
    slopes = _regress(gaps[:, upper[0]] * gaps[:, upper[1]], squares, rated)[0]
    forms = np.zeros((len(names), n_dims, n_dims))
    forms[:, upper[0], upper[1]] = slopes * (rated.sum(axis=1) / squares.sum(axis=1))[:, None]
    forms = (forms + forms.swapaxes(1, 2)) / 2
    axes = _common_axes(forms - forms.mean(axis=0))

    def stretches(x: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        terms = ((x[first] - x[second]) @ axes / unit) ** 2
        slopes, r2 = _regress(terms, squares, rated * weights)
        slopes = slopes.clip(0)
        slopes /= (slopes @ terms.mean(axis=0)).clip(1e-300)[:, None]
        return np.sqrt(slopes / slopes.mean(axis=0).clip(1e-300)), r2

    rng = np.random.default_rng(0)
    estimate, r2 = stretches(markers, np.ones(len(first)))
    draws = [
        stretches(fit.draws[at], rng.exponential(size=len(first)))[0]
        for at in np.arange(REPLICATES) * fit.n_samples // REPLICATES
    ]
    low, high = np.quantile(draws, quantiles, axis=0)
    dimensions = dimension_names(n_dims)
    columns: dict[str, np.ndarray] = {}
    for k, name in enumerate(dimensions):
        columns |= {name: estimate[:, k], f"{name}_lower": low[:, k], f"{name}_upper": high[:, k]}
    sizes = np.sqrt(squares.sum(axis=1) / (rated @ np.sum(gaps**2, axis=1)))
    columns |= {"size": sizes / sizes.mean(), "r2": r2}
    turned = pd.DataFrame(markers @ axes, pd.Index(fit.labels, name="object"), dimensions)
    table = pd.DataFrame(columns, pd.Index(list(names), name="rater"))
    return Raters(table, axes, turned, float(level))


def _regress(
    terms: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and r2 of each rater's row of y on the terms (pairs, count), with an intercept."""
    x = np.column_stack([np.ones(len(terms)), terms])
    size = x.shape[1]
    grams = (weights @ (x[:, :, None] * x[:, None]).reshape(len(x), -1)).reshape(-1, size, size)
    products = (weights * y) @ x
    coefficients = (np.linalg.pinv(grams, hermitian=True) @ products[:, :, None])[:, :, 0]
    of_the_mean = products[:, 0] ** 2 / grams[:, 0, 0]
    explained = np.sum(coefficients * products, axis=1) - of_the_mean
    return coefficients[:, 1:], explained / (np.sum(weights * y**2, axis=1) - of_the_mean)


def _common_axes(forms: np.ndarray) -> np.ndarray:
    """The rotation that makes symmetric matrices most nearly diagonal together.

    By Jacobi's method (Cardoso and Souloumiac 1996). No step exceeds 45 degrees, so each axis
    keeps the name of the map's nearest one.
    """
    n_dims = forms.shape[1]
    axes = np.eye(n_dims)
    for _ in range(20):
        for p, q in combinations(range(n_dims), 2):
            now = axes.T @ forms @ axes
            on, off = now[:, p, p] - now[:, q, q], 2 * now[:, p, q]
            angle = np.arctan2(2 * on @ off, on @ on - off @ off) / 4
            cos, sin = np.cos(angle), np.sin(angle)
            axes[:, [p, q]] = axes[:, [p, q]] @ [[cos, -sin], [sin, cos]]
    return axes


def _own(fit: Posterior) -> Ratings:
    data = fit.model.observations
    if data.ratings is None:
        raise InputError(
            "This fit was not made from several raters. Give their matrices as ",
            Term("ratings"),
            ".",
        )
    return data.raters, data.first, data.second, data.ratings


def _given(fit: Posterior, ratings: object) -> Ratings:
    """Each rater's matrix is matched to the fit by label, or by order if it has none."""
    if isinstance(ratings, Mapping):
        names, matrices = tuple(unique_labels(ratings)), list(ratings.values())
    elif isinstance(ratings, list | tuple | np.ndarray):
        names, matrices = default_labels(len(ratings)), list(ratings)
    else:
        raise InputTypeError(Term("ratings"), " must be a list with one matrix for each rater.")
    labels, keys, values = fit.labels, [], []
    n = len(labels)
    for name, matrix in zip(names, matrices, strict=True):
        data = collect(matrix, keep_zeros=True, keep_censored=True, name="ratings")
        rows = match(data.labels, labels)
        if data.labels == default_labels(n) and not isinstance(data.labels, OwnLabels):
            rows = np.arange(n)
        if np.any(rows < 0):
            raise InputError(
                f"Rater {name!r} has objects that the fit lacks: "
                f"{quoted(unmatched(data.labels, rows))}. The fit's {n:,} are {quoted(labels)}."
            )
        ends = np.sort([rows[data.first], rows[data.second]], axis=0)
        keys.append(ends[0] * n + ends[1])
        values.append(data.values)
    pairs = np.unique(np.concatenate([np.empty(0, int), *keys]))
    table = np.full((len(names), len(pairs)), np.nan)
    for row, own, rated in zip(table, keys, values, strict=True):
        row[np.searchsorted(pairs, own)] = rated
    return names, pairs // n, pairs % n, table
