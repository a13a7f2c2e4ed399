import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import bmds
from bmds.data.observations import Observations
from bmds.errors import spelled
from bmds.model.model import Model
from bmds.model.normal import Normal
from bmds.posterior.verdict import describe_two_positions, explain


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
        "dropped: 1 missing (A and B), 1 negative (C and D)",
        f"Sigma {any_fit.sigma:.3g}",
        f"Stress {any_fit.nonmetric_stress:.3f} non-metric (R^2 {any_fit.r_squared:.3f})",
        f"{any_fit.stress:.3f} metric",
        "Intervals take the pairs' errors as independent",
        f"SD {any_fit.prior_sd:.3g}",
        "Converged" if any_fit.converged else spelled(explain(any_fit)),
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
    assert "at its bound" in words(close) and "tau_max" in words(close)
    assert "A larger <tau_max>" in " ".join(close.report(lambda term: f"<{term.name}>").split())
    assert "bound" not in words(loose)


def test_two_positions_are_named_once_whatever_the_verdict(plain_fit):
    fit = with_two_positions(plain_fit, "A")
    mixing = fit.diagnostics.mixing
    for r_hat in (1.0, 2.0):
        ones = np.ones_like(mixing.r_hat)
        judged = mixing._replace(r_hat=r_hat * ones, ess_bulk=400 * ones, ess_tail=400 * ones)
        fit = replace(fit, diagnostics=replace(fit.diagnostics, mixing=judged, stuck=False))
        assert ("Converged" in words(fit)) == (r_hat == 1)
        assert words(fit).count(describe_two_positions(fit)) == 1


def test_notes_on_the_input_are_shown(plain_fit):
    data = replace(plain_fit.model.observations, notes=("Left out: Vale.", "Ignored: state."))
    noted = replace(plain_fit, model=replace(plain_fit.model, observations=data))
    assert "Input Left out: Vale. Ignored: state." in words(noted)
    assert "Input" not in words(plain_fit)


def test_bmds_fit_shows_what_it_learned(europe_fit):
    draws = europe_fit.parameters
    most = europe_fit.labels[draws["specificity"].mean(axis=0).argmax()]
    for fact in [
        ", ".join(f"{slope:.2f}" for slope in np.median(draws["slopes"], axis=0)),
        f"Axes SDs {draws['axis_sd'][:, 0].mean():,.0f}",
        f"({most!r})",
        f"Sigma {europe_fit.sigma:.3g}",
        f"errors that pairs share (design effect {europe_fit.coverage.design_effect:.1f})",
    ]:
        assert fact in words(europe_fit)
    assert "Prior" not in words(europe_fit) and "nan" not in words(europe_fit)


@pytest.mark.parametrize(
    ("columns", "line"), [(12, "the 12 given were resampled"), (3, "from the matrix alone")]
)
def test_one_line_says_what_the_intervals_cover(columns, line):
    table = np.random.default_rng(0).random((12, columns))
    assert line in words(bmds.fit(table, metric="euclidean"))


def test_labels_stay_text(plain_fit):
    fit = with_two_positions(plain_fit, "<b>R&D</b>\x1b[2J")
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in fit._repr_html_()
    assert r"<b>R&D</b>\x1b[2J" in str(fit)


def test_a_large_sparse_fit_needs_no_square_table(plain_fit):
    n, rng = 100_000, np.random.default_rng(0)
    labels = tuple(f"object {i}" for i in range(n))
    first = np.arange(n - 1, dtype=np.int32)
    pairs = Observations(labels, first, first + 1, np.ones(n - 1))
    model = Model(pairs, 2, Normal(1.0), plain_fit.model.prior)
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
