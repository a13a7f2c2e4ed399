"""Checks of single arguments, with errors that name the argument."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

from bmds.errors import InputError, InputTypeError, Term


def whole_number(name: str, value: object, minimum: int) -> int:
    """Return ``value`` as an int. Floats such as 2.0 pass, because R sends its counts so."""
    number = _number(name, value, "a whole number")
    if not isinstance(number, int) and not number.is_integer():
        raise InputError(Term(name), f" must be a whole number, not {number}.")
    if number < minimum:
        raise InputError(Term(name), f" must be at least {minimum}, not {number}.")
    return int(number)


def positive_number(name: str, value: object) -> float:
    """Return ``value`` as a finite float above zero."""
    number = float(_number(name, value, "a number"))
    if not 0 < number < math.inf:
        raise InputError(Term(name), f" must be a finite number above zero, not {value}.")
    return number


def one_of[Choice](name: str, value: Choice, choices: Iterable[object]) -> Choice:
    """Return ``value`` if it is among ``choices``."""
    choices = list(choices)
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        listed = [part for choice in choices for part in (_shown(choice), ", ")]
        raise InputError(Term(name), " must be one of ", *listed, "not ", _shown(value), ".")
    return value


def _shown(value: object) -> str | Term:
    """None, True and False are terms, since R has its own words for them."""
    return Term(repr(value)) if value is None or isinstance(value, bool) else repr(value)


def _number(name: str, value: object, expected: str) -> int | float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(Term(name), f" must be {expected}, not ", _shown(value), ".")
    return int(value) if isinstance(value, Integral) else float(value)
