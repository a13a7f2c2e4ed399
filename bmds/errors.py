"""Errors and warnings whose options and functions each front end spells in its own way."""

from collections.abc import Callable
from typing import NamedTuple


class Term(NamedTuple):
    """An option, with a value if one is advised, or a function, under its Python name."""

    name: str
    value: object = ...

    def __str__(self) -> str:
        return self.name if self.value is ... else f"{self.name}={self.value!r}"


Text = tuple[str | Term, ...]
Spelling = Callable[[Term], str]


def spelled(text: Text, spell: Spelling = str) -> str:
    return "".join(spell(part) if isinstance(part, Term) else part for part in text)


class Message(Exception):
    """Its arguments are pieces of text and `Term`s, in order."""

    def spelled(self, spell: Spelling = str) -> str:
        return spelled(self.args, spell)

    def __str__(self) -> str:
        return self.spelled()


class InputError(Message, ValueError):
    """The data or an option cannot be used."""


class InputTypeError(Message, TypeError):
    """The data or an option are the wrong kind of thing."""


class InputWarning(Message, UserWarning):
    """The result is what was asked for, but probably not what was wanted."""
