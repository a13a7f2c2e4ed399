from dataclasses import replace

import numpy as np
import pytest

SQUARE = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])


def test_centres_spreads_and_gaps(fit_around, by_label):
    x = np.vstack([SQUARE, 2 * SQUARE + [30, 40], [[9, 9]]])
    result = fit_around(x, 0.1, count=4000).groups(by_label([*"aaaabbbb", None]), level=0.9)
    expected = np.array([[4, 0, 0, 2**0.5], [4, 30, 40, 8**0.5]])
    assert result.table[["size", "D1", "D2", "spread"]].to_numpy() == pytest.approx(
        expected, abs=0.02
    )
    assert result.table["D1_upper"]["a"] == pytest.approx(1.645 * 0.1 / 2, rel=0.1)
    gap = result.gaps.loc["a", "b"]
    assert (gap["gap"], gap["overlap"]) == pytest.approx((50, 0), abs=0.01)
    assert gap["gap_upper"] - gap["gap_lower"] == pytest.approx(2 * 1.645 * 0.1 / 2**0.5, rel=0.1)


def test_overlap_counts_pairs_in_the_wrong_order(fit_around):
    x = np.array([[0], [1], [2], [5], [3], [4], [6], [7]])
    gaps = fit_around(x, 0.01).groups(list("aaaabbbb")).gaps
    assert gaps["overlap"].item() == pytest.approx(2 * 2 / 16)


def test_the_median_member(fit_around):
    fit = fit_around([[0, 4], [1, 3], [2, 0], [3, 1], [4, 2]], 0.01)
    draws = fit.draws.copy()
    draws[:100, 1, 0] = 2.5
    fit = replace(fit, draws=draws)
    assert fit.median_member()["probability"].to_dict() == {"o2": 0.75, "o1": 0.25}
    assert fit.median_member(2)["probability"].to_dict() == {"o4": 1}
    for among in (["o3", "o4"], [False, False, False, True, True]):
        assert fit.median_member(among=among)["probability"].to_dict() == {"o3": 0.5, "o4": 0.5}
    medians = fit.groups(list("aabaa")).medians["probability"]
    assert medians.to_dict() == {("a", "o1"): 0.5, ("a", "o3"): 0.5, ("b", "o2"): 1}


def test_one_group_has_no_gaps(fit_around):
    assert fit_around(SQUARE).groups(["a"] * 4).gaps.empty


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda fit: fit.groups([None] * 4), "1 to 100 groups, not 0"),
        (lambda fit: fit.groups({"o0": "a"}), "no entry for 'o1'"),
        (lambda fit: fit.groups(list("aabb"), level=95), "between 0 and 1"),
        (lambda fit: fit.median_member(3), "no dimension 3"),
        (lambda fit: fit.median_member(among=[]), "no object"),
    ],
)
def test_bad_requests(fit_around, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(fit_around(SQUARE))
