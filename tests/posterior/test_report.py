import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np

import bmds
from bmds.data.observations import Observations
from bmds.posterior.verdict import describe_two_positions, explain
from bmds.model.model import Model


def words(fit):
    return " ".join(str(fit).split())


def with_two_positions(fit, label):
    data = replace(fit.model.observations, labels=(label, *fit.labels[1:]))
    draws = fit.draws.copy()
    draws[::2, 0] += 50
    return replace(fit, model=replace(fit.model, observations=data), draws=draws)


def test_text_and_html_give_the_same_facts(any_fit):
    page = " ".join(ElementTree.fromstring(any_fit._repr_html_()).itertext())
    assert page.split() == str(any_fit).split()
    for fact in [
        "8 objects",
        "26 of 28 used",
        "dropped: 1 missing, 1 negative",
        f"Sigma {any_fit.sigma:.3g}, residual SD {any_fit.residual_sd:.3g}",
        f"Stress {any_fit.stress:.3f}",
        f"SD {any_fit.prior_sd:.3g}",
        "Converged" if any_fit.converged else explain(any_fit),
    ]:
        assert fact in words(any_fit)
    assert "nan" not in words(any_fit)


def test_the_model_is_described(fit_of_kind):
    assert "3 coordinates pinned, 1 bounded" in words(fit_of_kind("pinned"))
    normal = words(fit_of_kind("normal"))
    assert "with weights" in normal and "tau Gamma" in normal and "bound" not in normal
    assert "too few to judge" in words(fit_of_kind("one draw"))


def test_the_bound_is_named_only_when_it_binds(plain_fit):
    close, loose = (
        replace(plain_fit, parameters=plain_fit.parameters | {"sse": np.full(400, 26 * sd**2)})
        for sd in (0.3, 0.33)
    )
    assert "at its bound of 0.316" in words(close)
    assert "bound" not in words(loose)


def test_two_positions_are_named_once_whatever_the_verdict(plain_fit):
    fit = with_two_positions(plain_fit, "A")
    mixing = fit.diagnostics.mixing
    for r_hat in (1.0, 2.0):
        ones = np.ones_like(mixing.r_hat)
        judged = mixing._replace(r_hat=r_hat * ones, ess_bulk=400 * ones)
        fit = replace(fit, diagnostics=replace(fit.diagnostics, mixing=judged))
        assert ("Converged" in words(fit)) == (r_hat == 1)
        assert words(fit).count(describe_two_positions(fit)) == 1


def test_labels_stay_text(plain_fit):
    fit = with_two_positions(plain_fit, "<b>R&D</b>\x1b[2J")
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in fit._repr_html_()
    assert r"<b>R&D</b>\x1b[2J" in str(fit)


def test_a_large_sparse_fit_needs_no_square_table(plain_fit):
    n, rng = 100_000, np.random.default_rng(0)
    labels = tuple(f"object {i}" for i in range(n))
    first = np.arange(n - 1, dtype=np.int32)
    model = Model(Observations(labels, first, first + 1, np.ones(n - 1)), 2, noise="normal")
    draws = rng.normal(size=(4, n, 2))
    fit = bmds.Fit(
        model, plain_fit.run, draws, {"tau": np.ones(4), "sse": np.ones(4)}, plain_fit.diagnostics
    )
    fit.summary().head()  # pandas loads outside the traced part
    tracemalloc.start()
    try:
        assert "99,999 of 4,999,950,000 used" in words(fit)
        assert len(fit.worst_fitting()) == 10
        assert fit.distances(labels, labels[-1]).shape == (4, n)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300e6  # one byte for each pair would be 5 GB
