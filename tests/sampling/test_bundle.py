import numpy as np
import pytest

from bmds.kernels.lanes import LANES
from bmds.kernels.state import Trace
from bmds.sampling.bundle import Bundle, ending, from_draws, joined


@pytest.mark.parametrize(("chains", "ladders"), [(1, 1), (1, 8), (2, 2), (2, 8)])
def test_replicas_restart_from_late_draws_of_every_ladder_in_their_own_chain(chains, ladders):
    rng, count = np.random.default_rng(0), 16
    labels = np.arange(ladders * count, dtype=float).reshape(ladders, count, 1)
    x, lanes = np.tile(labels[..., None], (2, 3)), np.zeros((ladders, count), int)
    trace = Trace(np.arange(count), x, np.tile(labels, 2), lanes)
    bundle = Bundle.starting_at(np.zeros((3, 2, LANES)), np.zeros((1, LANES)), [], [], rng)
    bundle.lanes[:] = rng.permutation(LANES)
    after = from_draws(bundle, trace, chains)
    assert after.x.shape == bundle.x.shape and np.all(after.x == after.parameters)
    ladder, draw = divmod(after.parameters[0, bundle.lanes].astype(int), count)
    assert np.array_equal(ladder * chains // ladders, np.arange(LANES) * chains // LANES)
    assert set(ladder) == set(range(ladders)) and draw.min() >= count // 2


def trace_of(sweeps):
    """Two ladders, whose draws hold their sweep; the second's are negative."""
    labels = np.outer([1, -1], sweeps)[:, :, None]
    return Trace(sweeps, np.tile(labels[..., None], (2, 3)), labels, labels[..., 0])


@pytest.mark.parametrize(
    ("sweeps", "count", "expected"),
    [(40, 4, [69, 79, 89, 99]), (40, 2, [79, 99]), (20, 5, [89, 99]), (0, 0, [])],
)
def test_a_round_goes_on_from_distinct_late_draws_of_the_same_ladder(sweeps, count, expected):
    end = ending(trace_of(np.arange(9, 100, 10)), sweeps, count)
    whole, right = joined(end, trace_of(np.array([4, 9]))), trace_of(np.array([*expected, 4, 9]))
    assert np.array_equal(whole.x, right.x) and np.array_equal(whole.parameters, right.parameters)
    assert np.array_equal(whole.lanes, right.lanes)
    assert ending(whole, 15, 9).parameters[0].ravel().tolist() == [*expected[-1:], 4, 9]
