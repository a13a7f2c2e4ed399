import numpy as np
import pytest

from bmds.data.checks import one_of, positive_number, whole_number


@pytest.mark.parametrize("value", [2, 2.0, np.int8(2), np.float32(2), np.array(2)])
def test_whole_numbers_become_ints(value):
    result = whole_number("n_dims", value, 2)
    assert result == 2 and type(result) is int


@pytest.mark.parametrize("value", [True, np.True_, 2.5, np.nan, np.inf, "2", None, [2], 0])
def test_other_counts_are_refused_by_name(value):
    with pytest.raises((TypeError, ValueError), match="n_dims must be"):
        whole_number("n_dims", value, 1)


def test_large_seeds_keep_every_digit():
    assert whole_number("seed", 2**2000 + 1, 0) == 2**2000 + 1


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, True, "1"])
def test_positive_number(value):
    assert positive_number("sigma_init", np.float32(0.5)) == 0.5
    with pytest.raises((TypeError, ValueError), match="sigma_init must be"):
        positive_number("sigma_init", value)


@pytest.mark.parametrize("value", ["c", True, np.array(["a", "a"])])
def test_one_of_lists_the_choices(value):
    assert one_of("method", "a", ("a", None)) == "a"
    with pytest.raises(ValueError, match="method must be one of 'a', None"):
        one_of("method", value, ("a", None))
