"""Slow, plain twins of the models' densities, written from their equations.

Maps are (draws, n, n_dims), and parameters are by name, with the draw axis first.
"""

import numpy as np
from scipy import special, stats

from bmds.model import learned_prior, normal, student_kernel


def fitted_distances(model, x, parameters):
    first, second = model.observations.first, model.observations.second
    squares = np.sum((x[:, first] - x[:, second]) ** 2, axis=-1)
    if "specificity" in parameters:
        own = parameters["specificity"] ** 2
        squares = squares + own[:, first] + own[:, second]
    return np.sqrt(squares)


def log_likelihoods(model, x, parameters):
    """(draws, pairs): each pair's log density, or its log probability if it is censored."""
    pairs, d = model.observations, fitted_distances(model, x, parameters)
    sigma = (parameters["tau"][:, None] * (1 if pairs.weights is None else pairs.weights)) ** -0.5
    if model.noise.name == "student":
        return _student(model.noise, pairs, d, sigma, parameters)
    if model.noise.name == "lognormal":
        return _log_normal(np.log(pairs.values), np.log(d), sigma) - np.log(pairs.values)
    return _log_normal(pairs.values, d, sigma) - special.log_ndtr(d / sigma)


def _log_normal(value, mean, sd):
    return -(((value - mean) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))


def _student(noise, pairs, d, sigma, parameters):
    slopes, size = parameters["slopes"], noise.unit * np.c_[parameters.get("scale", [1.0])]
    scale = stats.gmean(slopes, axis=1)[:, None] * sigma * np.sqrt(student_kernel.SQUARED_SCALE / 4)

    def scores(values):
        """g is the integral, from the unit, of a slope that is 1 outside the pieces."""
        logs = g = np.log(values / noise.unit)
        for slope, (start, stop) in zip(slopes.T, noise.pieces, strict=True):
            g = g + (slope[:, None] - 1) * (np.clip(logs, start, stop) - np.clip(0, start, stop))
        return (g - np.log(d / size)) / scale

    low, high = noise.interval(pairs.values, pairs.censored)
    below, logs = scores(low), np.log(low / noise.unit)
    result = np.log(3 / 8 / scale / low) - 2.5 * np.log1p(below**2 / 4)
    for slope, (start, stop) in zip(slopes.T, noise.pieces, strict=True):
        result += np.log(slope)[:, None] * ((start <= logs) & (logs < stop))
    if (censored := low < high).any():
        below, above = below[:, censored], scores(high)[:, censored]
        below, above = np.where(below > 0, [-above, -below], [below, above])  # by symmetry
        result[:, censored] = np.log(special.stdtr(4, above) - special.stdtr(4, below))
    return result


def log_noise_prior(noise, values):
    """Of the logarithms of the kernels' (draws, count) parameters, less a constant."""
    tau = values[:, 0]
    if noise.name == "lognormal":
        return np.where((noise.tau_min < tau) & (tau <= noise.tau_max), np.log(tau), -np.inf)
    if noise.name == "normal":
        return stats.gamma.logpdf(tau, normal.SHAPE, scale=1 / normal.RATE) + np.log(tau)
    _, medians, _, floors = noise.parameters(1.0)[1]
    sigma, medians = tau**-0.5 * stats.gmean(values[:, 1:] + floors, axis=1), np.log(medians)
    slopes = _log_normal(np.log(values[:, 1:]), medians, student_kernel.SLOPE_SD).sum(axis=1)
    return (
        stats.gennorm.logpdf(sigma, 4, scale=student_kernel.SPREAD_SCALE) + np.log(sigma) + slopes
    )


def draw_from_prior(prior, count, n, n_dims, rng):
    """Each object's slots, (count, n, slots), and the prior's parameters, for a unit of 1."""
    x = np.zeros((count, n, max(n_dims, 2) + len(prior.own_slots)))
    x[..., :n_dims] = prior.sd * rng.normal(size=(count, n, n_dims))
    if prior.name == "fixed":
        return x, np.empty((count, 0))
    axes = np.tan(rng.uniform(np.arctan(learned_prior.THINNEST), np.pi / 2, (count, 1, n_dims)))
    x[..., :n_dims] *= axes
    level = special.logit(rng.beta(learned_prior.LEVEL_SHAPE, 1, (count, 1)))
    spread = rng.lognormal(0, learned_prior.SPREAD_PRECISION**-0.5, (count, 1))
    x[..., -2] = level + spread * rng.normal(size=(count, n))
    x[..., -1] = special.expit(x[..., -2])
    return x, np.hstack([np.exp(level), spread, prior.sd * axes[:, 0]])


def by_name(model, x, values):
    """The maps and parameters that the kernels' slots and values stand for."""
    unit, named, at = model.noise.unit, {}, 0
    for name, start, power, floor in model.noise.parameters(1.0):
        columns = values[:, at : at + np.size(start)] * unit**power + floor
        named[name], at = columns.reshape(len(x), *np.shape(start)), at + np.size(start)
    if model.prior.own_slots:
        named["specificity"] = unit * np.sqrt(special.expit(x[..., -2]))
    return unit * x[..., : model.n_dims], named
