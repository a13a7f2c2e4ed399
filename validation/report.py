"""`python -m validation.report` runs every check and prints the tables of docs/validation.md."""

import numpy as np

from bmds.sampling.settings import METHODS
from validation import independent
from validation.jags import claim, comparisons
from validation.jags.cases import CASES


def results():
    return [
        *(comparisons.check_method(case, method) for case in CASES for method in METHODS),
        *map(comparisons.check_placing, comparisons.PLACING_CASES),
        *map(comparisons.check_fault, comparisons.FAULTS),
        claim.check_unpinned(),
        claim.check_pinned(reweight=True),
        claim.check_pinned(reweight=False),
        *independent.results(thorough=True),
    ]


def print_results(rows):
    print("| Check | Largest z | Limit | Outcome |\n|---|---|---|---|")
    for row in rows:
        print(f"| {row.name} | {row.statistic:.3g} | {row.limit:.3g} | {row.outcome} |")


def print_claim():
    print("| Case | Our draws | Between the two pins | Pinned to unpinned | Among the unpinned |")
    print("|---|---|---|---|---|")
    for case in "pinned", "pinned_four_signs":
        for reweight, draws in [(False, "unconstrained"), (True, "reweighted")]:
            worst = [f"{gaps[np.abs(gaps).argmax()]:+.3f}" for gaps in claim.gaps(case, reweight)]
            print(f"| `{case}` | {draws} | {' | '.join(worst)} |")


if __name__ == "__main__":
    rows = results()
    print_results(rows)
    print()
    print_claim()
    raise SystemExit(not all(row.as_expected for row in rows))
