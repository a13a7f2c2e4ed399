"""`python -m validation.independent [--thorough]` prints the results."""

import argparse

from validation.independent import results

parser = argparse.ArgumentParser(description="Check the sampler against known answers.")
parser.add_argument("--thorough", action="store_true", help="calibrate on more data sets")
rows = results(parser.parse_args().thorough)
print("| Check | Largest z | Limit | Outcome |\n|---|---|---|---|")
for row in rows:
    print(f"| {row.name} | {row.statistic:.2f} | {row.limit:.2f} | {row.outcome} |")
raise SystemExit(not all(row.as_expected for row in rows))
