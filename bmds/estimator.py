"""`bayesian_mds` as a scikit-learn transformer."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, pdist

from bmds.data.matrix import is_data_frame
from bmds.mds import bayesian_mds
from bmds.posterior.placing import place

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import (
        check_is_fitted,
        check_non_negative,
        check_random_state,
        validate_data,
    )
except ImportError as error:
    raise ImportError("BayesianMDS needs scikit-learn 1.6 or later: install it.") from error

SCIPY_NAMES = {"manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"}
SCALED_BY_THE_DATA = ("seuclidean", "mahalanobis")  # `transform` would get another scale


class BayesianMDS(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Bayesian multidimensional scaling. `transform` places new objects on the fitted map.

    Parameters
    ----------
    n_components : int
        Dimensions of the map.
    metric : str or callable
        A metric of `scipy.spatial.distance` between rows of features, or "precomputed". Then
        `fit` takes a square matrix and `transform` dissimilarities to the fitted objects, with
        NaN for those missing.
    random_state : int, RandomState or None
    n_samples, burn_in, method, chains, effort, prior_sd, tau_max, noise, symmetrize, threads
        As for `bayesian_mds`.

    Attributes
    ----------
    embedding_, embedding_sd_ : (n, n_components) arrays
        The posterior mean and SD of the positions.
    fit_ : Fit
        The whole result, with draws and diagnostics.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        metric: Any = "euclidean",
        n_samples: int = 1000,
        burn_in: int = 200,
        method: str = "auto",
        chains: int = 4,
        effort: float = 1.0,
        prior_sd: float | str = "auto",
        tau_max: float = 10.0,
        noise: str = "lognormal",
        symmetrize: str | None = None,
        threads: int | None = None,
        random_state: Any = 42,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.n_samples = n_samples
        self.burn_in = burn_in
        self.method = method
        self.chains = chains
        self.effort = effort
        self.prior_sd = prior_sd
        self.tau_max = tau_max
        self.noise = noise
        self.symmetrize = symmetrize
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "BayesianMDS":
        if self.metric in SCALED_BY_THE_DATA:
            raise ValueError(
                f"metric={self.metric!r} is not offered. Put StandardScaler or PCA(whiten=True) "
                'before this step, with metric="euclidean".'
            )
        cells = self._validate(X, reset=True, ensure_min_samples=2)
        if self._precomputed:
            D = X if is_data_frame(X) else cells  # a DataFrame brings its labels
        else:
            self._features = cells.copy()
            D = pdist(cells, self._scipy_metric)
        options = self.get_params(deep=False)
        n_dims, seed = options.pop("n_components"), options.pop("random_state")
        del options["metric"]
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.fit_ = bayesian_mds(D, n_dims, seed=seed, progress=False, **options)
        self.embedding_, self.embedding_sd_ = self.fit_.positions, self.fit_.positions_sd
        self._n_features_out = self.embedding_.shape[1]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """The posterior mean positions of new objects; `fit_.place` also gives their draws."""
        check_is_fitted(self)
        rows = self._validate(X, reset=False)
        if not self._precomputed:
            rows = cdist(rows, self._features, self._scipy_metric)
        elif is_data_frame(X) and set(map(str, X.columns)) == set(self.fit_.labels):
            rows = X  # the fit follows the order of its rows, which its columns may not
        return place(self.fit_, rows, seed=self.fit_.run.seed, threads=self.threads).positions

    def _validate(self, X: Any, **options: Any) -> np.ndarray:
        finite = "allow-nan" if self._precomputed else True
        cells = validate_data(self, X, dtype=np.float64, ensure_all_finite=finite, **options)
        if self._precomputed:
            check_non_negative(np.nan_to_num(cells), "BayesianMDS")
        return cells

    @property
    def _precomputed(self) -> bool:
        return self.metric == "precomputed"

    @property
    def _scipy_metric(self) -> Any:
        return SCIPY_NAMES.get(self.metric, self.metric)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.pairwise = inputs.positive_only = inputs.allow_nan = self._precomputed
        return tags
