"""One rule for every check: the largest difference, in Monte Carlo errors, against a limit."""

from typing import NamedTuple

import numpy as np
from scipy import stats

FALSE_ALARM = 0.001  # the chance that a right sampler fails one check, over all its comparisons
BATCHES = 40


class Result(NamedTuple):
    name: str
    statistic: float  # the largest |z|
    limit: float
    outcome: str  # "pass" or "fail"; for a planted fault, "caught" or "missed"

    @property
    def as_expected(self) -> bool:
        return self.outcome in ("pass", "caught")


def judge(name: str, z: np.ndarray, degrees_of_freedom: float = BATCHES - 1) -> Result:
    """Bonferroni's limit holds however the comparisons depend on each other. NaN fails."""
    limit = float(stats.t.isf(FALSE_ALARM / 2 / z.size, degrees_of_freedom))
    statistic = float(np.abs(z).max())
    return Result(name, statistic, limit, "pass" if statistic <= limit else "fail")


def expect_failure(result: Result) -> Result:
    """For a planted fault. NaN catches nothing."""
    outcome = {"fail": "caught", "pass": "missed"}.get(result.outcome, result.outcome)
    return result._replace(outcome="missed" if np.isnan(result.statistic) else outcome)


def mean_and_error(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Column means, with errors by batch means: the package's own diagnostics play no part."""
    batch_means = draws.reshape(BATCHES, -1, draws.shape[1]).mean(axis=1)
    return batch_means.mean(axis=0), stats.sem(batch_means, axis=0)


def with_spread(values: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Add columns of squared deviations, so that comparing means compares variances too."""
    return np.hstack([values, (values - centre) ** 2])
