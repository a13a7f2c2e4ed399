"""Bayesian unfolding: one map of respondents and the stimuli that they rate."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bmds.data.checks import whole_number
from bmds.data.labels import quoted
from bmds.data.matrix import Labels, as_numeric_table
from bmds.data.pairs import Pairs
from bmds.data.prepare import observe
from bmds.fitting import fit_model, warn_unless_converged
from bmds.posterior.diagnostics import by_chain
from bmds.posterior.distances import distance_moments
from bmds.posterior.fields import Fields
from bmds.posterior.verdict import explain
from bmds.results import Fit
from bmds.sampling.mixing import mixing
from bmds.sampling.model import build_model
from bmds.sampling.monitor import monitored_pairs
from bmds.sampling.settings import Settings

R_FIELDS = (
    "stimuli",
    "stimuli_sd",
    "ideal_points",
    "distance_mean",
    "sigma",
    "tau",
    "n_samples",
    "engine",
)


@dataclass(frozen=True, eq=False, repr=False)
class Unfolding(Fields):
    """The result of `bayesian_unfolding`. The R function's eight fields are attributes and keys."""

    FIELDS = R_FIELDS

    fit: Fit  # of the stimuli and then the respondents, aligned on the stimuli
    stimulus_labels: list[str]
    respondent_labels: list[str]  # of those kept
    dropped: list[str]  # the respondents with too few ratings
    kept: np.ndarray  # for each row of P, whether it has an ideal point
    n_zeros: int  # among the ratings of those kept; the model leaves them out

    @property
    def stimuli(self) -> np.ndarray:
        return self.fit.positions[: self._n_stimuli]

    @property
    def stimuli_sd(self) -> np.ndarray:
        return self.fit.positions_sd[: self._n_stimuli]

    @property
    def stimulus_draws(self) -> np.ndarray:
        return self.fit.draws[:, : self._n_stimuli]

    @property
    def ideal_points(self) -> np.ndarray:
        return self.fit.positions[self._n_stimuli :]

    @property
    def ideal_points_sd(self) -> np.ndarray:
        return self.fit.positions_sd[self._n_stimuli :]

    @property
    def ideal_point_draws(self) -> np.ndarray:
        return self.fit.draws[:, self._n_stimuli :]

    @cached_property
    def distance_mean(self) -> np.ndarray:
        """The posterior mean distance of each kept respondent (row) from each stimulus."""
        stimuli, respondents = np.split(np.arange(len(self.fit.labels)), [self._n_stimuli])
        return distance_moments(self.fit.draws, respondents, stimuli)[0]

    @property
    def sigma(self) -> float:
        return self.fit.sigma

    @property
    def tau(self) -> float:
        return self.fit.tau

    @property
    def n_samples(self) -> int:
        return self.fit.n_samples

    @property
    def engine(self) -> str:
        return self.fit.engine

    @property
    def converged(self) -> bool:
        """The verdict on the whole map, respondents included."""
        return self.fit.converged

    @cached_property
    def stimuli_r_hat(self) -> float:
        """The worst R-hat of the distances among the stimuli."""
        distances = self.fit.distances(
            *np.array(self.fit.labels)[monitored_pairs(self._n_stimuli).T]
        )
        return float(mixing(by_chain(distances.T, self.fit.chains)).r_hat.max())

    @property
    def _n_stimuli(self) -> int:
        return len(self.stimulus_labels)

    def __repr__(self) -> str:
        model = self.fit.model
        lines = [
            f"Bayesian unfolding of {len(self.respondent_labels):,} respondents and "
            f"{self._n_stimuli:,} stimuli, with n_dims={model.n_dims}",
            f"Ratings used: {model.observations.n_pairs:,}",
        ]
        if self.n_zeros:
            lines.append(f"Zeros (thermometer ratings of 100) left out: {self.n_zeros:,}")
        if self.dropped:
            count = len(self.dropped)
            lines.append(f"Respondents with too few ratings: {count:,} ({quoted(self.dropped)})")
        lines.append(f"Sigma: {self.sigma:.3f}")
        lines.append(f"Worst R-hat among the stimuli: {self.stimuli_r_hat:.3f}")
        lines.append("The chains have converged." if self.converged else explain(self.fit))
        return "\n".join(lines)


def bayesian_unfolding(
    P: Any,
    n_dims: int = 2,
    n_samples: int = 1000,
    burn_in: int = 200,
    seed: int | None = 42,
    *,
    thermometers: bool = False,
    min_ratings: int | None = None,
    method: str = "auto",
    chains: int = 4,
    effort: float = 1.0,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | str = "auto",
) -> Unfolding:
    """Map respondents and stimuli together (Bakker and Poole 2013).

    The model is that of `bayesian_mds`, with only respondent-to-stimulus pairs observed.

    Parameters
    ----------
    P : (respondents, stimuli) matrix or DataFrame
        Dissimilarities: the smaller, the better liked. Missing, infinite, zero and negative
        ones are left out.
    thermometers : bool
        Whether `P` holds feeling thermometers T from 0 to 100, to convert as (100 - T) / 50.
    min_ratings : int, optional
        Respondents with fewer usable ratings are dropped and listed. By default n_dims + 1,
        the fewest that fix a point.
    n_dims, n_samples, burn_in, seed, method, chains, effort, prior_sd, tau_max, threads, \
executor, progress
        As for `bayesian_mds`.

    Returns
    -------
    Unfolding
        A `ConvergenceWarning` comes with it if `converged` is false.
    """
    settings = Settings(
        n_samples, burn_in, 1.0, seed, method, chains, effort, threads, executor, progress
    )
    table, respondents, stimuli = as_numeric_table(P, "P")
    if whole_number("n_dims", n_dims, 1) >= len(stimuli):
        raise ValueError(
            f"n_dims must be less than the number of stimuli, the columns of P ({len(stimuli)}), "
            f"not {n_dims}."
        )
    fewest = whole_number("min_ratings", n_dims + 1 if min_ratings is None else min_ratings, 1)
    if thermometers:
        table = _from_thermometers(table, respondents, stimuli)
    kept = (np.isfinite(table) & (table > 0)).sum(axis=1) >= fewest
    if not kept.any():
        raise ValueError(f"No respondent (row of P) has {fewest} usable ratings above zero.")
    names, table = np.array(respondents, object), table[kept]

    row, column = np.nonzero(~np.isnan(table))
    labels = [*stimuli, *(f"Respondent {name}" for name in names[kept])]
    observations = observe(
        Pairs(column, len(stimuli) + row, table[row, column], labels=labels), dissimilarities=True
    )
    model = build_model(observations, n_dims, prior_sd, tau_max)
    fit = fit_model(model, settings, anchors=slice(len(stimuli)))
    warn_unless_converged(fit)
    n_zeros = len(observations.dropped.get("zero", ()))
    return Unfolding(fit, list(stimuli), list(names[kept]), list(names[~kept]), kept, n_zeros)


def _from_thermometers(table: np.ndarray, respondents: Labels, stimuli: Labels) -> np.ndarray:
    for row, column in np.argwhere((table < 0) | (table > 100))[:1]:
        raise ValueError(
            f"Thermometers run from 0 to 100, but respondent {respondents[row]!r} gives "
            f"{stimuli[column]!r} {table[row, column]:g}. Make codes for no answer blank (NaN)."
        )
    return (100 - table) / 50
