"""Check a fit against JAGS."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bmds.data.checks import whole_number
from bmds.diagnostics.mixing import FEWEST_DRAWS
from bmds.errors import InputError, Term
from bmds.jags.comparison import Comparison, quantity_names, summarise, z_limit
from bmds.jags.program import run_jags
from bmds.results import Fit

if TYPE_CHECKING:
    import pandas as pd

FALSE_ALARM_RATE = 0.001  # over all the comparisons of one check
CHAINS = 4
MOST_DRAWS = 2000  # kept from each chain
MOST_PAIRS = 200_000
WORK = 10_000_000  # pairs times iterations in each chain, by default


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """The outcome of `check`. Print it for a report."""

    comparison: Comparison
    fit_converged: bool
    iterations: int  # of each JAGS chain, after warm-up
    jags_version: str

    @property
    def verdict(self) -> str:
        """One of "agree", "disagree" and "inconclusive"."""
        if not (self.fit_converged and self.jags_converged):
            return "inconclusive"
        return "agree" if self.comparison.worst_z <= self.limit else "disagree"

    @property
    def jags_converged(self) -> bool:
        return self.comparison.jags.converged

    @property
    def limit(self) -> float:
        """The largest difference that chance explains, in Monte Carlo errors."""
        return z_limit(self.comparison.n_comparisons, FALSE_ALARM_RATE)

    def table(self) -> "pd.DataFrame":
        """Both means and both SDs of every quantity, and their gaps in Monte Carlo errors."""
        return self.comparison.table()

    def __repr__(self) -> str:
        comparison = self.comparison
        names, ours, jags = comparison.names, comparison.ours, comparison.jags
        lines = [
            f"JAGS {self.jags_version} ran {CHAINS} chains of {self.iterations:,} iterations. "
            f"The means and SDs of {len(names):,} quantities were compared."
        ]
        for program, side in [("bmds", ours), ("JAGS", jags)]:
            lines.append(
                f"{program}: worst R-hat {side.r_hat.max():.3f}, "
                f"fewest effective draws {side.mean_ess.min():,.0f}."
            )
        for moment, z, our_values, their_values in [
            ("mean", comparison.mean_z, ours.mean, jags.mean),
            ("SD", comparison.sd_z, ours.sd, jags.sd),
        ]:
            worst = np.abs(z).argmax()
            lines.append(
                f"Largest gap in {moment}s: {abs(z[worst]):.1f} Monte Carlo errors ({names[worst]}"
                f": bmds {our_values[worst]:.4g}, JAGS {their_values[worst]:.4g})."
            )
        lines.append(
            f"Chance explains up to {self.limit:.1f}, at a false-alarm rate of "
            f"{FALSE_ALARM_RATE:.1%} for the whole check."
        )
        if not self.fit_converged:
            lines.append("bmds has not converged. Fit again with more effort or more draws.")
        if not self.jags_converged:
            lines.append(
                "JAGS has not converged. More iterations may help, but it seldom passes between "
                "the modes of a large map."
            )
        return "\n".join([*lines, f"Verdict: {self.verdict}"])


def check(fit: Fit, *, iterations: int | None = None, seed: int = 42) -> Check:
    """Run JAGS on a fit's model and data, and compare the two posteriors.

    The means and SDs of the distances, of tau, and of a pinned map's coordinates are compared in
    units of their combined Monte Carlo error. JAGS starts from four of the fit's draws, because
    from elsewhere it seldom finds the main mode of real data. So agreement shows that the fit
    follows the model's density, and not that no distant mode exists.

    Parameters
    ----------
    fit : Fit
        Of at most 200,000 pairs.
    iterations : int, optional
        Of each of JAGS's four chains, after a warm-up a fifth as long. The default falls from
        20,000 for up to 500 pairs to 200 for 50,000 pairs or more.
    seed : int
        Fixes JAGS's starts and random numbers.

    Returns
    -------
    Check
        Its `verdict` is "agree", "disagree", or "inconclusive" if either side has not converged.

    Raises
    ------
    JagsError
        If the `jags` program is missing, or fails.
    """
    if not isinstance(fit, Fit):
        raise TypeError(f"check needs a Fit, as bayesian_mds returns, not a {type(fit).__name__}.")
    if fit.coverage is not None:
        raise InputError(
            *("The check is of the published model. The draws of ", Term("bmds.fit")),
            *(" are wider than any posterior, so check a fit of ", Term("bayesian_mds"), "."),
        )
    model, n_pairs = fit.model, fit.model.observations.n_pairs
    if n_pairs > MOST_PAIRS:
        raise ValueError(
            f"{n_pairs:,} pairs are too many for JAGS; the limit is {MOST_PAIRS:,}. "
            "Check a fit of some of the objects."
        )
    if fit.n_samples < FEWEST_DRAWS * fit.chains:
        raise ValueError(f"{fit.n_samples} draws are too few to compare. Raise n_samples.")
    if iterations is None:
        iterations = min(max(WORK // n_pairs, 200), 20_000)
    iterations = whole_number("iterations", iterations, 100)
    rng = np.random.default_rng(whole_number("seed", seed, 0))

    thin = -(-iterations // MOST_DRAWS)
    starts = rng.choice(fit.n_samples, CHAINS, replace=False)
    run = run_jags(
        model,
        fit.draws[starts],
        (fit.tau_draws[starts] + fit.tau) / 2,  # strictly within its bounds
        rng.integers(1, 2**31, CHAINS).tolist(),
        warm_up=max(iterations // 5, 100),
        draws_per_chain=iterations // thin,
        thin=thin,
    )
    comparison = Comparison(
        quantity_names(model),
        summarise(model, fit.draws, fit.tau_draws, fit.chains),
        summarise(model, run.draws, run.tau_draws, CHAINS),
    )
    return Check(comparison, fit.converged, iterations // thin * thin, run.version)
