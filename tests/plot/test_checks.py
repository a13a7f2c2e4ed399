from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bmds
from bmds.dimensions import DimensionChoice


def drawn(ax):
    return np.concatenate([line.get_ydata() for line in ax.lines])


def test_traces_draw_each_chain(cities):
    ax = bmds.plot.traces(cities, of=("Paris", "Rome"))
    assert len(ax.lines) == cities.chains
    assert drawn(ax) == pytest.approx(cities.distances("Paris", "Rome"))
    assert drawn(bmds.plot.traces(cities, of="sigma")).mean() == pytest.approx(cities.sigma)
    with pytest.raises(ValueError, match="pair of objects"):
        bmds.plot.traces(cities, of=["Paris"])


def test_parameters_are_traced_by_name():
    fit = bmds.fit(bmds.datasets.eurodist(), threads=1)
    slopes = fit.parameters["slopes"]
    assert drawn(bmds.plot.traces(fit, of="slopes[2]")) == pytest.approx(slopes[:, 2])
    with pytest.raises(ValueError, match=r"a parameter .*'slopes\[0\]'"):
        bmds.plot.traces(fit, of="slopes")
    r_hat = np.arange(len(fit.diagnostics.mixing.r_hat))
    judged = replace(fit.diagnostics, mixing=fit.diagnostics.mixing._replace(r_hat=r_hat))
    assert bmds.plot.traces(replace(fit, diagnostics=judged)).get_ylabel() == judged.parameters[-1]


def test_the_default_trace_is_the_worst(senate):
    assert f"R-hat {senate.diagnostics.r_hat:.2f}," in bmds.plot.traces(senate).get_title("right")


def test_the_ring_is_on_the_first_bar_to_reach_the_highest_score():
    columns = {"score": [-3, -1.1, -1], "shortfall": [2, 0.1, 0], "tolerance": [0.4, 0.2, 0]}
    ax = DimensionChoice(pd.DataFrame(columns, index=[1, 2, 4])).plot()
    assert ax.lines[-1].get_xydata().tolist() == [[2, -1.1]]
    assert [bar[1, 1] >= -1 for bar in ax.collections[0].get_segments()] == [False, True, True]
