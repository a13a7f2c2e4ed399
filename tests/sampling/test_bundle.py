import numpy as np
import pytest

from bmds.kernels.lanes import LANES
from bmds.kernels.state import Trace
from bmds.sampling.bundle import Bundle, from_draws


@pytest.mark.parametrize(("chains", "ladders"), [(1, 1), (1, 8), (2, 2), (2, 8)])
def test_replicas_restart_from_late_draws_of_every_ladder_in_their_own_chain(chains, ladders):
    rng, count = np.random.default_rng(0), 16
    labels = np.arange(ladders * count, dtype=float).reshape(ladders, count, 1)
    trace = Trace(np.arange(count), np.tile(labels[..., None], (2, 3)), np.tile(labels, 2))
    bundle = Bundle.starting_at(np.zeros((3, 2, LANES)), np.zeros((1, LANES)), [], [], rng)
    bundle.lanes[:] = rng.permutation(LANES)
    after = from_draws(bundle, trace, chains)
    assert after.x.shape == bundle.x.shape and np.all(after.x == after.parameters)
    ladder, draw = divmod(after.parameters[0, bundle.lanes].astype(int), count)
    assert np.array_equal(ladder * chains // ladders, np.arange(LANES) * chains // LANES)
    assert set(ladder) == set(range(ladders)) and draw.min() >= count // 2
