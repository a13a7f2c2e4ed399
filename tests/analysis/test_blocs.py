from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bmds


def clusters(count, n, rng, n_dims=2):
    """Unit normal blocs of unequal sizes, with centres at least 8 apart."""
    centres = [np.zeros(n_dims)]
    while len(centres) < count:
        new = rng.uniform(-8 * count**0.5, 8 * count**0.5, n_dims)
        if np.linalg.norm(new - centres, axis=1).min() > 8:
            centres.append(new)
    truth = np.r_[np.arange(count).repeat(4), rng.integers(count, size=n - 4 * count)]
    return np.array(centres)[truth] + rng.normal(size=(n, n_dims)), truth


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5])
def test_separated_blocs_are_counted(fit_around, count):
    maps = [clusters(count, 60, np.random.default_rng([count, run]))[0] for run in range(20)]
    assert sum(fit_around(x, 0.2).blocs().count == count for x in maps) >= 18


@pytest.mark.parametrize("n_dims", [1, 2, 3])
def test_the_best_partition_is_the_true_one(fit_around, n_dims):
    x, truth = clusters(3, 45, np.random.default_rng(0), n_dims)
    blocs = fit_around(x).blocs()
    assert np.count_nonzero(pd.crosstab(blocs.best.to_numpy(), truth)) == 3
    assert list(blocs.best.value_counts().index) == [1, 2, 3]
    assert blocs.count_probabilities.sum() == pytest.approx(1)
    same, together = truth[:, None] == truth, blocs.together.to_numpy()
    assert together[same].mean() > 0.85 and together[~same].max() < 0.1
    with_others = ((together * same).sum(axis=1) - 1) / (same.sum(axis=1) - 1)
    assert blocs.table["probability"].to_numpy() == pytest.approx(with_others)


def test_doubt_about_a_position_is_doubt_about_its_bloc(fit_around):
    x, truth = clusters(2, 40, np.random.default_rng(1))
    fit = fit_around(x)
    draws = fit.draws.copy()
    draws[:, 0] = np.where(
        np.arange(400)[:, None] % 4, x[truth == 0].mean(0), x[truth == 1].mean(0)
    )
    together = replace(fit, draws=draws).blocs().together.to_numpy()[0, 1:]
    shares = [together[truth[1:] == bloc].mean() for bloc in (0, 1)]
    assert shares == pytest.approx([0.75, 0.25], abs=0.06)


@pytest.mark.parametrize("shape", ["far object", "tight", "twins", "units"])
def test_awkward_maps(fit_around, shape):
    x, truth = clusters(2, 30, np.random.default_rng(2))
    sd = 0.05
    if shape == "far object":
        x[-1], truth[-1] = 1e7, 2
    elif shape == "tight":
        x, sd = truth[:, None] + 1e-9 * x, 1e-11
    elif shape == "twins":
        x[1], x[3], sd = x[0], x[2], 0
    else:
        x, sd = 1e12 * x, 1e10
    best = fit_around(x, sd).blocs().best.to_numpy()
    assert np.array_equal(best[:, None] == best, truth[:, None] == truth)


def test_two_objects_and_one_draw(fit_around):
    blocs = fit_around([[0.0], [1.0]], count=1).blocs()
    assert blocs.count_probabilities.sum() == pytest.approx(1)
    assert blocs.together.shape == (2, 2)


def test_the_senates_blocs_follow_its_parties(senate):
    parties = bmds.datasets.senate109_parties().replace("Indep", "D")
    blocs = senate.blocs()
    assert pd.crosstab(blocs.best, parties).min(axis=1).sum() <= 5
    assert np.array_equal(blocs.partitions, senate.blocs().partitions)
    assert not np.array_equal(blocs.partitions, senate.blocs(seed=1).partitions)
