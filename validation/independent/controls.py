"""Negative controls: samplers with a planted fault must fail the check that the real one passes."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

import bmds
from bmds.kernels.state import Ladders
from bmds.model.fixed_prior import FixedPrior
from bmds.model.lognormal import Lognormal
from bmds.model.student import Student
from bmds.sampling import bundle
from validation.independent import oracle
from validation.independent.judging import Result, expect_failure
from validation.independent.oracle import Case, fit_case

# Jumps are accepted with the square root of the right ratio. The walk and tau stay right.
_LENIENT_JUMPS = """
import pickle, sys
from bmds.kernels import compiler, metropolis
from bmds.moves import relocate, rigid, swap
from validation.independent.oracle import fit_case

lenient = compiler.inlined(lambda state, rise: metropolis.accepts(state, rise * 0.5))
relocate.accepts = rigid.accepts = swap.accepts = lenient
pickle.dump(fit_case(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
"""


class _ShapeOneShort(Lognormal):
    def moves(self, n_pairs, *others):
        return super().moves(n_pairs - 2, *others)


MODEL_FAULTS = {
    "prior SD 3, not 10": lambda model: replace(model, prior=FixedPrior(3.0)),
    "gamma shape N/2, not N/2 + 1": lambda model: replace(
        model, noise=_ShapeOneShort(**vars(model.noise))
    ),
    "one pair dropped": lambda model: replace(
        model, observations=model.observations.select(np.s_[:-1])
    ),
}


class _NoJacobian(Student):
    def kernel(self, exact):
        blocks = list(exact)
        kernel = super().kernel(blocks)
        kernel.powers[1:] = -sum(map(len, blocks)) / len(self.pieces)
        return kernel


class _NoCensoring(Student):
    def interval(self, values, censored=None):
        return (np.where(values > 0, values, self.floor),) * 2


FLEXIBLE_FAULTS = {
    name: lambda model, noise=noise: replace(model, noise=noise(**vars(model.noise)))
    for name, noise in [
        ("the transformation's Jacobian left out", _NoJacobian),
        ("censored pairs taken as exact", _NoCensoring),
    ]
}


def _free_exchanges(case: Case) -> bmds.Fit:
    """The exchange sees equal betas, while the replicas run at unequal ones."""
    with mock.patch.object(bundle, "Ladders", lambda betas, *rest: Ladders(betas**0, *rest)):
        return oracle.fit_with_ladder(case)


def _lenient_jumps(case: Case) -> bmds.Fit:
    """In a process and a cache of its own, so that the faulty kernels reach no other fit."""
    with TemporaryDirectory() as cache:
        done = subprocess.run(
            [sys.executable, "-c", _LENIENT_JUMPS],
            input=pickle.dumps(case),
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"NUMBA_CACHE_DIR": cache},
            check=True,
        )
    return pickle.loads(done.stdout)


FAULTS = {
    **{name: partial(fit_case, change=change) for name, change in MODEL_FAULTS.items()},
    "every exchange accepted": _free_exchanges,
    "jumps accepted too readily": _lenient_jumps,
}


def check(fault: str) -> Result:
    result = oracle.check(oracle.FOUR_IN_A_PLANE, FAULTS[fault])
    name = f"Planted fault, against importance sampling: {fault}"
    return expect_failure(result._replace(name=name))
