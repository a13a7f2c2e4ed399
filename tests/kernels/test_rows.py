import platform
import re

import numba
import numpy as np
import pytest
from scipy import special

from bmds.data.observations import Observations
from bmds.kernels.chain import one_replica
from bmds.kernels.pointer import pointer_to
from bmds.kernels.rows import row_misfit
from bmds.sampling import layout
from bmds.sampling.chain import Chain, working_copy
from bmds.model.model import Model


@numba.njit(_nrt=False)
def misfit_of_first(target, replicas):
    return row_misfit(pointer_to(target), pointer_to(one_replica(pointer_to(replicas), 0)), 0)


def star(partners, sigma, tau_max, noise="lognormal"):
    """One object observed against many: the longest row, without the rest of its matrix."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(partners + 1, 2)) / 2
    d, errors = np.linalg.norm(x[1:] - x[0], axis=1), sigma * rng.normal(size=partners)
    values = d * np.exp(errors) if noise == "lognormal" else abs(d + errors)
    second = np.arange(1, partners + 1, dtype=np.int32)
    labels = tuple(map(str, range(partners + 1)))
    return x, Model(Observations(labels, 0 * second, second, values), 2, 1.0, tau_max, noise)


@pytest.mark.parametrize(
    ("noise", "tau"),
    [("lognormal", layout.SINGLE_MOST_TAU), ("lognormal", 10.0), ("normal", 4.0), ("normal", 1e4)],
)
def test_float32_decides_moves_within_a_hundredth_at_its_limits(noise, tau):
    x, model = star(layout.SINGLE_LONGEST_ROW, tau**-0.5, tau, noise)
    target, unit, rng = layout.lay_out(model), layout.unit_of(model), np.random.default_rng(1)
    assert target.observed.dtype == np.float32
    scaled_tau = tau * unit**2 if noise == "normal" else tau
    chain = Chain.starting_at(x / unit, scaled_tau, target, rng)
    replicas = working_copy(chain, target, 0)
    errors = []
    for _ in range(300):  # positions that a move could reach: out to several conditional SDs
        spread = 4 / np.sqrt(tau * layout.SINGLE_LONGEST_ROW)
        replicas.x[0, :, 0] = (x[0] + spread * rng.normal(size=2)) / unit
        points = unit * replicas.x[0, :, : len(x)].T.astype(float)
        d, delta = np.linalg.norm(points[1:] - points[0], axis=1), model.observations.values
        if noise == "lognormal":
            exact = -tau / 2 * np.sum(np.log(d / delta) ** 2)
        else:
            exact = -np.sum(tau / 2 * (d - delta) ** 2 + special.log_ndtr(d * tau**0.5))
        errors.append(-scaled_tau / 2 * misfit_of_first(target, replicas) - exact)
    assert np.ptp(errors) < 0.01  # a move is decided by a difference of two densities


@pytest.mark.parametrize(
    ("partners", "sigma", "tau_max"),
    [
        (layout.SINGLE_LONGEST_ROW + 1, 0.3, 10),
        (100, 0.3, layout.SINGLE_MOST_TAU + 1),
        (100, 5, 10),
    ],
    ids=["long rows", "high tau", "wide range"],
)
def test_float64_takes_over_beyond_them(partners, sigma, tau_max):
    assert layout.lay_out(star(partners, sigma, tau_max)[1]).observed.dtype == np.float64


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="reads x86 assembly")
def test_the_row_loop_is_vectorised():
    x, model = star(100, 0.3, 10)
    target = layout.lay_out(model)
    chain = Chain.starting_at(x, 1.0, target, np.random.default_rng(0))
    misfit_of_first(target, working_copy(chain, target, 0))
    assembly = misfit_of_first.inspect_asm(misfit_of_first.signatures[0])
    assert re.search(r"cvtdq2ps\s.*[yz]mm", assembly)  # the logarithm's exponent, 8 or 16 at once
    assert re.search(r"vfmadd\d+ps\s.*[yz]mm", assembly)
    assert not re.search(r"\$_?log2?f?\b", assembly)
