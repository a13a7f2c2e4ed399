from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from bmds.posterior import configuration


def ratios(x, fit):
    return pdist(x) / squareform(fit.distance_mean, checks=False)


@pytest.mark.parametrize("most_pairs", [configuration.MOST_PAIRS, 20])
def test_objects_that_trade_places_keep_their_distance(plain_fit, monkeypatch, most_pairs):
    monkeypatch.setattr(configuration, "MOST_PAIRS", most_pairs)
    rng = np.random.default_rng(0)
    draws = rng.normal(0, 0.01, (400, 8, 2)) + np.column_stack([np.arange(8), np.zeros(8)])
    draws[:, :2, 0] -= [0, 1]
    draws[:, :2, 1] += np.where(np.arange(400)[:, None] < 220, 1, -1) * [1, -1]
    fit = replace(plain_fit, draws=draws)
    assert ratios(fit.positions, fit).min() < 0.15
    assert ratios(fit.configuration, fit) == pytest.approx(1, abs=0.02)


def test_markers_match_the_mean_distances_better_than_the_means_do(any_fit):
    errors = [
        np.sum((ratios(x, any_fit) - 1) ** 2) for x in (any_fit.configuration, any_fit.positions)
    ]
    assert errors[0] <= errors[1] + 1e-12


def test_markers_keep_to_pins_and_signs(fit_of_kind):
    fit = fit_of_kind("pinned")
    lower, upper = fit.model.bounds
    assert np.all((lower <= fit.configuration) & (fit.configuration <= upper))


def test_markers_turn_with_the_map(plain_fit):
    turned = plain_fit.oriented(right="C")
    turn = np.linalg.lstsq(plain_fit.positions, turned.positions)[0]
    assert turned.configuration == pytest.approx(plain_fit.configuration @ turn, abs=0.01)


def test_regions_come_as_closed_rings(fit_of_kind):
    fit = fit_of_kind("space")
    table = fit.regions(0.5, dims=(3, 1))
    assert list(table["object"].unique()) == fit.labels
    for (label, _), ring in table.groupby(["object", "piece"]):
        xy, draws = ring[["x", "y"]].to_numpy(), fit.draws[:, fit.labels.index(label), [2, 0]]
        assert xy[0] == pytest.approx(xy[-1])
        assert np.all((draws.min(axis=0) < xy.mean(axis=0)) & (xy.mean(axis=0) < draws.max(axis=0)))
