import numpy as np
import pandas as pd
import pytest
from scipy.stats import f as f_distribution


def points(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 2)) * [2, 1]


def test_an_arrow_is_the_regression_on_the_positions(fit_around, by_label):
    fit = fit_around(points(40))
    y = fit.positions @ [0.1, -0.2] + np.random.default_rng(1).normal(size=40)
    y[3] = np.nan
    row = fit.arrows(by_label(y).to_frame("pH")).loc["pH"]
    x, y = np.delete(fit.positions, 3, axis=0), np.delete(y, 3)
    slopes, (sse,), *_ = np.linalg.lstsq(np.column_stack([x, np.ones(39)]), y)
    r2 = 1 - sse / (39 * y.var())
    assert list(row[["D1", "D2"]]) == pytest.approx(slopes[:2] / np.linalg.norm(slopes[:2]))
    assert (row["r2"], row["n"]) == pytest.approx((r2, 39))
    p = f_distribution.sf(r2 / 2 / ((1 - r2) / 36), 2, 36)
    assert row["p_value"] == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) / 999))


def test_intervals_cover_the_population(fit_around):
    hits, runs = [], 100
    for run in range(runs):
        x = points(60, run)
        y = x[:, 0] + np.random.default_rng([1, run]).normal(0, 2, 60)
        row = fit_around(x, 0.01, count=10).arrows(y, level=0.9).iloc[0]
        angle = np.degrees(np.arccos(row["D1"]))
        hits.append([angle <= row["angle_error"], row["r2_lower"] <= 0.5 <= row["r2_upper"]])
    assert np.mean(hits, axis=0) == pytest.approx(0.9, abs=3 * np.sqrt(0.09 / runs))


def test_a_looser_map_gives_wider_intervals(fit_around):
    x = points(30)
    tight, loose = (fit_around(x, sd).arrows(x[:, 0]).iloc[0] for sd in (0.01, 1))
    assert tight["angle_error"] < 1 < 10 < loose["angle_error"]
    assert loose["r2_lower"] < 0.8 < tight["r2_lower"]


def test_every_form_of_covariates_gives_the_same_row(fit_around, by_label):
    fit, y = fit_around(points(12)), np.arange(12.0)
    series = by_label(y)
    forms = [list(y), series, series.to_dict(), {"a": series.to_dict()}, pd.DataFrame({"a": y})]
    forms += [np.column_stack([y, y**2]), {"a": y * 1e9, "b": -y}, series.astype(str)]
    for form in forms:
        assert fit.arrows(form).iloc[0].to_numpy() == pytest.approx(
            fit.arrows(y).iloc[0].to_numpy()
        )


@pytest.mark.parametrize(("way", "direction"), [("right", [1, 0]), ("up", [0, 1])])
def test_an_axis_can_follow_a_covariate(fit_around, by_label, way, direction):
    fit = fit_around(points(20))
    y = by_label(1e-12 * (points(20) @ [-1, 2] + points(20, 1)[:, 0]))
    row = fit.oriented(**{way: y}).arrows(y).iloc[0]
    assert list(row[["D1", "D2"]]) == pytest.approx(direction, abs=1e-9)
    assert row["r2"] == pytest.approx(fit.arrows(y)["r2"].item())


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        ({"use": list("abcde")}, "'o0' has 'a' in 'use'"),
        ({"depth": [1, 2, 3, 4, np.inf]}, "'o4' has 'inf'"),
        ({"pH": [7] * 5}, "'pH' is the same for every object"),
        ({"pH": [7, 6, 5, None, None]}, "has 3 values, and a direction needs 4"),
        ([1, 2, 3], "3 values for 5 objects"),
        ({}, "no columns"),
    ],
)
def test_bad_covariates(fit_around, covariates, message):
    with pytest.raises(ValueError, match=message):
        fit_around(points(5)).arrows(covariates)
