"""Negative controls: samplers with a planted fault must fail the check that the real one passes."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

import bmds
from bmds.model.model import Model
from validation.independent import oracle
from validation.independent.judging import Result
from validation.independent.oracle import Case, fit_case

# Jumps are accepted with the square root of the right ratio. Slice updates and tau stay right.
_LENIENT_JUMPS = """
import pickle, sys
from bmds.kernels import compiler, jumps, stream
from validation.independent.oracle import fit_case

jumps.accepts = compiler.kernel(lambda state, log_ratio: stream.accepts(state, log_ratio / 2))
pickle.dump(fit_case(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
"""


def _narrow_prior(case: Case) -> bmds.Fit:
    return fit_case(case, prior_sd=3.0)


def _gamma_shape_one_short(case: Case) -> bmds.Fit:
    with mock.patch.object(Model, "tau_prior", (0.0, 0.0, oracle.TAU_MAX)):
        return fit_case(case)


def _dropped_pair(case: Case) -> bmds.Fit:
    return fit_case(replace(case, dissimilarities=(*case.dissimilarities[:-1], np.nan)))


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
    "prior SD 3, not 10": _narrow_prior,
    "gamma shape N/2, not N/2 + 1": _gamma_shape_one_short,
    "one pair dropped": _dropped_pair,
    "jumps accepted too readily": _lenient_jumps,
}


def check(fault: str) -> Result:
    result = oracle.check(oracle.FOUR_IN_A_PLANE, FAULTS[fault])
    return result._replace(
        name=f"Planted fault, against importance sampling: {fault}",
        outcome="caught" if result.statistic > result.limit else "missed",
    )
