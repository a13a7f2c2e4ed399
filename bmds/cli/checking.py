"""The subcommand that checks a fit against JAGS."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bmds
from bmds.cli.messages import command, note, spell
from bmds.cli.options import FILE, PUBLISHED, READER, SAMPLER, SOURCE, Options, flags, given
from bmds.errors import InputError

if TYPE_CHECKING:
    from bmds import Fit
    from bmds.data.observations import Observations

EXIT_STATUS = {"agree": 0, "disagree": 3, "inconclusive": 4}


@command
@click.argument("file", type=FILE)
@click.option("--iterations", type=int, help="Of each JAGS chain. By default, fewer for more data.")
@click.option(
    "--pin",
    type=(str, str),
    multiple=True,
    metavar="LABEL X,Y",
    help="Pin an object, as a row of asmcjr's z does. NA leaves a coordinate free. Repeatable.",
)
@click.option(
    "--pos-stims",
    multiple=True,
    metavar="LABEL",
    help="Keep this object's coordinate positive. Give one per dimension in turn; '' skips one.",
)
@click.option("--neg-stims", multiple=True, metavar="LABEL", help="Likewise, negative.")
@flags(SOURCE, without="metric raters rater_column")
@flags(READER)
@flags(SAMPLER | PUBLISHED, without="burn_in sigma_init")
def check_jags(file: Path, iterations: int | None, **options: Any) -> None:
    """Fit the published model here and in JAGS, and compare the two.

    FILE is as for `bmds fit`. Pins or signs choose asmcjr's pinned model. The exit status is 0
    for agree, 3 for disagree, and 4 for inconclusive, which means that a side did not converge.
    """
    from bmds.cli.inputs import read_data

    data, keywords = read_data(file, options)
    pairs, most = bmds.gather(data, **keywords)[0], bmds.jags.MOST_PAIRS
    if pairs.n_pairs > most:
        raise InputError(f"JAGS is limited to {most:,} pairs. Check some of the objects.")
    try:
        bmds.jags.find_jags()
        if given(options, ["pin", "pos_stims", "neg_stims"]):
            result = _fit_pinned(pairs, options)
        else:
            result = bmds.bayesian_mds(data, **keywords, **given(options, SAMPLER | PUBLISHED))
        click.echo(result.report(spell))
        note("Running JAGS...")
        check = bmds.jags.check(result, iterations=iterations, seed=options["seed"])
    except bmds.jags.JagsError as error:
        raise click.ClickException(" ".join(str(error).split())) from error
    click.echo(check)
    click.get_current_context().exit(EXIT_STATUS[check.verdict])


def _fit_pinned(pairs: Observations, options: Options) -> Fit:
    """Fit through `BMDS`, which takes similarities and subtracts them from their maximum."""
    import numpy as np
    import pandas as pd

    if pairs.weights is not None or options["noise"] == "normal" or options["method"] == "slice":
        raise InputError("asmcjr's pinned model takes no --weights, --noise or --method.")
    if pairs.censored is not None:
        raise InputError("asmcjr's pinned model takes no censored cells, such as <0.01.")
    labels, n_dims = list(pairs.labels), options["n_dims"]
    z = np.full((len(labels), n_dims), np.nan)
    for label, point in options["pin"]:
        row, cells = bmds.find(labels, label), point.upper().replace("NA", "nan").split(",")
        try:
            z[row] = np.array(cells, float).reshape(n_dims)
        except ValueError:
            raise InputError(
                f"--pin takes {n_dims} numbers or NA with commas between them, not {point!r}."
            ) from None
    similar = np.where(np.eye(len(labels)), 0, np.nan)
    similar[pairs.first, pairs.second] = -pairs.values
    return bmds.BMDS(
        pd.DataFrame(similar, labels, labels),
        [label or None for label in options["pos_stims"]],
        [label or None for label in options["neg_stims"]],
        z,
        n_sample=-(-options["n_samples"] // max(options["chains"], 1)),
        n_chains=options["chains"],
        **given(options, ["seed", "prior_sd", "tau_max", "effort", "threads", "progress"]),
    ).fit
