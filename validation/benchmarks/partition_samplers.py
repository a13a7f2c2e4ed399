"""How well the sampler of blocs mixes, beside the ordered allocation sampler.

Run: python -m validation.benchmarks.partition_samplers

The rival is De Blasi and Gil-Leyva's (2023), with their permutation step, on the same model with
the same hyperpriors. It keeps each bloc's weight, mean and covariance, where ours integrates them
out. It allocates nothing and is written for the plane, to be quick. The two must also agree on the
posterior, which checks ours on more points than enumeration can.
"""

# ruff: noqa: NPY002  (inside Numba, np.random is the quick generator)

import math
import time

import arviz
import numba
import numpy as np

import bmds
from bmds.analysis import mixture

SWEEPS = 40_000
NU, MOST = 4.0, mixture.MOST_BLOCS


@numba.njit
def draw_atom(atom, sums, psi):
    """A mean, precision and half its log determinant, given a bloc's size and sums."""
    size, sx, sy, sxx, sxy, syy = sums
    kappa = 0.1 * psi + size
    a, b, c = (
        NU * psi + sxx - sx * sx / kappa,
        sxy - sx * sy / kappa,
        NU * psi + syy - sy * sy / kappa,
    )
    l11 = math.sqrt(c / (a * c - b * b))  # the Cholesky factor of the inverse
    l21, l22 = -b / c * l11, 1 / math.sqrt(c)
    first, second = np.random.chisquare(NU + size), np.random.chisquare(NU + size - 1)
    r11, r22 = l11 * math.sqrt(first), l22 * math.sqrt(second)  # Bartlett
    r21 = l21 * math.sqrt(first) + l22 * np.random.normal()
    dy = np.random.normal() / r22
    dx = (np.random.normal() - r21 * dy) / r11
    atom[0], atom[1] = sx / kappa + dx / math.sqrt(kappa), sy / kappa + dy / math.sqrt(kappa)
    atom[2], atom[3], atom[4] = r11, r21, r22


@numba.njit
def quadratic(atom, dx, dy):
    return (atom[2] * dx + atom[3] * dy) ** 2 + (atom[4] * dy) ** 2


@numba.njit
def log_hyper(log_psi, atoms, count):
    total = -0.5 * ((log_psi - math.log(0.1)) / 1.5) ** 2 + count * (NU + 1) * log_psi
    for atom in atoms[:count]:
        trace = atom[2] ** 2 + atom[3] ** 2 + atom[4] ** 2
        total -= 0.5 * math.exp(log_psi) * (NU * trace + 0.1 * quadratic(atom, atom[0], atom[1]))
    return total


@numba.njit
def log_partition(log_alpha, m, sums, count, n):
    alpha = math.exp(log_alpha)
    total = -m * math.log(2) + math.lgamma(m + 1) - math.lgamma(m - count + 1) - log_alpha**2 / 8
    for c in range(count):
        total += math.lgamma(sums[c, 0] + alpha) - math.lgamma(alpha)
    return total + math.lgamma(m * alpha) - math.lgamma(m * alpha + n)


@numba.njit
def pick(odds, count):
    drawn = np.random.random() * odds[:count].sum()
    for c in range(count - 1):
        drawn -= odds[c]
        if drawn < 0:
            return c
    return count - 1


@numba.njit
def ordered_allocation(x, member, sweeps):
    n, log_alpha, log_psi, m = len(x), 0.0, math.log(0.1), member.max() + 1
    atoms, sums, odds = np.zeros((MOST + 1, 5)), np.zeros((MOST + 1, 6)), np.zeros(MOST + 1)
    weights, rest, names = np.zeros(MOST + 1), np.ones(MOST + 2), np.zeros(MOST + 1, np.int64)
    order, partitions = np.arange(n), np.empty((sweeps, n), np.int8)
    for sweep in range(sweeps):
        np.random.shuffle(order)
        names[:], sums[:], count = -1, 0, 0
        for i in order:  # number the blocs in order of appearance
            if names[member[i]] < 0:
                names[member[i]], count = count, count + 1
            member[i], u, v = names[member[i]], x[i, 0], x[i, 1]
            for k, term in enumerate((1.0, u, v, u * u, u * v, v * v)):
                sums[member[i], k] += term
        partitions[sweep] = member
        for k in range(count, MOST + 1):
            odds[k - count] = log_partition(log_alpha, k, sums, count, n)
        odds[: MOST + 1 - count] = np.exp(odds[: MOST + 1 - count] - odds[0])
        m = count + pick(odds, MOST + 1 - count)
        new = log_alpha + 2.7 * np.random.normal()
        gain = log_partition(new, m, sums, count, n) - log_partition(log_alpha, m, sums, count, n)
        log_alpha = new if abs(new) < 8 and math.log(np.random.random()) < gain else log_alpha
        for c in range(count):
            draw_atom(atoms[c], sums[c], math.exp(log_psi))
        new = log_psi + np.random.normal() / math.sqrt(count)
        gain = log_hyper(new, atoms, count) - log_hyper(log_psi, atoms, count)
        log_psi = new if math.log(np.random.random()) < gain else log_psi
        alpha, later = math.exp(log_alpha), float(n)
        for c in range(m):  # sticks, and atoms for the components that are still unseen
            later -= sums[c, 0]
            stick = 1.0
            if c < m - 1:
                stick = np.random.beta(max(sums[c, 0], 1) + alpha, (m - c - 1) * alpha + later)
            weights[c], rest[c + 1] = rest[c] * stick, rest[c] * (1 - stick)
            if c >= count:
                draw_atom(atoms[c], sums[c], math.exp(log_psi))
        seen = 0
        for at, i in enumerate(order):
            own = member[i]
            if own == seen:  # a bloc's first member may leave only if the order survives
                ahead = at + 1
                while ahead < n and member[order[ahead]] < own:
                    ahead += 1
                if ahead < n and member[order[ahead]] != own:
                    seen += 1
                    continue
            sums[own, 0] -= 1
            choices = min(seen + 1, m)
            for c in range(choices):
                atom = atoms[c]
                misfit = quadratic(atom, x[i, 0] - atom[0], x[i, 1] - atom[1])
                prior = weights[c] if sums[c, 0] > 0 else rest[c]
                odds[c] = prior * atom[2] * atom[4] * math.exp(-0.5 * misfit)
            member[i] = pick(odds, choices)
            sums[member[i], 0] += 1
            seen += member[i] == seen
    return partitions


def maps():
    rng = np.random.default_rng(0)
    for count in (1, 3, 5):
        angles = 2 * np.pi * (np.arange(100) % count) / count
        x = 3.5 * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(size=(100, 2))
        yield f"{count} simulated", x
    yield "Senate", bmds.bayesian_mds(bmds.datasets.senate109(), threads=1).positions


def main():
    samplers = {
        "ours": lambda x, start, sweeps: mixture.sample_partitions(
            np.broadcast_to(x, (sweeps, *x.shape)), 1, start, np.random.default_rng(0)
        ),
        "ordered allocation": lambda x, start, sweeps: ordered_allocation(x, start, sweeps),
    }
    print("| Map | Sampler | Mean number of blocs | Effective draws of it per CPU second |")
    print("|---|---|---|---|")
    for name, x in maps():
        x = (x - x.mean(axis=0)) / (x - x.mean(axis=0)).std()
        for sampler, sample in samplers.items():
            start = np.argsort(np.argsort(x[:, 0])) * 8 // len(x)
            sample(x, start.copy(), 1)
            began = time.process_time()
            counts = sample(x, start, SWEEPS)[SWEEPS // 10 :].max(axis=1) + 1.0
            seconds, ess = time.process_time() - began, arviz.ess(counts, method="mean")
            mean = f"{counts.mean():.2f} ± {counts.std() / ess**0.5:.2f}"
            print(f"| {name} | {sampler} | {mean} | {ess / seconds:,.0f} |")


if __name__ == "__main__":
    main()
