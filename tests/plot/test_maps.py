import io
import pickle
import subprocess
import sys
import warnings
from dataclasses import replace
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import bmds
from bmds import plot
from bmds.errors import InputWarning
from bmds.plot.intervals import credible_intervals
from bmds.posterior.configuration import configuration

pytestmark = pytest.mark.filterwarnings("ignore::bmds.ConvergenceWarning")
FIT_PLOTS = [plot.map, plot.ranks, plot.shepard, plot.traces]


def names(ax):
    ax.figure.canvas.draw()
    return [text for text in ax.texts if text.get_visible()]


def markers(ax):
    """Each marker's colour, by position."""
    layers = [layer for layer in ax.collections if layer.get_zorder() in (0.5, 3)]
    return {tuple(xy): tuple(c.get_facecolor()[0][:3]) for c in layers for xy in c.get_offsets()}


def test_the_map_shows_the_configuration_on_equal_scales(cities):
    ax = plot.map(cities, level=None)
    assert set(markers(ax)) == set(map(tuple, cities.configuration))
    assert {text.get_text(): text.xy for text in names(ax)} == dict(
        zip(cities.labels, map(tuple, cities.configuration), strict=True)
    )
    across, up = np.diff(ax.transData.transform([[0, 0], [1, 1]]), axis=0)[0]
    assert across == pytest.approx(up, rel=0.01)


@pytest.mark.parametrize("labels", ["auto", True])
@pytest.mark.parametrize("size", [(6.5, 4), (4, 3), (12, 8)])
def test_names_stay_apart_and_inside_at_any_size(senate, size, labels):
    ax = plot.map(senate, labels=labels)
    ax.figure.set_size_inches(size)
    boxes = [text.get_window_extent() for text in names(ax)]
    assert len(boxes) >= 5
    assert not any(
        a.overlaps(b) for a, b in combinations([*boxes, ax.get_legend().get_tightbbox()], 2)
    )
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_chosen_names_are_all_shown(senate):
    ax = plot.map(senate, labels={"OBAMA (D IL)": "Obama", 0: "First"})
    assert [text.get_text() for text in names(ax)] == ["Obama", "First"]
    assert not names(plot.map(senate, labels=False))


def test_groups_match_by_label_and_parties_keep_their_colours(senate):
    parties = bmds.datasets.senate109_parties()
    forms = [list(parties), parties[::-1], parties.to_dict(), parties.astype("category")]
    first, *others = (markers(plot.map(senate, groups=form, level=None)) for form in forms)
    assert all(other == first for other in others)
    strongest = [np.argmax(first[tuple(xy)]) for xy in senate.configuration]
    assert strongest == [{"R": 0, "Indep": 1, "D": 2}[party] for party in parties]


@pytest.mark.parametrize("draw", [plot.map, plot.ranks])
def test_labels_stay_text(draw):
    labels = ["$x$", "_a", r"$\bad{$", "<b>&"]
    D = pd.DataFrame(bmds.datasets.eurodist().to_numpy()[:4, :4], labels, labels)
    fit, svg = bmds.bayesian_mds(D, method="slice", threads=1), io.StringIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        draw(fit, groups=labels).figure.savefig(svg, format="svg")
    for label in ["$x$", "_a", r"$\bad{$", "&lt;b&gt;&amp;"]:
        assert svg.getvalue().count(f">{label}</text>") == 2  # as a name and in the legend
    plot.traces(fit, of=(2, 1)).figure.canvas.draw()


def test_three_dimensions_and_one(cities):
    D = bmds.datasets.eurodist()
    solid, line = (bmds.bayesian_mds(D, k, method="slice", threads=1) for k in (3, 1))
    ax = plot.map(solid, dims=(3, 1), level=None)
    assert set(markers(ax)) == set(map(tuple, solid.configuration[:, [2, 0]]))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Dimension 3", "Dimension 1")
    assert {tick.get_text() for tick in plot.map(line).get_yticklabels()} == set(D.index)


def test_regions_stop_at_sign_bounds(cities):
    lower, upper = cities.model.bounds
    lower[0, 1] = 0
    draws = cities.draws.copy()
    draws[:, 0, 1] = np.abs(draws[:, 0, 1] - draws[:, 0, 1].mean())
    ax = plot.map(
        replace(cities, draws=draws, model=replace(cities.model, lower=lower, upper=upper)),
        regions=True,
    )
    (regions,) = (layer for layer in ax.collections if len(layer.get_paths()) == 21)
    assert regions.get_paths()[0].vertices[:, 1].min() == 0


def regions_drawn(ax):
    return next((c.get_paths() for c in ax.collections if c.get_zorder() == 1), [])


def test_a_tangle_of_regions_is_thinned_and_says_so(cities):
    noise = np.random.default_rng(0).normal(0, 400, cities.draws.shape)
    loose = replace(cities, draws=cities.positions + noise)
    ax = plot.map(loose)
    paths = regions_drawn(ax)
    assert f"({len(paths)} of 21 shown)" in ax.get_legend().texts[0].get_text()
    assert not any(a.intersects_path(b) for a, b in combinations(paths, 2))
    assert loose.regions(objects="auto")["object"].nunique() == len(paths)
    for choice, count in [(True, 21), (["Rome", "Paris"], 2), ("Rome", 1), (False, 0)]:
        assert len(regions_drawn(plot.map(loose, regions=choice))) == count
    assert len(regions_drawn(plot.map(replace(loose, draws=cities.positions + noise / 20)))) == 21


def test_objects_without_groups_share_a_colour(cities):
    assert len(set(markers(plot.map(cities)).values())) == 1


@pytest.mark.parametrize("option", ["groups", "values"])
@pytest.mark.parametrize("draw", [plot.map, plot.ranks])
def test_a_numeric_variable_gets_a_colour_bar(cities, draw, option):
    values = pd.Series([np.nan, *np.linspace(2, 7, 20)], cities.labels, name="$pH$")
    ax = draw(cities, **{option: values})
    (bar,) = ax.child_axes
    assert (bar.get_ylabel(), bar.get_ylim()) == ("$pH$", (2, 7))
    assert len(np.unique(ax.collections[0].get_facecolor(), axis=0)) == 20
    assert ax.get_legend().texts[0].get_text() == "No value"


def test_a_few_whole_numbers_are_groups(cities):
    ax = plot.map(cities, groups=[np.nan, *[100, 200] * 10], level=None)
    assert [text.get_text() for text in ax.get_legend().texts] == ["100", "200", "No group"]


def test_outlines_surround_their_groups(senate):
    parties = bmds.datasets.senate109_parties()
    ax, table = plot.map(senate, groups=parties, outlines=True), senate.outlines(parties)
    for patch, (party, ring) in zip(ax.patches, table.groupby("group"), strict=True):
        assert patch.get_xy() == pytest.approx(ring[["x", "y"]].to_numpy())
        assert patch.get_path().contains_points(senate.configuration[parties == party]).all()


def test_arrows_point_where_the_covariates_rise(cities):
    x, y = cities.positions.T
    ax = plot.map(cities, arrows=cities.arrows({"east": x, "south": -y}))
    tips = {t.get_text(): np.subtract(t.xy, cities.configuration.mean(axis=0)) for t in names(ax)}
    assert tips["east"] / tips["east"][0] == pytest.approx([1, 0], abs=1e-9)
    assert tips["south"] / tips["east"][0] == pytest.approx([0, -1], abs=1e-9)
    boxes = [text.get_window_extent() for text in names(ax)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("draw", [plot.map, plot.ranks])
@pytest.mark.parametrize(("letter", "notes"), [("\U0001d49c", 0), ("\U00011f04", 1)])
def test_other_scripts_get_a_font_or_one_note(cities, draw, letter, notes):
    """Matplotlib's own STIX fonts have the first letter. No common font has the second."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ax = draw(cities, labels={label: letter + label for label in cities.labels})
        ax.figure.savefig(io.BytesIO())
    assert [warning.category for warning in caught] == [InputWarning] * notes


def test_a_notebook_shows_the_map_and_opens_no_window(cities):
    assert '<img src="data:image/png;base64,iVBOR' in cities._repr_html_()
    assert not mpl.pyplot.get_fignums()


def test_ranked_rows_agree_with_the_summary(cities):
    ax, table = plot.ranks(cities, dim=2, level=0.9), cities.summary(0.9).sort_values("D2")
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list(table.index)
    segments = np.array(sorted(ax.collections[1].get_segments(), key=lambda line: line[0, 1]))
    assert segments[:, :, 0] == pytest.approx(table[["D2_lower", "D2_upper"]].to_numpy())


def test_rows_too_close_to_name_get_some_names(senate):
    ax = plot.ranks(senate, mpl.pyplot.subplots()[1])
    assert ax.get_ylabel() == "Rank"
    assert 5 <= len(names(ax)) <= 24


def test_two_places_get_two_intervals():
    rng = np.random.default_rng(0)
    draws = rng.normal(0, 0.1, (1000, 1)) + np.where(rng.random((1000, 1)) < 0.7, 1, -1)
    centres, owners, ends = credible_intervals(draws, 0.95)
    assert list(owners) == [0, 0]
    assert centres == pytest.approx([1], abs=0.02)
    assert pytest.approx(np.array([[0.8, 1.2], [-1.2, -0.8]]), abs=0.06) == ends.T


@pytest.mark.parametrize("n_dims", [1, 2])
def test_unfolding_colours_the_respondents_that_were_kept(n_dims):
    rng = np.random.default_rng(0)
    P = np.linalg.norm(rng.normal(size=(40, 1, 2)) - rng.normal(size=(6, 2)), axis=2)
    P[0] = np.nan
    result = bmds.bayesian_unfolding(P, n_dims, 100, method="slice", threads=1)
    ax = plot.unfolding(result, groups=["gone", "a", *"b" * 38], colors={"a": "red"})
    assert [text.get_text() for text in names(ax)] == result.stimulus_labels
    assert [text.get_text() for text in ax.get_legend().texts][:3] == ["a", "b", "Stimuli"]
    if n_dims == 2:
        points = configuration(result.fit, 6)
        assert markers(ax)[tuple(points[6])] == (1, 0, 0)
        assert all(
            path.contains_point(xy) for path, xy in zip(regions_drawn(ax), points, strict=False)
        )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("draw", FIT_PLOTS)
def test_two_objects_and_a_single_draw(draw):
    fit = bmds.bayesian_mds([[0, 1], [1, 0]], 1, 1, method="slice", chains=1, threads=1)
    ax = draw(fit)
    ax.figure.canvas.draw()
    assert np.isfinite(ax.viewLim.bounds).all()


@pytest.mark.parametrize("draw", FIT_PLOTS)
def test_plots_use_the_axes_given_and_leave_settings_alone(cities, draw):
    before, ax = dict(mpl.rcParams), Figure().subplots()
    assert draw(cities, ax) is ax
    pickle.loads(pickle.dumps(ax.figure)).savefig(io.BytesIO(), format="pdf", bbox_inches="tight")
    assert dict(mpl.rcParams) == before
    assert not mpl.pyplot.get_fignums()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 95}, "between 0 and 1"),
        ({"dims": (0, 1)}, "at least 1"),
        ({"dims": (1, 3)}, "no dimension 3"),
        ({"dims": (1, 1)}, "two different"),
        ({"labels": ["Pariss"]}, "Did you mean 'Paris'"),
        ({"groups": ["a", "b"]}, "2 values for 21"),
        ({"groups": {"Paris": "a"}}, "no entry for 'Athens'"),
        ({"groups": "party"}, "one value for each object"),
        ({"groups": ["a"] * 21, "colors": {"b": "red"}}, "none of the groups"),
        ({"groups": ["a"] * 21, "values": range(21)}, "not both"),
        ({"values": ["a"] * 21}, "'Athens' has 'a'"),
        ({"outlines": True}, "given as groups"),
        ({"arrows": [1, 2]}, "takes the table"),
        ({"regions": ["Pariss"]}, "Did you mean 'Paris'"),
        ({"ax": "left"}, "matplotlib Axes"),
    ],
)
def test_bad_options_are_refused_before_a_figure_opens(cities, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        plot.map(cities, **options)
    assert not mpl.pyplot.get_fignums()


@pytest.mark.parametrize(
    "draw", [*FIT_PLOTS, plot.unfolding, plot.dimensions, plot.changes, plot.raters]
)
def test_the_wrong_kind_of_result_is_refused(draw):
    with pytest.raises(TypeError, match="not ndarray"):
        draw(np.eye(3))


def test_a_missing_matplotlib_is_explained():
    code = "import sys, bmds; sys.modules['matplotlib'] = None; bmds.plot"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "bmds.plot needs matplotlib" in run.stderr
