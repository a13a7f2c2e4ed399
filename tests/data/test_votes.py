import numpy as np
import pandas as pd
import pytest

from bmds.data.prepare import observe
from bmds.data.subsets import leave_out
from bmds.data.votes import as_ballots, from_votes, shared_votes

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


def test_a_member_with_few_votes_is_left_out_and_named():
    names = ["Reed", "Lund", "Vale", "Reed", "Marsh", "Frost"]
    votes = pd.DataFrame(np.array([1, -1, 0])[SIDES], names)
    votes.iloc[2, 3:] = 0
    found = observe(from_votes(votes, min_shared=5), weights=shared_votes(votes))
    assert found.labels == ("Reed", "Lund", "Reed (2)", "Marsh", "Frost")
    assert "'Reed'" in found.notes[0] and "'Vale'" in found.notes[1]
    assert found.weights[1] / found.weights[0] == pytest.approx(SHARED[0, 3] / SHARED[0, 1])
    ballots = leave_out(as_ballots(votes, min_shared=5), ["Lund"])
    np.testing.assert_array_equal(ballots.yea, SIDES[[0, 3, 4, 5]] == 0)
    np.testing.assert_array_equal(ballots.nay, SIDES[[0, 3, 4, 5]] == 1)
    assert ballots.notes == (*found.notes, "Left out as asked: 'Lund'.")


def test_groups_linked_by_one_member_are_named():
    votes = np.sign(np.random.default_rng(0).normal(size=(7, 30)))
    votes[:3, 15:] = votes[4:, :15] = 0
    with pytest.raises(ValueError, match=r"by 'd' alone: \['a', 'b', 'c'\]; \['e', 'f', 'g'\]"):
        from_votes(pd.DataFrame(votes, list("abcdefg")))


def test_numbers_that_are_not_votes_are_never_counted():
    votes = pd.DataFrame(np.array([1, 2, 0])[SIDES]).add_prefix("V")
    sides = {"min_shared": 1, "yea": 1, "nay": 2}
    np.testing.assert_allclose(from_votes(votes.assign(party=[1, 2] * 3), **sides), RATES)
    with pytest.raises(ValueError, match="'terms2020' are named or coded unlike"):
        from_votes(votes.assign(terms2020=[1, 2, 3, 4, 7, 12]), **sides)
