import numpy as np
import pandas as pd
import pytest

from bmds.data.votes import from_votes, shared_votes

SIDES = np.random.default_rng(0).choice(3, (6, 30))  # yea, nay, no vote


def counted(i, j):
    both = (SIDES[i] < 2) & (SIDES[j] < 2)
    return both.sum(), (SIDES[i] != SIDES[j])[both].mean()


SHARED, RATES = np.array([[counted(i, j) for j in range(6)] for i in range(6)]).transpose(2, 0, 1)


@pytest.mark.parametrize(
    "coding", [(1, 0, np.nan), (1, -1, 0), (1, 6, 9), ("Yes", "no ", None), (True, False, None)]
)
def test_usual_codings(coding):
    votes = np.array(coding, dtype=object)[SIDES]
    np.testing.assert_allclose(from_votes(votes, min_shared=1), RATES)
    np.testing.assert_array_equal(shared_votes(votes), SHARED)


@pytest.mark.parametrize("coding", [(1, 2, 3), (1, 0, 9), (1, 2, 0)])
def test_other_codings_must_be_spelled_out(coding):
    votes = np.array(coding)[SIDES]
    with pytest.raises(ValueError, match="yea and nay"):
        from_votes(votes)
    np.testing.assert_allclose(from_votes(votes, min_shared=1, yea=1, nay=[coding[1]]), RATES)


def test_min_shared():
    votes = np.array([1, -1, 0])[SIDES]
    few = (SHARED < 14) & ~np.eye(6, dtype=bool)
    assert few.any()
    kept = few.sum(axis=1) < 5
    rates = from_votes(votes, min_shared=14)
    assert rates.index.tolist() == np.flatnonzero(kept).tolist()
    np.testing.assert_array_equal(rates.isna(), few[np.ix_(kept, kept)])
    with pytest.raises(ValueError, match="min_shared=31"):
        from_votes(votes, min_shared=31)


def test_long_form_keeps_congresses_apart_and_refuses_contradictions():
    who, vote = np.indices(SIDES.shape).reshape(2, -1)
    long = pd.DataFrame(
        {
            "congress": vote // 15,
            "rollnumber": vote % 15,
            "icpsr": who + 100.0,
            "cast_code": np.array([2, 5, 7])[SIDES.ravel()],
        }
    )
    rates = from_votes(long, min_shared=1)
    assert rates.index[0] == "100"
    np.testing.assert_allclose(rates, RATES)
    with pytest.raises(ValueError, match="contradicts"):
        from_votes(long.drop(columns="congress"))
