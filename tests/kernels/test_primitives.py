import numba
import numpy as np
import pytest
from scipy import integrate, special, stats

from bmds.kernels import lanes
from bmds.kernels.precision import truncated_gamma
from bmds.kernels.stream import STREAM, new_stream, uniform


@numba.njit
def lane_functions(x):
    logs, cdfs = np.empty_like(x), np.empty_like(x)
    for start in range(0, x.size, lanes.LANES):
        lanes.store(logs, start, lanes.log2(lanes.load(x, start)))
        lanes.store(cdfs, start, lanes.log_normal_cdf(lanes.load(x, start)))
    return logs, cdfs


@pytest.mark.parametrize(
    ("dtype", "log_error", "cdf_error"), [(np.float32, 2e-5, 1e-6), (np.float64, 1e-12, 1e-12)]
)
def test_vector_functions_meet_their_stated_errors(dtype, log_error, cdf_error):
    x = np.concatenate([np.geomspace(1e-9, 1e9, 2**15), np.linspace(0, 9, 2**15)]).astype(dtype)
    logs, cdfs = lane_functions(x)
    assert np.isfinite(logs).all()
    assert abs(logs[x > 0] - np.log2(x[x > 0].astype(float))).max() < log_error
    assert abs(cdfs - special.log_ndtr(x.astype(float))).max() < cdf_error


@numba.njit
def uniforms(streams, count):
    return np.array([uniform(streams[0]) for _ in range(count)])


def test_the_stream_is_numpys_sfc64():
    streams = np.array([new_stream(np.random.default_rng(1))], STREAM)
    generator = np.random.SFC64()
    generator.state = generator.state | {"state": {"state": streams.view(np.uint64).copy()}}
    assert np.array_equal(uniforms(streams, 1000), np.random.Generator(generator).random(1000))


@numba.njit
def gammas(streams, shape, rate, bound):
    return np.array([truncated_gamma(streams[0], shape, rate, bound) for _ in range(20_000)])


@pytest.mark.parametrize(
    ("shape", "rate", "bound"),
    [
        (1.5, 0.4, 10),  # one pair
        (1.5, 0.0, 10),  # which is fitted exactly
        (34, 9, 10),
        (34, 3.3, 10),  # the mode at the bound
        (34, 9, np.inf),
        (48_000, 3_900, 10),  # the bound over 40 SDs into the tail
        (2.5e7, 1e-3, 10),  # and 5,000
        (500, 1e-4, 1e7),
    ],
)
def test_truncated_gamma_matches_quadrature(shape, rate, bound):
    draws = gammas(np.array([new_stream(np.random.default_rng(2))], STREAM), shape, rate, bound)
    assert draws.min() > 0 and draws.max() <= bound
    spread = np.ptp(draws)
    grid = np.linspace(max(draws.min() - spread, 1e-9), min(draws.max() + spread, bound), 200_001)
    log_density = (shape - 1) * np.log(grid / grid[-1]) - rate * grid
    cdf = integrate.cumulative_trapezoid(np.exp(log_density - log_density.max()), grid, initial=0)
    assert stats.kstest(draws, lambda t: np.interp(t, grid, cdf / cdf[-1])).pvalue > 1e-4
