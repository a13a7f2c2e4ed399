"""Who moved between two fits, how far and how surely.

Two maps share no frame, so one is matched to the other on their common objects. Least squares
would let the movers drag the match and spread their change over everyone. The loss is Cauchy's,

    sum_i log(1 + |a_i - match(b_i)|^2 / v_i),

with v_i the variance that chance alone gives object i, and an object far beyond it has almost no
weight. Every draw of both fits is then matched with those weights, and the draws are differenced.

Most objects are taken to have stayed, so the median one shows how large chance is (an empirical
null, Efron 2004). Where that is more than the fits' own intervals allow, they are widened to match.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bmds.analysis.finding import Finding
from bmds.data.checks import one_of
from bmds.data.labels import match, quoted
from bmds.errors import InputError, InputTypeError, Term
from bmds.posterior.alignment import best_turns
from bmds.posterior.configuration import configuration
from bmds.posterior.queries import describe, dimension_names, object_table, tails, thinned
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DRAWS = 2000
FEWEST_DRAWS = 20
STARTS = 30  # of the match, each from a few objects that may all have stayed
ROUNDS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Finding):
    """The result of `bmds.compare`, in the frame and units of the first fit.

    `table`, by shared object: its shift `D1`, `D2`, ...; the shift's length `distance`, with
    `distance_lower` and `distance_upper`; `certainty`, the level of the largest credible ellipse
    of the shift that leaves out zero; and `moved`, whether that exceeds `level`.
    """

    table: pd.DataFrame
    before: pd.DataFrame  # the first fit's markers
    scale: float  # the second map's size over the first's, which the match removed
    widening: float  # of the intervals, for the median object to have stayed; at least 1
    level: float
    only_in_a: list[str]
    only_in_b: list[str]

    @property
    def after(self) -> pd.DataFrame:
        return self.before + self.table[self.before.columns]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"change": self.table, "before": self.before, "after": self.after}

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw an arrow for each mover. The options are those of `bmds.plot.changes`."""
        from bmds.plot import changes

        return changes(self, ax, **options)

    def _brief(self) -> tuple[str, list[pd.DataFrame]]:
        moved = self.table[self.table["moved"]].sort_values("distance", ascending=False)
        summary = (
            f"{len(moved):,} of {len(self.table):,} shared objects moved, at the "
            f"{100 * self.level:g}% level; chance alone would give about "
            f"{(1 - self.level) * len(self.table):.1f}."
        )
        if self.scale != 1:
            summary += f"\nThe second map was {self.scale:.3g} times the size of the first."
        if self.widening >= 1.05:
            summary += (
                f"\nThe typical object shifted {self.widening:.2f} times as far as the fits' own "
                "intervals allow, so they were widened by that much."
            )
        for name, own in (("first", self.only_in_a), ("second", self.only_in_b)):
            summary += f"\nOnly in the {name}: {quoted(own)}." if own else ""
        return summary, [moved.drop(columns="moved")] if len(moved) else []


def compare(a: Posterior, b: Posterior, level: float = 0.95, *, rescale: bool = True) -> Comparison:
    """Match fit `b` to fit `a` on the objects that they share by label, and say who moved.

    Parameters
    ----------
    a, b : Fit
        Fits of separate data, with the same number of dimensions. Most objects must have stayed.
    level : float
        Of the intervals, and the certainty beyond which an object is said to have moved.
    rescale : bool
        Whether to remove a difference in overall size, and report it as `scale`.

    Returns
    -------
    Comparison
    """
    tails(level)
    one_of("rescale", rescale, (True, False))
    in_a, in_b = _shared(a, b)
    rng, count = np.random.default_rng(0), min(a.n_samples, b.n_samples, MOST_DRAWS)
    first = thinned(a.draws, count)[:, in_a]
    second = thinned(b.draws, count)[rng.permutation(count)[:, None], in_b]  # seeds may be equal
    weights = _robust_weights(first, second, rescale, rng)
    goal = first.mean(axis=0)
    (before, own_sizes), (after, sizes) = (
        _matched(x, goal, weights, rescale) for x in (first, second)
    )
    mean = np.mean(after - before, axis=0)
    scatter = after - before - mean
    certainty, widening = _certainty(mean, scatter)
    shifts = mean + widening * scatter

    distance = np.linalg.norm(mean, axis=1)
    # The lengths of the draws are all above zero, whatever happened; these need not be.
    along = describe(np.einsum("snk,nk->sn", shifts, mean / distance.clip(1e-300)[:, None]), level)
    names, labels = dimension_names(a.model.n_dims), np.array(a.labels, object)
    columns = dict(zip(names, mean.T, strict=True)) | {
        "distance": distance,
        "distance_lower": along["lower"].clip(0),
        "distance_upper": along["upper"],
        "certainty": certainty,
        "moved": certainty > level,
    }
    table = object_table(columns, list(labels[in_a]))
    return Comparison(
        table=table,
        before=pd.DataFrame(configuration(a)[in_a], table.index, names),
        scale=float(sizes.mean() / own_sizes.mean()),
        widening=widening,
        level=float(level),
        only_in_a=list(np.delete(labels, in_a)),
        only_in_b=list(np.delete(np.array(b.labels, object), in_b)),
    )


def _shared(a: Posterior, b: Posterior) -> tuple[np.ndarray, np.ndarray]:
    for name, fit in (("a", a), ("b", b)):
        if not isinstance(fit, Posterior):
            raise InputTypeError(Term(name), f" must be a fit, not {type(fit).__name__}.")
        if fit.n_samples < FEWEST_DRAWS:
            raise InputError(Term(name), f" needs at least {FEWEST_DRAWS} draws to be compared.")
    n_dims = a.model.n_dims
    if b.model.n_dims != n_dims:
        raise InputError(
            f"The fits must have the same dimensions, but have {n_dims} and {b.model.n_dims}."
        )
    rows = match(a.labels, b.labels)
    in_a = np.flatnonzero(rows >= 0)
    if len(in_a) < n_dims + 2:
        raise InputError(
            f"The fits share {len(in_a)} labels, and a match needs {n_dims + 2}. The first has "
            f"{quoted(a.labels)}, and the second {quoted(b.labels)}."
        )
    return in_a, rows[in_a]


def _matched(
    maps: np.ndarray, goal: np.ndarray, weights: np.ndarray, rescale: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted Procrustes of each map onto `goal`, and each one's size over the goal's.

    Either `maps` (count, n, n_dims) or `weights` (count, n) may have one row for all.
    """
    shares = (weights / weights.sum(axis=-1, keepdims=True))[..., None]
    centre = np.sum(shares * goal, axis=-2, keepdims=True)
    x, y = maps - np.sum(shares * maps, axis=-2, keepdims=True), goal - centre
    inertias = [np.sum(shares * z**2, axis=(-2, -1)) for z in (x, y)]
    sizes = np.sqrt(inertias[0] / inertias[1]) if rescale else np.ones(len(x))
    turns = best_turns(x.swapaxes(1, 2) @ (shares * y))
    return x @ (turns / sizes[:, None, None]) + centre, sizes


def _robust_weights(
    first: np.ndarray, second: np.ndarray, rescale: bool, rng: np.random.Generator
) -> np.ndarray:
    """Each object's weight at the best match of the mean maps, by reweighted least squares."""
    goal, source = first.mean(axis=0), second.mean(axis=0)[None]
    n, n_dims = goal.shape
    weights = np.ones((STARTS, n))
    for start in weights[1:]:
        start[rng.choice(n, n_dims + 1, replace=False)] = 1e3 * n
    size = np.median(_matched(source, goal, weights, rescale)[1])
    variances = first.var(axis=0).sum(axis=1) + second.var(axis=0).sum(axis=1) / size**2
    variances += np.median(variances) + 1e-18 * goal.var()  # no one object may hold the match
    for _ in range(ROUNDS):
        misses = np.sum((_matched(source, goal, weights, rescale)[0] - goal) ** 2, axis=2)
        weights = 1 / (variances + misses)
    return weights[np.log(weights).sum(axis=1).argmax()]


def _certainty(mean: np.ndarray, scatter: np.ndarray) -> tuple[np.ndarray, float]:
    """The share of each shift's draws that are nearer its mean than zero is, and the widening."""
    clouds = scatter.swapaxes(0, 1)
    precisions = np.linalg.pinv(clouds.swapaxes(1, 2) @ clouds, hermitian=True)
    draws, zero = (np.sum(x @ precisions * x, axis=2) for x in (clouds, mean[:, None]))
    inflation = max(1.0, np.median(zero[:, 0] / np.median(draws, axis=1).clip(1e-300)))
    return np.mean(inflation * draws < zero, axis=1), float(np.sqrt(inflation))
