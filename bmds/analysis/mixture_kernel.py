"""Sample the partition of points under the mixture in `mixture.py`, which has the equations.

Weights, means and covariances are integrated out, so the state is the partition alone, and there
are no labels to switch. A sweep reseats each point (Miller and Harrison 2018), proposes one split
or merge by sequential allocation (Dahl and Newcomb 2022), and updates the hyperparameters.
"""

import math
from typing import Any

from bmds.kernels.compiler import entry, inlined, kernel
from bmds.kernels.stream import below, exponential, normal, uniform


@inlined
def _accepts(stream: Any, log_ratio: float) -> bool:
    return exponential(stream) > -log_ratio


@kernel
def _clear(blocs: Any, c: int) -> None:
    blocs.size[c] = 0
    for k in range(blocs.total.shape[1]):
        blocs.total[c, k] = 0.0
        for m in range(k + 1):
            blocs.squares[c, k, m] = 0.0


@inlined
def _add(blocs: Any, c: int, x: Any, i: int, sign: int) -> None:
    blocs.size[c] += sign
    for k in range(x.shape[1]):
        blocs.total[c, k] += sign * x[i, k]
        for m in range(k + 1):
            blocs.squares[c, k, m] += sign * x[i, k] * x[i, m]


@kernel
def _pour(blocs: Any, into: int, c: int) -> None:
    blocs.size[into] += blocs.size[c]
    for k in range(blocs.total.shape[1]):
        blocs.total[into, k] += blocs.total[c, k]
        for m in range(k + 1):
            blocs.squares[into, k, m] += blocs.squares[c, k, m]


@kernel
def _refresh(blocs: Any, c: int, prior: Any, psi: float) -> None:
    """Bring a bloc's posterior scale matrix and marginal likelihood up to date with its sums."""
    d, size, root = blocs.total.shape[1], blocs.size[c], blocs.root
    kappa, determinant = prior.per_psi * psi + size, 1.0
    for k in range(d):
        blocs.centre[c, k] = blocs.total[c, k] / kappa
        for m in range(k + 1):  # Cholesky, keeping the reciprocals of the diagonal
            rest = blocs.squares[c, k, m] - blocs.centre[c, k] * blocs.total[c, m]
            for j in range(m):
                rest -= root[c, k, j] * root[c, m, j]
            if m < k:
                root[c, k, m] = rest * root[c, m, m]
            else:
                rest += prior.nu * psi
                root[c, k, k] = 1 / math.sqrt(rest)
                determinant *= rest
    blocs.log_det[c] = math.log(determinant)
    shared = prior.log_gammas[size + 1] - prior.log_gammas[size] - 0.5 * blocs.log_det[c]
    blocs.log_join[c] = shared + 0.5 * d * math.log(kappa / (kappa + 1))


@kernel
def _log_marginal(blocs: Any, c: int, prior: Any, psi: float) -> float:
    d, size, kappa = blocs.total.shape[1], blocs.size[c], prior.per_psi * psi
    return (
        prior.log_gammas[size]
        + 0.5 * d * (math.log(kappa / (kappa + size)) + prior.nu * math.log(prior.nu * psi))
        - 0.5 * (prior.nu + size) * blocs.log_det[c]
    )


@inlined
def _mahalanobis(blocs: Any, c: int, x: Any, i: int) -> float:
    total = 0.0
    for k in range(x.shape[1]):
        rest = x[i, k] - blocs.centre[c, k]
        for m in range(k):
            rest -= blocs.root[c, k, m] * blocs.solved[m]
        blocs.solved[k] = rest * blocs.root[c, k, k]
        total += blocs.solved[k] ** 2
    return total


@inlined
def _log_predictive(blocs: Any, c: int, x: Any, i: int, prior: Any, psi: float) -> float:
    """Of point i, given the members of a bloc that it is not in: a Student t."""
    size = blocs.size[c]
    growth = 1 + (1 - 1 / (prior.per_psi * psi + size + 1)) * _mahalanobis(blocs, c, x, i)
    return blocs.log_join[c] - 0.5 * (prior.nu + size + 1) * math.log(growth)


@inlined
def _log_predictive_within(blocs: Any, c: int, x: Any, i: int, prior: Any, psi: float) -> float:
    """Of point i, given the other members of its bloc, without taking it out."""
    size = blocs.size[c]
    ratio = 1 + 1 / (prior.per_psi * psi + size - 1)
    shrinkage = max(1 - ratio * _mahalanobis(blocs, c, x, i), 1e-300)
    shared = prior.log_gammas[size] - prior.log_gammas[size - 1] - 0.5 * blocs.log_det[c]
    return shared + 0.5 * (
        (prior.nu + size - 1) * math.log(shrinkage) - x.shape[1] * math.log(ratio)
    )


@kernel
def _recount(x: Any, member: Any, blocs: Any, prior: Any, state: Any) -> None:
    """Rebuild the sums. Blocs fill the first `count` rows, and the row after them is empty."""
    state.count = 0
    for i in range(len(x)):
        state.count = max(state.count, member[i] + 1)
    for c in range(state.count + 1):
        _clear(blocs, c)
    for i in range(len(x)):
        _add(blocs, member[i], x, i, 1)
    for c in range(state.count + 1):
        _refresh(blocs, c, prior, state.psi)


@kernel
def _rename(member: Any, old: int, new: int) -> None:
    for i in range(len(member)):
        if member[i] == old:
            member[i] = new


@kernel
def _reseat(x: Any, i: int, member: Any, blocs: Any, prior: Any, state: Any, stream: Any) -> None:
    own, psi, alpha, odds = member[i], state.psi, prior.alphas[state.step], blocs.odds
    alone = blocs.size[own] == 1
    log_v, others = prior.log_v, state.count - alone
    top = -math.inf
    for c in range(state.count + 1):
        if c != own:
            odds[c] = _log_predictive(blocs, c, x, i, prior, psi)
        else:
            odds[c] = -math.inf if alone else _log_predictive_within(blocs, c, x, i, prior, psi)
        if c == state.count:
            odds[c] += log_v[state.step, others + 1] - log_v[state.step, others]
        top = max(top, odds[c])
    total = 0.0
    for c in range(state.count + 1):
        total += (blocs.size[c] - (c == own) + alpha) * math.exp(odds[c] - top)
        odds[c] = total
    drawn, new = uniform(stream) * total, 0
    while odds[new] <= drawn and new < state.count:
        new += 1
    if new == own or (alone and new == state.count):
        return
    member[i] = new
    if alone:
        _rename(member, state.count - 1, own)
    if alone or new == state.count:
        _recount(x, member, blocs, prior, state)
        return
    for c, sign in ((own, -1), (new, 1)):
        _add(blocs, c, x, i, sign)
        _refresh(blocs, c, prior, psi)


@kernel
def _split_or_merge(x: Any, member: Any, blocs: Any, prior: Any, state: Any, stream: Any) -> None:
    """Two points in one bloc seed a split of it; two in different blocs propose their union."""
    n, psi, alpha, order = len(x), state.psi, prior.alphas[state.step], blocs.order
    i = below(stream, n)
    j = (i + 1 + below(stream, n - 1)) % n
    first, second = member[i], member[j]
    splitting = first == second
    left, right, union = len(blocs.size) - 3, len(blocs.size) - 2, len(blocs.size) - 1
    _clear(blocs, union)
    _pour(blocs, union, first)
    if not splitting:
        _pour(blocs, union, second)
    _refresh(blocs, union, prior, psi)
    fewer = state.count - (not splitting)
    # The log posterior of the split state over the merged, but for the two parts' own terms.
    gain = prior.log_v[state.step, fewer + 1] - prior.log_v[state.step, fewer]
    gain -= _log_bloc(blocs, union, prior, psi, alpha)
    needed = -exponential(stream)
    if not splitting:
        gain += _log_bloc(blocs, first, prior, psi, alpha)
        gain += _log_bloc(blocs, second, prior, psi, alpha)
        if -gain < needed:  # the reverse proposal's probability can only lower the ratio
            return

    rest = 0
    for k in range(n):
        if k != i and k != j and (member[k] == first or member[k] == second):
            at = below(stream, rest + 1)
            order[rest] = order[at]
            order[at] = k
            rest += 1
    for c, seed in ((left, i), (right, j)):
        _clear(blocs, c)
        _add(blocs, c, x, seed, 1)
        _refresh(blocs, c, prior, psi)
    moved = 0
    for at in range(rest):
        k = order[at]
        lean = _log_predictive(blocs, left, x, k, prior, psi)
        lean -= _log_predictive(blocs, right, x, k, prior, psi)
        odds = (blocs.size[left] + alpha) / (blocs.size[right] + alpha) * math.exp(lean)
        chance = 1 / (1 + odds)
        goes_right = uniform(stream) < chance if splitting else member[k] == second
        gain -= math.log(chance if goes_right else 1 - chance)
        c = right if goes_right else left
        _add(blocs, c, x, k, 1)
        _refresh(blocs, c, prior, psi)
        if goes_right:
            order[moved] = k
            moved += 1

    if splitting:
        gain += _log_bloc(blocs, left, prior, psi, alpha)
        gain += _log_bloc(blocs, right, prior, psi, alpha)
        if gain > needed:
            member[j] = state.count
            for at in range(moved):
                member[order[at]] = state.count
            _recount(x, member, blocs, prior, state)
    elif -gain > needed:
        _rename(member, second, first)
        if second != state.count - 1:
            _rename(member, state.count - 1, second)
        _recount(x, member, blocs, prior, state)


@kernel
def _log_bloc(blocs: Any, c: int, prior: Any, psi: float, alpha: float) -> float:
    """A bloc's factor in the posterior of the partition."""
    rising = math.lgamma(blocs.size[c] + alpha) - math.lgamma(alpha)
    return rising + _log_marginal(blocs, c, prior, psi)


@kernel
def _log_joint(blocs: Any, prior: Any, count: int, step: int, psi: float) -> float:
    """Refreshes the blocs at this psi. `log_v` includes the prior of alpha."""
    total = prior.log_v[step, count]
    total -= 0.5 * ((math.log(psi) - prior.log_psi_mean) / prior.log_psi_sd) ** 2
    for c in range(count + 1):
        _refresh(blocs, c, prior, psi)
        total += _log_bloc(blocs, c, prior, psi, prior.alphas[step])
    return total


@kernel
def _update_hyperparameters(blocs: Any, prior: Any, state: Any, stream: Any) -> None:
    """A random walk on log alpha, along its grid, and then one on log psi."""
    now = _log_joint(blocs, prior, state.count, state.step, state.psi)
    for turn in range(2):
        step, psi = state.step, state.psi
        if turn == 0:
            step += round(len(prior.alphas) / 6 * normal(stream))
        else:
            psi *= math.exp(1.5 / math.sqrt(state.count) * normal(stream))
        if 0 <= step < len(prior.alphas) and psi >= prior.least_psi:
            then = _log_joint(blocs, prior, state.count, step, psi)
            if _accepts(stream, then - now):
                state.step, state.psi, now = step, psi, then
    for c in range(state.count + 1):
        _refresh(blocs, c, prior, state.psi)


@entry
def advance(
    maps: Any, sweeps: int, member: Any, blocs: Any, prior: Any, states: Any, streams: Any, out: Any
) -> None:
    """Sweep each of `maps` in turn, and record in `out` the partition after each."""
    state, stream = states[0], streams[0]
    for at in range(len(maps)):
        x = maps[at]
        _recount(x, member, blocs, prior, state)
        for _ in range(sweeps):
            for i in range(len(x)):
                _reseat(x, i, member, blocs, prior, state, stream)
            _split_or_merge(x, member, blocs, prior, state, stream)
            _update_hyperparameters(blocs, prior, state, stream)
        for i in range(len(x)):
            out[at, i] = member[i]
