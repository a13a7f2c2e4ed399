"""Checks of the sampler that need no other sampler. `results()` runs them all."""

from validation.independent import calibration, controls, dogs, oracle
from validation.independent.judging import Result


def results(thorough: bool = False) -> list[Result]:
    """Rows of name, statistic, limit and outcome. `thorough` calibrates on more data sets."""
    return [
        *(calibration.check(design, thorough) for design in calibration.DESIGNS),
        *(oracle.check(case) for case in oracle.CASES),
        dogs.check_against_openbugs(),
        *(dogs.check_against_quadrature(bounds) for bounds in dogs.UPPER_BOUNDS),
        *(controls.check(fault) for fault in controls.FAULTS),
    ]
