import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import bmds

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
QUICK = {"n_samples": 40, "burn_in": 20, "method": "slice", "threads": 1}
LIGHT = {"n_samples": 40, "chains": 1, "effort": 1e-6}
X, NEW = np.split(np.random.default_rng(0).normal(size=(23, 2)), [20])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@pytest.mark.parametrize("options", [QUICK, LIGHT], ids=["published", "auto"])
def test_passes_check_estimator(metric, options):
    results = check_estimator(bmds.BayesianMDS(metric=metric, **options))
    assert sum(result["status"] == "passed" for result in results) > 30


def test_features_and_precomputed_are_bayesian_mds_and_place():
    D, rows = squareform(pdist(X, "cityblock")), cdist(NEW, X, "cityblock")
    fit = bmds.bayesian_mds(D, **QUICK)
    for metric, old, new in [("manhattan", X, NEW), ("precomputed", D, rows)]:
        estimator = bmds.BayesianMDS(metric=metric, **QUICK)
        np.testing.assert_array_equal(estimator.fit_transform(old), fit.positions)
        np.testing.assert_allclose(estimator.transform(old), fit.positions)
        np.testing.assert_array_equal(estimator.transform(new), fit.place(rows).positions)


def test_the_model_is_bmds_fits_unless_an_option_is_the_published_ones():
    table = np.random.default_rng(0).random((10, 12))
    published = bmds.bayesian_mds(pdist(table, "cosine"), **LIGHT)
    for options, expected in [
        ({}, bmds.fit(table, metric="cosine", **LIGHT)),
        ({"model": "published"}, published),
        ({"tau_max": 10}, published),
    ]:
        estimator = bmds.BayesianMDS(metric="Cos", **LIGHT, **options).fit(table)
        np.testing.assert_array_equal(estimator.embedding_, expected.positions)


@pytest.mark.parametrize("options", [{"tau_max": 100}, {}])
def test_new_objects_keep_their_distances(options):
    estimator = bmds.BayesianMDS(effort=0.001, **options).fit(X)
    mapped = cdist(estimator.transform(NEW), estimator.embedding_)
    np.testing.assert_allclose(mapped, cdist(NEW, X), atol=0.1)


def test_a_pipeline_gives_a_labelled_frame():
    frame = pd.DataFrame(X, [f"site {i}" for i in range(20)], ["a", "b"])
    steps = make_pipeline(StandardScaler(), bmds.BayesianMDS(**QUICK))
    mapped = steps.set_output(transform="pandas").fit_transform(frame)
    assert list(mapped.columns) == ["bayesianmds0", "bayesianmds1"]
    assert mapped.index.equals(frame.index)


def test_a_frame_whose_columns_are_in_another_order_than_its_rows():
    D = bmds.datasets.eurodist().iloc[:, ::-1]
    estimator = bmds.BayesianMDS(metric="precomputed", **QUICK).fit(D)
    np.testing.assert_allclose(estimator.transform(D), estimator.embedding_)


@pytest.mark.parametrize("metric", ["seuclidean", "se", "S", "Mahalanobis", "mah"])
def test_metrics_that_change_with_the_data_are_refused(metric):
    with pytest.raises(ValueError, match="StandardScaler"):
        bmds.BayesianMDS(metric=metric).fit(X)
