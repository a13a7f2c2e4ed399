"""The `bmds` command. Heavy libraries load only once a subcommand runs, so help is instant.

It uses only the package's public names.
"""

import click

import bmds
from bmds.cli import checking, fitting, questions
from bmds.cli.messages import Group

main = Group(
    "bmds",
    commands=[*fitting.COMMANDS, *questions.COMMANDS, checking.check_jags],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    help="""Bayesian multidimensional scaling: maps from dissimilarities, with their uncertainty.

    Start with `bmds demo`, then `bmds fit FILE --out DIR`.
    """,
)
click.version_option(bmds.__version__, prog_name="bmds")(main)
