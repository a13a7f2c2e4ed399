"""`bmds.fit` and `bayesian_mds` as a scikit-learn transformer."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist

from bmds.best import fit
from bmds.data import metrics
from bmds.data.checks import one_of
from bmds.data.matrix import is_data_frame
from bmds.errors import InputError, Term
from bmds.mds import bayesian_mds

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import (
        check_is_fitted,
        check_non_negative,
        check_random_state,
        validate_data,
    )
except ImportError as error:
    raise ImportError("BayesianMDS needs scikit-learn 1.10 or later: install it.") from error

OF_THE_PUBLISHED_MODEL = ("burn_in", "method", "prior_sd", "tau_max", "noise")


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
    model : {"auto", "published"}
        That of `bmds.fit`, or that of `bayesian_mds`.
    burn_in, method, prior_sd, tau_max, noise : optional
        As for `bayesian_mds`. Any of them chooses the published model.
    n_samples, chains, effort, symmetrize, dissimilarities, threads
        As for `bmds.fit`.
    random_state : int, RandomState or None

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
        metric: metrics.Metric = "euclidean",
        model: str = "auto",
        n_samples: int = 1000,
        burn_in: int | None = None,
        method: str | None = None,
        chains: int = 4,
        effort: float = 1.0,
        prior_sd: float | str | None = None,
        tau_max: float | None = None,
        noise: str | None = None,
        symmetrize: str | None = None,
        dissimilarities: bool = False,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = 42,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.model = model
        self.n_samples = n_samples
        self.burn_in = burn_in
        self.method = method
        self.chains = chains
        self.effort = effort
        self.prior_sd = prior_sd
        self.tau_max = tau_max
        self.noise = noise
        self.symmetrize = symmetrize
        self.dissimilarities = dissimilarities
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> "BayesianMDS":
        metric = metrics.canonical(self.metric)
        if metric in metrics.SCALED_BY_THE_DATA:  # `transform` would get another scale
            raise InputError(
                Term("metric", self.metric),
                " is not offered. Put StandardScaler or PCA(whiten=True) before this step, with ",
                *(Term("metric", "euclidean"), "."),
            )
        if metric == "votes":
            raise InputError("For roll calls, use ", Term("bmds.fit"), ".")
        cells = self._validate(X, reset=True, ensure_min_samples=2)
        options = {name: value for name, value in self.get_params().items() if value is not None}
        for name in ("n_components", "metric", "model", "random_state"):
            options.pop(name, None)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        options |= {"n_dims": self.n_components, "seed": seed, "progress": False}
        published = one_of("model", self.model, ("auto", "published")) == "published"
        published |= any(name in options for name in OF_THE_PUBLISHED_MODEL)
        if self._precomputed:
            D = X if is_data_frame(X) else cells  # a DataFrame brings its labels
            self.fit_ = bayesian_mds(D, **options) if published else fit(D, **options)
        elif published:
            options["dissimilarities"] = True
            self.fit_ = bayesian_mds(pdist(cells, metric), **options)
        else:
            self.fit_ = fit(cells, metric=metric, **options)
        self._features = None if self._precomputed else cells.copy()
        self.embedding_, self.embedding_sd_ = self.fit_.positions, self.fit_.positions_sd
        self._n_features_out = self.embedding_.shape[1]
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> np.ndarray:
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The posterior mean positions of new objects; `fit_.place` also gives their draws."""
        check_is_fitted(self)
        rows: object = self._validate(X, reset=False)
        if not self._precomputed:
            rows = cdist(rows, self._features, metrics.canonical(self.metric))
        elif is_data_frame(X) and set(map(str, X.columns)) == set(self.fit_.labels):
            rows = X  # the fit follows the order of its rows, which its columns may not
        return self.fit_.place(rows, seed=self.fit_.run.seed, threads=self.threads).positions

    def _validate(self, X: ArrayLike, **options: object) -> np.ndarray:
        finite = "allow-nan" if self._precomputed else True
        cells = validate_data(self, X, dtype=np.float64, ensure_all_finite=finite, **options)
        if self._precomputed:
            check_non_negative(np.nan_to_num(cells), "BayesianMDS")
        if metrics.canonical(self.metric) in metrics.OF_PRESENCE:
            return (cells != 0).astype(float)
        return cells

    @property
    def _precomputed(self) -> bool:
        return str(self.metric).lower() == "precomputed"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.pairwise = inputs.positive_only = inputs.allow_nan = self._precomputed
        return tags
