import matplotlib.pyplot as plt
import pytest

import bmds


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def cities():
    return bmds.bayesian_mds(bmds.datasets.eurodist(), threads=1)


@pytest.fixture(scope="session")
def senate():
    with pytest.warns(bmds.ConvergenceWarning):
        return bmds.bayesian_mds(bmds.datasets.senate109(), 2, 120, 20, method="slice", threads=1)
