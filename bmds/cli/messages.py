"""Errors and warnings as single lines that speak of flags, where the library names arguments."""

import io
import re
import sys
import warnings
from typing import Any

import click

from bmds.posterior.verdict import ConvergenceWarning

INTERRUPTED = 130  # what shells report for Ctrl-C

_MENTION = re.compile(
    r"""(?<!\w) ('[^']*' | "[^"]*")                 # a user's own text, to be left alone
    | (?<![\w./-]) (?:
        bmds\.(?:from|read)_(?P<source>\w+)
        | (?P<name>\w+) = (?P<value> '[^']*' | "[^"]*" | \([^)]*\) | (?:[\w.+-]*\w)? )
        | (?P<bare> [a-z]+ (?:_[a-z]+|[A-Z][a-z]+)+ ) (?![\w/]|\.\w)
    )""",
    re.VERBOSE,
)
_MATRIX = re.compile(r"""(?<!\w)('[^']*'|"[^"]*")|(?<!\S)[DSP](?=[ ,)]|\.(?!\w))""")


def with_flags(text: str) -> str:
    """Respell the running command's options: decimal=',' is --decimal ',' and n_dims --n-dims."""

    def key(name: str) -> str:
        return name.replace("_", "").lower()

    options = click.get_current_context().command.params
    flags = {key(str(o.name)): o.opts[0] for o in options if isinstance(o, click.Option)}

    def respell(match: re.Match) -> str:
        flag = flags.get(key(match["source"] or match["name"] or match["bare"] or ""))
        value = match["value"] or ""
        if value.startswith("("):
            value = value.strip("()").replace(",", "").upper()
        return f"{flag} {value}".rstrip() if flag else match[0]

    return _MENTION.sub(respell, text)


def _one_line(problem: object) -> str:
    text = _MATRIX.sub(lambda match: match[1] or "the input", with_flags(str(problem)))
    return " ".join(re.sub(r"(^|\. )the input", r"\1The input", text).split())


def note(text: object) -> None:
    click.echo(_one_line(text), err=True)


class Command(click.Command):
    """A subcommand that meets bad input and Ctrl-C with one line, and no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it is not UTF-8
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
                warnings.simplefilter("ignore", ConvergenceWarning)  # the report has the verdict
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


class _Misuse(click.ClickException):
    exit_code = click.UsageError.exit_code


class Group(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)
