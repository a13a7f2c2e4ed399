import pytest

import bmds


@pytest.fixture(scope="session")
def europe_published():
    return bmds.bayesian_mds(bmds.datasets.eurodist())


@pytest.fixture(scope="session")
def europe_fit():
    return bmds.fit(bmds.datasets.eurodist())


@pytest.fixture(params=["published", "fit"])
def europe(request):
    """Road distances, under each model."""
    return request.getfixturevalue(f"europe_{request.param}")
