import numpy as np
import pytest

import bmds
from bmds.diagnostics.monitor import Monitor, monitored_pairs
from bmds.sampling import reading
from bmds.sampling.draws import Draws
from bmds.sampling.reading import MOST_MEMORY, read

N, LADDERS, LENGTH = 20, 8, 128
MONITOR = Monitor(tuple(map(str, range(N))), monitored_pairs(N), np.empty((0, 2), int))


def independent():
    """(ladders, draws, 1, objects), in a row and well apart."""
    return 100.0 * np.arange(N) + np.random.default_rng(0).normal(size=(LADDERS, LENGTH, 1, N))


def reading_of(x, to_plan=True, lanes=0):
    tau = np.random.default_rng(1).normal(size=LADDERS * LENGTH)
    lanes = np.broadcast_to(lanes, (LADDERS, LENGTH))
    return read(MONITOR, Draws(x.reshape(-1, 1, N), {"tau": tau}), lanes, to_plan)


def test_a_drifting_start_does_not_lengthen_the_forecast_or_hide_a_slow_quantity():
    x = independent()
    assert reading_of(x)[0].ess == reading_of(x, to_plan=False)[0].ess
    x[:, : LENGTH // 2] *= 1.1
    (planned, _), (plain, _) = reading_of(x), reading_of(x, to_plan=False)
    assert plain.ess < LADDERS * LENGTH / 20 and planned.ess > LADDERS * LENGTH / 4
    assert planned.least_ess == plain.least_ess


def test_a_brief_drift_that_ladders_share_is_seen_and_a_rare_far_site_is_not_taken_for_one():
    x = independent()
    x[:2, :3, :, 7] += 50
    assert not reading_of(x)[0].unsettled
    x[:, :3, :, 7] += 50
    found, _ = reading_of(x)
    assert found.unsettled and not found.stuck


@pytest.mark.parametrize("to_plan", [True, False])
def test_an_object_on_which_ladders_disagree_is_stuck_and_singled_out(to_plan):
    x = independent()
    assert not reading_of(x, to_plan)[0].stuck
    x[::2, :, :, 7] += 20
    found, slowness = reading_of(x, to_plan)
    assert found.stuck and slowness[7] > 20 * np.delete(slowness, 7).max()


@pytest.mark.parametrize("shares", [[0.25] * 4, [0.6, 0.3, 0.09, 0.01]])
def test_replicas_that_take_turns_in_their_own_modes_are_seen_though_the_ladders_agree(shares):
    lanes = np.random.default_rng(2).choice(4, (LADDERS, LENGTH), p=shares)
    x = independent()
    x[:, :, 0, :5] += 5 * (lanes[..., None] == 1)
    frozen, _ = reading_of(x, lanes=lanes)
    assert not frozen.stuck and frozen.ess > LADDERS * LENGTH / 2
    assert frozen.memory > 5 * MOST_MEMORY

    # The same draws, from replicas that do pass between the modes.
    assert reading_of(x, lanes=np.roll(lanes, 1, axis=0))[0].memory < MOST_MEMORY


def test_the_verdict_is_false_while_replicas_remember_their_starts(monkeypatch):
    D = bmds.datasets.eurodist()
    assert bmds.bayesian_mds(D, seed=1, effort=1e-4).converged
    monkeypatch.setattr(reading, "_memory", lambda values, lanes: np.full(len(values), 0.1))
    with pytest.warns(bmds.ConvergenceWarning, match="stuck"):
        fit = bmds.bayesian_mds(D, seed=1, effort=1e-4)
    assert fit.diagnostics.ess_bulk > fit.diagnostics.limits.ess_bulk and not fit.converged
