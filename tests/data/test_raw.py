import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial import distance
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.data.metrics import ALIASES, OF_PRESENCE, SCALED_BY_THE_DATA, canonical
from bmds.data.raw import gather

SCIPY = [name for name in ALIASES if name not in ("votes", "precomputed")]
RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.gamma(1, 2, (30, 12))).astype(float)
VOTES = RNG.choice([1, 6, 9], (12, 60), p=[0.5, 0.4, 0.1])
RATERS = np.array([squareform(RNG.integers(1, 8, 15)) for _ in range(5)], float)


def dirichlet(columns, seed=0):
    return columns.count * np.random.default_rng(seed).dirichlet(np.ones(columns.count))


def largest_gap(u, v):
    return np.abs(u - v).max()


def test_a_matrix_has_no_columns_and_keeps_zeros_and_bounds():
    observations, columns = gather([[0, 0, "<1"], [0, 0, 2], ["<1", 2, 0]])
    assert columns is None
    assert (list(observations.values), list(observations.censored)) == ([0, 1, 2], [0, -1, 0])


@pytest.mark.parametrize("metric", [*SCIPY, largest_gap])
def test_values_are_scipys_and_equal_weights_give_them_back(metric):
    observations, columns = gather(COUNTS, metric=metric)
    assert_allclose(
        observations.values, pdist(COUNTS > 0 if metric in OF_PRESENCE else COUNTS, metric)
    )
    columns = pickle.loads(pickle.dumps(columns))
    assert (columns.noun, columns.count) == ("columns", 12)
    assert_array_equal(columns.resampled(np.ones(12)), observations.values)
    assert np.mean(columns.resampled(dirichlet(columns)) != observations.values) > 0.2


@pytest.mark.parametrize("metric", [*SCIPY, largest_gap])
def test_a_weight_acts_as_copies_of_its_column(metric):
    observations, columns = gather(COUNTS, metric=metric)
    copies = np.array([3, 0, 0, 2, 1, 1, 0, 1, 1, 2, 0, 1])
    repeated = np.repeat(columns.table, copies, axis=1)
    expected = pdist(repeated, "euclidean" if metric in SCALED_BY_THE_DATA else metric)
    new, defined = columns.resampled(copies + 1e-12), expected > 0
    assert defined.mean() > 0.5
    assert_allclose(new[defined], expected[defined], rtol=1e-6)
    assert ((new > 0) == (observations.values > 0)).all()


def test_aliases_are_scipys():
    for alias, known in distance._METRIC_ALIAS.items():
        if known.canonical_name in ALIASES:
            assert canonical(alias.upper()) == known.canonical_name
    assert canonical("Bray-Curtis") == "braycurtis"


@pytest.mark.parametrize("metric", ["euclidean", "correlation", "braycurtis"])
def test_near_duplicates_keep_their_digits_and_duplicates_stay_zero(metric):
    table = np.vstack([COUNTS[0], COUNTS[0] + 1e-4 * RNG.random(12), COUNTS]) + 100
    _, columns = gather(table, metric=metric)
    weights = dirichlet(columns)
    new = columns.resampled(weights)
    assert new[1] == 0
    assert_allclose(new[0], pdist(columns.table[:2], metric, w=weights), rtol=1e-3)


@pytest.mark.parametrize("metric", ["braycurtis", "jaccard", "cosine", "jensenshannon"])
def test_sites_that_share_nothing_stay_tied_at_the_ceiling(metric):
    table = np.kron(np.eye(2), RNG.random((4, 5)))
    observations, columns = gather(csr_array(table), metric=metric)
    apart = (observations.first < 4) & (observations.second >= 4)
    assert_array_equal(columns.resampled(dirichlet(columns))[apart], observations.values[apart])


@pytest.mark.parametrize(
    ("table", "metric"), [(COUNTS, "braycurtis"), (COUNTS, "correlation"), (VOTES, "votes")]
)
def test_the_order_of_columns_and_objects_changes_nothing(table, metric):
    def resampled(table):
        _, columns = gather(table, metric=metric)
        return squareform(columns.resampled(dirichlet(columns)))

    expected, rows = resampled(table), RNG.permutation(len(table))
    shuffled = RNG.permutation(table, axis=1)
    assert_array_equal(resampled(shuffled), expected)
    assert_allclose(resampled(shuffled[rows]), expected[np.ix_(rows, rows)])
    if metric != "votes":
        assert_allclose(resampled(table / 7), expected)


def test_votes_are_from_votes_and_only_divided_ones_count():
    votes = pd.DataFrame(np.hstack([np.ones((12, 4), int), VOTES]), list("abcdefghijkl"))
    votes.iloc[0, 20:], votes.iloc[1, :20], votes.iloc[2, 3:] = 0, 0, 0
    observations, columns = gather(votes, metric="Votes")
    rates = bmds.from_votes(votes)
    assert list(observations.labels) == list(rates.index)
    assert "'c'" in observations.notes[0]
    assert observations.dropped["missing"].tolist() == [[0, 1]]
    assert_allclose(observations.values, rates.to_numpy()[observations.first, observations.second])
    assert (columns.noun, columns.count) == ("votes", 60)

    copies = np.tile([2, 0, 1], 20)
    repeated = np.repeat(columns.table, [*copies, 1, 1, 1, 1], axis=1)
    expected = bmds.from_votes(repeated, min_shared=1).to_numpy()
    assert_allclose(columns.resampled(copies), expected[observations.first, observations.second])


def test_ballots_bring_their_own_codes_and_labelled_weights_are_matched():
    votes = pd.DataFrame(VOTES, list("abcdefghijkl"))
    shared = bmds.shared_votes(votes)
    ballots = bmds.as_ballots(votes + 1, yea=2, nay=7, min_shared=45)
    observations, _ = gather(ballots, weights=shared.iloc[::-1, ::-1])
    counts = shared.to_numpy()[observations.first, observations.second]
    assert counts.min() == 45
    assert_allclose(observations.weights, counts / counts.mean())


def test_a_function_that_gives_columns_roles_is_not_resampled():
    observations, columns = gather(COUNTS, metric=lambda u, v: np.abs(u - v) @ np.arange(12))
    assert_allclose(observations.values, pdist(COUNTS * np.arange(12), "cityblock"))
    assert columns is None
    assert "not resampled" in observations.notes[0]


def test_constant_columns_do_not_count():
    table = np.hstack([np.zeros((30, 1)), COUNTS, np.ones((30, 1))])
    observations, columns = gather(table, metric="se")
    assert columns.count == 12
    assert_allclose(observations.values, pdist(COUNTS, "seuclidean"))


def test_every_form_of_raters_gives_the_same():
    expected, columns = gather(RATERS)
    assert_allclose(expected.values, squareform(RATERS.mean(axis=0)))
    assert (columns.noun, columns.count, expected.raters) == ("raters", 5, tuple("12345"))
    assert_array_equal(expected.ratings, [squareform(matrix) for matrix in RATERS])
    for form in [
        RATERS.tolist(),
        RATERS[::-1],
        [pd.DataFrame(RATERS[0]), *np.tril(RATERS[1:])],
        dict(enumerate(map(squareform, RATERS))),
    ]:
        weights = dirichlet(columns)
        assert_array_equal(gather(form)[1].resampled(weights), columns.resampled(weights))
    weighted = [columns.resampled(5.0 * one) for one in np.eye(5)]
    assert sorted(map(list, weighted)) == sorted(map(list, expected.ratings))


def test_raters_are_matched_by_label_and_may_miss_pairs_and_objects():
    names = ["tea", "cola", "milk"]
    full = pd.DataFrame(squareform([2.0, 4, 1]), names, names)
    raters = {
        "short": bmds.Pairs(["milk", "tea"], ["tea", "cola"], [6, -9]),
        "full": full,
        "other": bmds.Pairs(["wine", "wine"], ["cola", "tea"], [">7", 5]),
    }
    observations, columns = gather(raters)
    order = np.array(observations.labels)
    means = {
        frozenset(pair): (value, side)
        for *pair, value, side in zip(
            order[observations.first],
            order[observations.second],
            observations.values,
            observations.censored,
            strict=True,
        )
    }
    assert means == {
        frozenset(["tea", "cola"]): (2, 0),
        frozenset(["tea", "milk"]): (5, 0),
        frozenset(["cola", "milk"]): (1, 0),
        frozenset(["wine", "cola"]): (7, 1),
        frozenset(["wine", "tea"]): (5, 0),
    }
    assert np.isfinite(observations.ratings).sum(axis=1).tolist() == [1, 3, 2]
    assert "'short'" in observations.notes[0]
    assert np.sum(columns.resampled(dirichlet(columns)) != observations.values) == 1
    assert gather(dict(reversed(raters.items())))[0].labels == observations.labels


def spoilt(row, column, value):
    table = pd.DataFrame([[1, 2, 4], [3, 1, 2], [2, 5, 1]], list("abc"), list("xyz"), dtype=object)
    table.loc[row, column] = value
    return table


@pytest.mark.parametrize(
    ("data", "metric", "message"),
    [
        (spoilt("b", "y", np.nan), "euclidean", "row 'b', column 'y' is blank"),
        (spoilt("b", "y", -1), "braycurtis", "row 'b', column 'y' is -1"),
        (spoilt("b", "y", "wet"), "euclidean", "row 'b', column 'y' is the text 'wet'"),
        (spoilt("c", slice(None), 0), "bray", "row of zeros. Leave out 'c'"),
        (spoilt("c", slice(None), 3), "correlation", "all equal. Leave out 'c'"),
        (COUNTS.T, "mahalanobis", "more objects than columns"),
        (COUNTS[:1], "euclidean", "No two rows"),
        (COUNTS, "gower", "not known"),
        (COUNTS, None, "metric"),
        (RATERS, "euclidean", "not with raters"),
        (RATERS.T, None, r"\(raters, n, n\)"),
        ([RATERS[0], RATERS[1, :5, :5]], None, "cannot be matched"),
        ([RATERS[0], pd.DataFrame(RATERS[1], [*"abcdef"], [*"abcdef"])], None, "'1' have no lab"),
        ({"a": RATERS[0], "b": 9 - RATERS[1]}, None, "Rater 'b': .* similarities"),
        (pd.DataFrame(RATERS[0]).to_dict("list"), None, "columns of a single matrix"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, metric, message):
    with pytest.raises(ValueError, match=message):
        gather(data, metric=metric)


def test_a_metric_on_dissimilarities_is_doubted():
    with pytest.warns(UserWarning, match="looks like a matrix of dissimilarities"):
        gather(RATERS[0], metric="euclidean")
