import numba
import numpy as np
import pytest
from scipy import integrate, special, stats

from bmds.kernels.lanes import LANES, get, put
from bmds.kernels.special import exp2, log2, minus_log_normal_cdf, rough_reciprocal
from bmds.kernels.stream import (
    STREAM,
    lane_normal,
    lane_uniform,
    new_lane_streams,
    new_stream,
    uniform,
)
from bmds.moves.gamma import truncated_gamma


@numba.njit
def lane_functions(x, logs, powers, cdfs, reciprocals):
    for at in range(x.size // LANES):
        put(logs, at, log2(get(x, at)))
        put(powers, at, exp2(get(x, at) - 120.0))
        put(reciprocals, at, rough_reciprocal(get(x, at)))
        put(cdfs, at, minus_log_normal_cdf(get(x, at)))


@pytest.mark.parametrize(
    ("dtype", "log_error", "cdf_error"), [(np.float32, 2e-5, 2e-5), (np.float64, 1e-12, 1e-10)]
)
def test_vector_functions_meet_their_stated_errors(dtype, log_error, cdf_error):
    ranges = np.geomspace(1e-9, 1e9, 2**15), np.linspace(0, 9, 2**15), np.linspace(0, 240, 2**15)
    x = np.concatenate(ranges).astype(dtype)
    logs, powers, cdfs, reciprocals = np.empty((4, len(x)), dtype)
    lane_functions(x, logs, powers, cdfs, reciprocals)
    assert abs((reciprocals * x)[x > 0] - 1).max() < 0.06
    assert np.isfinite(logs).all()
    assert abs(logs[x > 0] - np.log2(x[x > 0].astype(float))).max() < log_error
    assert abs(cdfs + special.log_ndtr(x.astype(float))).max() < cdf_error
    exact = np.exp2(np.clip(x - dtype(120), -100, 100), dtype=float)
    assert abs(powers / exact - 1).max() < 32 * np.finfo(dtype).eps


@numba.njit
def lane_draws(streams, uniforms, normals):
    for at in range(len(uniforms)):
        put(uniforms, at, lane_uniform(streams))
    for at in range(len(normals)):
        put(normals, at, lane_normal(streams))


def xoshiro128_plus(a, b, c, d):
    """From the reference implementation."""
    while True:
        yield (a + d) % 2**32
        t, c, d = (b << 9) % 2**32, c ^ a, d ^ b
        b, a = b ^ c, a ^ d
        c, d = c ^ t, (d << 11) % 2**32 | d >> 21


def test_each_lane_is_a_xoshiro_generator_that_never_gives_0_or_1():
    streams = new_lane_streams(np.random.default_rng(0))
    generators, draws = [xoshiro128_plus(*s) for s in streams.T.tolist()], np.empty((200, LANES))
    lane_draws(streams, draws, draws[:0])
    expected = [[(next(words) >> 8 | 1) / 2**24 for words in generators] for _ in draws]
    assert np.array_equal(draws, expected)


def test_lanes_draw_independent_uniforms_and_normals():
    uniforms, normals = np.empty((2, 50_000, LANES))
    lane_draws(new_lane_streams(np.random.default_rng(1)), uniforms, normals)
    for draws, law in [(uniforms, stats.uniform), (normals, stats.norm)]:
        assert stats.kstest(draws.ravel(), law.cdf).pvalue > 1e-4
        correlations = np.corrcoef(np.hstack([draws[1:], draws[:-1]]).T) - np.eye(2 * LANES)
        assert abs(correlations).max() < 5 / np.sqrt(len(draws))
    for moment, expected in [(normals**2, 1), (normals**4, 3), (abs(normals) > 3.5, 4.65e-4)]:
        assert abs(moment.mean() - expected) < 4 * stats.sem(moment.ravel())


@numba.njit
def uniforms(streams, count):
    return np.array([uniform(streams[0]) for _ in range(count)])


def test_the_stream_is_numpys_sfc64():
    streams = np.array([new_stream(np.random.default_rng(1))], STREAM)
    generator = np.random.SFC64()
    generator.state = generator.state | {"state": {"state": streams.view(np.uint64).copy()}}
    assert np.array_equal(uniforms(streams, 1000), np.random.Generator(generator).random(1000))


@numba.njit
def gammas(streams, shape, rate, low, high):
    return np.array([truncated_gamma(streams[0], shape, rate, low, high) for _ in range(20_000)])


@pytest.mark.parametrize(
    ("shape", "rate", "low", "high"),
    [
        (1.5, 0.4, 0, 10),  # one pair
        (1.5, 0.0, 0, 10),  # which is fitted exactly
        (1.001, 0.3, 0, 10),  # and is very hot
        (34, 9, 0, 10),
        (34, 3.3, 0, 10),  # the mode at the bound
        (34, 9, 0, np.inf),
        (48_000, 3_900, 0, 10),  # the bound over 40 SDs into the tail
        (2.5e7, 1e-3, 0, 10),  # and 5,000
        (500, 1e-4, 0, 1e7),
        (34, 9, 3.2, 4.1),  # both bounds cut
        (34, 11, 3, 10),  # the mode at the floor
        (34, 900, 3, 10),  # and far below it
        (3, 1, 4.99, 5),
    ],
)
def test_truncated_gamma_matches_quadrature(shape, rate, low, high):
    streams = np.array([new_stream(np.random.default_rng(2))], STREAM)
    draws = gammas(streams, *map(float, (shape, rate, low, high)))
    assert draws.min() > low and draws.max() <= high
    spread = np.ptp(draws)
    ends = max(draws.min() - spread, low, 1e-9), min(draws.max() + spread, high)
    grid = np.linspace(*ends, 200_001)
    log_density = (shape - 1) * np.log(grid / grid[-1]) - rate * grid
    cdf = integrate.cumulative_trapezoid(np.exp(log_density - log_density.max()), grid, initial=0)
    assert stats.kstest(draws, lambda t: np.interp(t, grid, cdf / cdf[-1])).pvalue > 1e-4
