from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from bmds.data.prepare import observe
from bmds.fitting import fit_model
from bmds.model.published import published_model
from bmds.sampling.settings import Settings

KINDS = {
    "plain": {},
    "normal": {"noise": "normal", "weighted": True},
    "weighted": {"weighted": True},
    "pinned": {"pinned": True},
    "line": {"n_dims": 1},
    "space": {"n_dims": 3},
    "one draw": {"n_samples": 1},
    "uneven chains": {"n_samples": 103},
}


@cache
def _small_fit(n_dims=2, n_samples=400, noise="lognormal", weighted=False, pinned=False):
    """Eight objects, A to H, with A-B missing and C-D negative."""
    rng = np.random.default_rng(0)
    D = squareform(pdist(rng.normal(size=(8, 2))) * rng.lognormal(0, 0.1, 28))
    D[0, 1] = D[1, 0] = np.nan
    D[2, 3] = D[3, 2] = -1
    weights = squareform(rng.uniform(0.5, 3, 28)) if weighted else None
    names = list("ABCDEFGH")
    model = published_model(
        observe(pd.DataFrame(D, names, names), weights=weights), n_dims, noise=noise
    )
    if pinned:
        lower, upper = model.bounds
        lower[0] = upper[0] = lower[1, 1] = upper[1, 1] = lower[2, 0] = 0
        model = replace(model, lower=lower, upper=upper)
    return fit_model(model, Settings(n_samples, method="slice", threads=1))


@pytest.fixture
def fit_of_kind():
    return lambda kind: replace(_small_fit(**KINDS[kind]))  # a copy with nothing cached


@pytest.fixture
def plain_fit(fit_of_kind):
    return fit_of_kind("plain")


@pytest.fixture(params=KINDS)
def any_fit(request, fit_of_kind):
    return fit_of_kind(request.param)
