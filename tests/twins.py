"""Slow, plain NumPy twins of what the kernels compute."""

import numpy as np
from scipy.special import log_ndtr


def misfit(model, x, tau):
    """-2 / tau times the log likelihood of a map (n, n_dims), less the terms in tau alone.

    All is in the data's units. For lognormal noise it is the weighted sum of squared log
    residuals, whatever tau is.
    """
    observations, x = model.observations, np.asarray(x, float)
    distances = np.linalg.norm(x[observations.first] - x[observations.second], axis=1)
    weights = 1.0 if observations.weights is None else observations.weights
    if model.noise == "lognormal":
        return np.sum(weights * np.log(observations.values / distances) ** 2)
    truncation = log_ndtr(distances * np.sqrt(tau * weights))
    return np.sum(weights * (observations.values - distances) ** 2 + 2 / tau * truncation)
