"""The sampler against every partition of a few points, scored without the sampler's algebra."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp, multigammaln
from scipy.stats import geom, norm

from bmds.analysis import mixture

BATCHES = 50


def partitions_of(n):
    found = [(0,)]
    for _ in range(n - 1):
        found = [(*p, c) for p in found for c in range(max(p) + 2)]
    return np.array(found)


def exact_posterior(x):
    n, n_dims = x.shape
    log_alpha, log_psi = np.linspace(-12, 12, 200), np.linspace(-12, 6, 50)
    alpha, k, nu = np.exp(log_alpha)[:, None], np.arange(1, 31), n_dims + 2

    @cache
    def log_prior(sizes):
        ks = k[k >= len(sizes)]
        terms = geom.logpmf(ks, 0.5) + gammaln(ks + 1) - gammaln(ks - len(sizes) + 1)
        terms = terms + gammaln(ks * alpha) - gammaln(ks * alpha + n)
        terms += sum(gammaln(size + alpha) - gammaln(alpha) for size in sizes)
        return logsumexp(terms + norm.logpdf(log_alpha, 0, 2)[:, None])

    @cache
    def log_likelihood(members):
        """The members' coordinates are matrix t, for each psi."""
        own, psi = x[list(members)], np.exp(log_psi)[:, None, None]
        rows, m = np.eye(len(own)) + 10 / psi, len(own)
        scale = nu * psi * np.eye(n_dims)
        log_det = [
            np.linalg.slogdet(a)[1]
            for a in (rows, scale, scale + own.T @ np.linalg.inv(rows) @ own)
        ]
        constant = multigammaln((nu + m) / 2, n_dims) - multigammaln(nu / 2, n_dims)
        powers = np.array([-n_dims, nu, -nu - m]) / 2
        return constant - m * n_dims / 2 * np.log(np.pi) + powers @ log_det

    partitions, scores = partitions_of(n), []
    for p in partitions:
        given_psi = sum(log_likelihood(tuple(np.flatnonzero(p == c))) for c in range(p.max() + 1))
        likelihood = logsumexp(given_psi + norm.logpdf(log_psi, np.log(0.1), 1.5))
        scores.append(likelihood + log_prior(tuple(sorted(np.bincount(p)))))
    return partitions, np.exp(scores - logsumexp(scores))


def events(partitions):
    """Each number of blocs, and each pair's being together."""
    n = partitions.shape[1]
    counts = partitions.max(axis=1)[:, None] == np.arange(n)
    pairs = [partitions[:, i] == partitions[:, j] for i, j in combinations(range(n), 2)]
    return np.column_stack([counts, *pairs])


def worst_z(x):
    partitions, probabilities = exact_posterior(x)
    exact = probabilities @ events(partitions)
    maps = np.broadcast_to(x, (101_000, *x.shape))
    drawn = mixture.sample_partitions(maps, 1, np.zeros(len(x)), np.random.default_rng(0))[1000:]
    batches = events(drawn).reshape(BATCHES, -1, len(exact)).mean(axis=1)
    z = (batches.mean(axis=0) - exact) / (batches.std(axis=0, ddof=1) / BATCHES**0.5 + 1e-12)
    return np.abs(z[exact > 0.002]).max()


def points(n, n_dims):
    rng = np.random.default_rng(n)
    return rng.normal(size=(3, n_dims))[np.arange(n) % 3] + rng.normal(0, 0.3, (n, n_dims))


@pytest.mark.parametrize(("n", "n_dims"), [(2, 1), (5, 1), (8, 2), (6, 3)])
def test_agrees_with_exact_enumeration(n, n_dims):
    assert worst_z(points(n, n_dims)) < 4


def test_a_wrong_prior_is_caught(monkeypatch):
    monkeypatch.setattr(mixture, "LOG_ALPHA_SD", 0.5)
    assert worst_z(points(6, 2)) > 4
