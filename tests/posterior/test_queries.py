from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bmds.data.labels import unique_labels
from bmds.kernels import arrays


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 1000)


def test_summary_describes_the_draws(any_fit):
    table = any_fit.summary(level=0.8)
    assert list(table.index) == any_fit.labels
    assert table.shape[1] == 4 * any_fit.model.n_dims
    lower, upper = np.percentile(any_fit.draws, [10, 90], axis=0)
    expected = {
        "": any_fit.positions,
        "_sd": any_fit.positions_sd,
        "_lower": lower,
        "_upper": upper,
    }
    for suffix, values in expected.items():
        assert_allclose(table.filter(regex=rf"D\d{suffix}$"), values, atol=1e-12)


def test_distances_by_label_index_or_list(plain_fit):
    x = plain_fit.draws
    a_to_c = np.hypot(*(x[:, 0] - x[:, 2]).T)
    assert_allclose(plain_fit.distances("A", 2), a_to_c)
    assert_allclose(plain_fit.distances(["B", 0], "C")[:, 1], a_to_c)
    everyone = np.arange(8)
    table = plain_fit.distances(everyone[:, None], everyone)
    assert_allclose(table.mean(axis=0), plain_fit.distance_mean)
    assert plain_fit.distances([], []).shape == (400, 0)


def test_distance_summary(plain_fit):
    table = plain_fit.distance_summary("C", plain_fit.labels, level=0.5)
    assert_allclose(table["mean"], plain_fit.distance_mean[2])
    assert_allclose(table["sd"], plain_fit.distance_sd[2])
    quartiles = np.percentile(plain_fit.distances("C", "H"), [25, 75])
    assert_allclose(table.loc[("C", "H"), ["lower", "upper"]], quartiles)


def test_probabilities_and_ranks_of_known_draws(fit_of_kind):
    draws = np.tile(np.arange(8.0)[:, None] ** 2, (10, 1, 1))
    draws[:3, 0] = 10  # A passes B, C and D in three draws of ten
    fit = replace(fit_of_kind("line"), draws=draws)
    assert fit.probability_closer("A", to="B", than="D") == 0.7
    assert_array_equal(fit.probability_closer(["A", "E"], "D", "B"), [0.3, 1])
    ranks = fit.ranks()
    assert list(ranks.index) == fit.labels
    assert list(ranks.loc["A"]) == [3, 1, 1, 4]
    assert list(ranks.loc["C"]) == [4, 3, 2, 3]
    assert list(fit.ranks(level=0.2).loc["A"]) == [3, 1, 1, 1]


def test_ranks_are_ordered_and_inside_their_intervals(any_fit):
    ranks = any_fit.ranks(dim=any_fit.model.n_dims)
    assert ranks["rank"].is_monotonic_increasing
    assert ranks["rank"].between(ranks["lower"], ranks["upper"]).all()
    assert_allclose(ranks["position"][any_fit.labels], any_fit.positions[:, -1], atol=1e-12)


def test_objects_pinned_alike_share_their_ranks(fit_of_kind):
    ranks = fit_of_kind("pinned").ranks(dim=2)
    assert_array_equal(ranks.loc["A"], ranks.loc["B"])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda fit: fit.summary(95), "between 0 and 1"),
        (lambda fit: fit.ranks(level=0), "level"),
        (lambda fit: fit.ranks(0), "dimension must be at least 1"),
        (lambda fit: fit.ranks(3), "no dimension 3"),
        (lambda fit: fit.distances("a", "B"), "Did you mean 'A'"),
        (lambda fit: fit.distances(np.array([0, -1]), 1), "out of range"),
        (lambda fit: fit.distances(8, 1), "out of range"),
        (lambda fit: fit.distances([0, 1], [2, 3, 4]), "equally long, not 2 and 3"),
    ],
)
def test_bad_questions(plain_fit, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(plain_fit)


def test_a_number_that_is_a_label_means_that_label(plain_fit):
    labels = unique_labels([18, 15, 2, 0, 7, 1, 3, 5])
    data = replace(plain_fit.model.observations, labels=labels)
    fit = replace(plain_fit, model=replace(plain_fit.model, observations=data))
    assert list(fit.distance_summary([18, 1], [15, 0]).index) == [("18", "15"), ("1", "0")]
    assert np.array_equal(fit.distances(1, 0), plain_fit.distances("F", "D"))
    assert fit.probability_closer(0, 1, 3) == plain_fit.probability_closer("D", "F", "G")
    assert np.array_equal(fit.oriented(right=0).draws, plain_fit.oriented(right="D").draws)
