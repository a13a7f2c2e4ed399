import numpy as np
import pytest

from bmds import datasets


def test_senate():
    rates, parties = datasets.senate109(), datasets.senate109_parties()
    assert list(rates.index) == list(rates.columns) == list(parties.index)
    assert parties.value_counts().to_dict() == {"R": 56, "D": 45, "Indep": 1}
    assert rates.loc["SESSIONS (R AL)", "SHELBY (R AL)"] == pytest.approx(0.0971, abs=5e-5)
    # Menendez took Corzine's seat, so the two never voted together.
    absent = rates.index[rates.isna().any()]
    assert sorted(absent) == ["CORZINE (D NJ)", "MENENDEZ (D NJ)"]


def test_eurodist():
    km = datasets.eurodist()
    assert km.shape == (21, 21)
    assert km.loc["Athens", "Rome"] == 817
    np.testing.assert_array_equal(km, km.T)
