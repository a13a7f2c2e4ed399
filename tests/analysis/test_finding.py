import pickle
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import bmds

ODD = "<script>$\\bad{$\x1b"


@pytest.mark.filterwarnings("ignore:No installed font", "ignore:Glyph")
@pytest.mark.parametrize(
    ("kind", "n_dims"), [*product(["blocs", "groups", "compare"], [1, 2, 3]), ("raters", 2)]
)
def test_each_has_tables_a_plot_and_html_in_which_text_stays_text(fit_around, kind, n_dims):
    x = np.random.default_rng(0).normal(size=(9, n_dims))
    labels = [f"{ODD}{i}" for i in range(9)]
    fit = fit_around(x, labels=labels)
    result = {
        "blocs": fit.blocs,
        "groups": lambda: fit.groups([ODD, "b", "c"] * 3),
        "compare": lambda: bmds.compare(fit, fit_around(x + np.eye(9, n_dims), labels=labels)),
        "raters": lambda: fit.raters({ODD: pdist(x * [1, 2]), "b": pdist(x)}),
    }[kind]()
    page = result._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page and "<img" in page
    assert "<script>" in repr(result) and "\x1b" not in repr(result)
    assert all(isinstance(table, pd.DataFrame) for table in result.tables.values())
    assert pickle.loads(pickle.dumps(result)).table.equals(result.table)
    plt.switch_backend("agg")
    assert result.plot().collections
    plt.close("all")
