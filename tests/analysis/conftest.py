from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bmds


@pytest.fixture(scope="session")
def fit_around():
    """Make a fit whose draws scatter normally about the points `x`, so that the truth is known."""
    base = bmds.bayesian_mds(bmds.datasets.eurodist(), threads=1)

    def make(x, sd=0.05, labels=None, seed=0, count=400):
        x = np.asarray(x, float)
        labels = tuple(f"o{i}" for i in range(len(x))) if labels is None else tuple(labels)
        data = replace(base.model.observations, labels=labels)
        model = replace(base.model, observations=data, n_dims=x.shape[1])
        draws = x + sd * np.random.default_rng(seed).normal(size=(count, *x.shape))
        return replace(base, model=model, draws=draws)

    return make


@pytest.fixture(scope="session")
def senate():
    return bmds.bayesian_mds(bmds.datasets.senate109(), threads=1)


@pytest.fixture
def by_label():
    return lambda values: pd.Series(values, [f"o{i}" for i in range(len(values))])[::-1]
