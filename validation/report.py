"""`python -m validation.report` runs every check and prints the table of docs/validation.md."""

import argparse

import numpy as np

from bmds.sampling.settings import METHODS
from validation.independent import agreement, calibration, controls, dogs, oracle
from validation.jags import claim, comparisons, flexible
from validation.jags.cases import CASES


def worst_of(name, results):
    """One row for checks of one kind: the one that came nearest to going wrong."""
    results = list(results)
    sign = -1 if results[0].outcome in ("caught", "missed") else 1
    worst = max(results, key=lambda row: (not row.as_expected, sign * row.statistic / row.limit))
    name = f"{name}; {'least' if sign < 0 else 'worst'} of {len(results)}"
    return worst._replace(name=name if worst.as_expected else f"{name}: {worst.name}")


def against_jags():
    for method in METHODS:
        checks = (comparisons.check_method(case, method) for case in CASES)
        yield worst_of(f'JAGS, `method="{method}"`', checks)
    yield worst_of("JAGS, ladder forced", map(comparisons.check_ladder, comparisons.LADDER_CASES))
    yield worst_of("JAGS, `place`", map(comparisons.check_placing, comparisons.PLACING_CASES))
    yield from map(flexible.check, (False, True))
    yield from map(comparisons.check_fault, controls.MODEL_FAULTS)
    yield from map(flexible.check_fault, controls.FLEXIBLE_FAULTS)


def published_claim():
    yield claim.check_unpinned()
    yield from map(claim.check_pinned, (True, False))


def calibrated():
    yield from (calibration.check(design, thorough=True) for design in calibration.DESIGNS)
    yield from map(calibration.check_fault, calibration.FAULTS)


def without_a_chain():
    checks = [*map(oracle.check, oracle.CASES), oracle.check_ladder()]
    yield worst_of("Importance sampling from the prior", checks)
    yield from map(controls.check, controls.FAULTS)
    checks = [dogs.check_against_openbugs(), *map(dogs.check_against_quadrature, dogs.UPPER_BOUNDS)]
    yield worst_of("Dogs, against OpenBUGS and quadrature", checks)


def between_seeds():
    """With a low ceiling on the work, since a fit that never settles is not compared anyway."""
    outcomes = [
        agreement.run(index, agreement.SLIGHT_EFFORT) for index in range(agreement.PROBLEMS)
    ]
    yield agreement.judge(outcomes)


PARTS = {
    "jags": against_jags,
    "claim": published_claim,
    "exact": without_a_chain,
    "calibration": calibrated,
    "agreement": between_seeds,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parts, rows = parser.parse_args().parts, []
    print("| Check | Largest z | Limit | Outcome |\n|---|---|---|---|")
    for part in parts:
        for row in PARTS[part]():
            print(
                f"| {row.name} | {row.statistic:.3g} | {row.limit:.3g} | {row.outcome} |",
                flush=True,
            )
            rows.append(row)
    if "claim" in parts:
        gap = np.abs(claim.gaps("pinned_four_signs", reweight=False)[2]).max()
        print(f"\nWith signs that cut the posterior, the claim's gap is {gap:.2f}.")
    return all(row.as_expected for row in rows)


if __name__ == "__main__":
    raise SystemExit(not main())
