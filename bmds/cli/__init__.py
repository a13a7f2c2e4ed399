"""The `bmds` command. Heavy libraries load only once a subcommand runs, so help is instant."""

from bmds.cli.commands import main

__all__ = ["main"]
