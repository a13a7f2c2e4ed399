"""Errors and warnings as single lines, in which the library's terms are spelled as flags."""

import atexit
import gc
import io
import shlex
import sys
import warnings
from collections.abc import Callable

import click

import bmds
from bmds.errors import Message, Term

INTERRUPTED = 130  # what shells report for Ctrl-C

_FLAG_FOR = {
    "from_similarities": "similarities",
    "from_votes": "votes",
    "read_votes": "votes",
    "read_raters": "raters",
    "scipy.spatial.distance.pdist": "metric",
    "posStims": "pos_stims",
    "negStims": "neg_stims",
    "z": "pin",
}
_WORDS_FOR = {
    **dict.fromkeys(["D", "S", "P", "data", "new_rows", "covariates", "ratings"], "FILE"),
    "bmds.fit": "the default model",
    "bayesian_mds": "--model published",
    "read_dissimilarities": "bmds fit",
    "Pairs": "--layout long",
    "NaN": "blank",
}


def spell(term: Term) -> str:
    """n_dims=3 is --n-dims 3, if the running command has that flag."""
    name = _FLAG_FOR.get(term.name, term.name)
    for option in click.get_current_context().command.params:
        if option.name != name or not isinstance(option, click.Option):
            continue
        if option.is_flag:
            return (option.secondary_opts if term.value is False else option.opts)[-1]
        values = term.value if isinstance(term.value, tuple | list) else [term.value]
        words = [shlex.quote(str(value)) for value in values if value is not ...]
        flag = option.opts[0]
        return f"{flag} {(f' {flag} ' if option.multiple else ' ').join(words)}".strip()
    return _WORDS_FOR.get(term.name, str(term))


def note(message: object) -> None:
    click.echo(_one_line(message), err=True)


def _one_line(message: object) -> str:
    text = message.spelled(spell) if isinstance(message, Message) else str(message)
    return " ".join(text.split())


class Command(click.Command):
    """A subcommand that meets bad input and Ctrl-C with one line, and no traceback."""

    def invoke(self, ctx: click.Context) -> object:
        if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it is not UTF-8
            sys.stdout.reconfigure(errors="backslashreplace")
        # A command's garbage is arrays. Searching its libraries' objects for cycles, as they load
        # and again at exit, would take a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        shown: set[str] = set()

        def show(warning: Warning | str, *_: object, **__: object) -> None:
            if (line := _one_line(warning)) not in shown:
                shown.add(line)
                note(f"Warning: {line}")

        try:
            with warnings.catch_warnings():
                warnings.showwarning = show  # type: ignore[assignment]
                warnings.simplefilter("ignore", bmds.ConvergenceWarning)  # the report says it
                return super().invoke(ctx)
        except KeyboardInterrupt:
            note("Interrupted.")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly when, say, `head` stops reading
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            raise click.ClickException(cause) from error
        except (ValueError, TypeError, ImportError, MemoryError) as error:
            raise click.ClickException(_one_line(error) or type(error).__name__) from error

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            # Without a context, click leaves out the lines of usage.
            raise _Misuse(error.format_message()) from error


def command(function: Callable[..., None]) -> Command:
    return click.command(cls=Command)(function)


class _Misuse(click.ClickException):
    exit_code = click.UsageError.exit_code


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)
