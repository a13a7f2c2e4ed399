"""Names of objects: always text, never repeated, and matched by one rule."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real

import numpy as np

from bmds.errors import InputError, InputTypeError

Labels = tuple[str, ...]

_AS_FLOAT = re.compile(
    r"-?\d+\.0|\d(\.\d+)?[eE]\+\d\d?"
)  # ID numbers as pandas and R may write them


class OwnLabels(Labels):
    """Labels that came with the data. Only this type tells sites named 1 to n from the default."""


def default_labels(n_objects: int) -> Labels:
    """Number the objects from 1, as R does."""
    return tuple(map(str, range(1, n_objects + 1)))


def are_positions(labels: Iterable[object]) -> bool:
    """Whether the labels are just 0, 1, ..., which pandas gives an axis without names."""
    return all(str(label) == str(position) for position, label in enumerate(labels))


def unique_labels(names: Iterable[object]) -> OwnLabels:
    """Turn names into text and tell repeats apart: "A", "A (2)", "A (3)"."""
    texts = [str(name) for name in names]
    taken = set(texts)
    last_number: dict[str, int] = {}
    labels = []
    for text in texts:
        label, number = text, 1
        if text in last_number:
            number = last_number[text]
            while label in taken:
                number += 1
                label = f"{text} ({number})"
            taken.add(label)
        last_number[text] = number
        labels.append(label)
    return OwnLabels(labels)


def note_repeats(names: Iterable[object]) -> tuple[str, ...]:
    """A sentence for the report if `unique_labels` has to tell any names apart."""
    repeated = [name for name, count in Counter(map(str, names)).items() if count > 1]
    if not repeated:
        return ()
    return (f"Repeated labels, kept apart as in '{repeated[0]} (2)': {quoted(repeated)}.",)


def normal_form(name: object) -> str:
    """What the spellings of one name share, whatever their Unicode, spacing or notation."""
    text = " ".join(unicodedata.normalize("NFKC", str(name)).split())
    if _AS_FLOAT.fullmatch(text) and float(text).is_integer():
        return str(int(Decimal(text)))
    return text


def first_spellings(names: Iterable[str]) -> list[str]:
    """Each distinct name once, in its normal form if it ever has that, else as first spelled."""
    first: dict[str, str] = {}
    for name in names:
        normal = normal_form(name)
        first[normal] = name if name == normal else first.get(normal, name)
    return list(first.values())


def match(names: Iterable[object], labels: Iterable[object]) -> np.ndarray:
    """Return the position of each name among ``labels``, or -1, as R's ``match`` does.

    A label spelled exactly so is taken first, and otherwise one with the same normal form.
    """
    exact: dict[str, int] = {}
    for position, label in enumerate(labels):
        exact.setdefault(str(label), position)
    texts = [str(name) for name in names]
    found = np.array([exact.get(text, -1) for text in texts], dtype=np.intp)
    if (found < 0).any():
        normal = {normal_form(label): position for label, position in reversed(exact.items())}
        for at in np.flatnonzero(found < 0):
            found[at] = normal.get(normal_form(texts[at]), -1)
    return found


def unmatched(names: Iterable[object], positions: np.ndarray) -> list[str]:
    """The names for which `match` gave no position."""
    return [str(name) for name, position in zip(names, positions, strict=True) if position < 0]


def find(labels: Sequence[str], key: object) -> int:
    """Return the index of the object that a user's ``key`` refers to; see `find_all`."""
    return int(find_all(labels, [key])[0])


def find_all(labels: Sequence[str], keys: Iterable[object]) -> np.ndarray:
    """Return the indices of the objects that a user's ``keys`` refer to.

    Text is a label. So is a number that is one of the user's own labels; any other number is a
    0-based index, unless the labels could be mistaken for indices.
    """
    keys = list(keys)
    found = match(keys, labels)
    n = len(labels)
    own = isinstance(labels, OwnLabels) or tuple(labels) != default_labels(n)
    like_indices = own and all(map(str.isdecimal, labels)) and min(map(int, labels)) < n
    for at, key in enumerate(keys):
        if isinstance(key, str):
            if found[at] < 0:
                raise _unknown(labels, key)
        elif isinstance(key, bool) or not isinstance(key, Real):
            raise InputTypeError(
                f"An object is given by its label or its 0-based index, not {key!r}."
            )
        elif found[at] < 0 and like_indices:
            raise InputError(
                f"No object is labelled {key}. The labels are numbers ({quoted(labels)}), so a "
                "number is taken as a label and never as an index."
            )
        elif found[at] < 0 or not own:
            found[at] = _index(float(key), n)
    return found


def quoted(labels: Sequence[str], limit: int = 5) -> str:
    """List the first few labels for a message."""
    shown = ", ".join(repr(label) for label in labels[:limit])
    return shown if len(labels) <= limit else f"{shown} and {len(labels) - limit:,} more"


def _index(number: float, n_objects: int) -> int:
    if not (number.is_integer() and 0 <= number < n_objects):
        raise InputError(
            f"Index {number:.15g} is out of range: the {n_objects} objects have indices 0 to "
            f"{n_objects - 1}. To give a label, pass it as text."
        )
    return int(number)


def _unknown(labels: Sequence[str], key: str) -> InputError:
    folded = {label.casefold(): label for label in labels}
    containing = [text for text in folded if key.casefold() in text]
    close = [folded[t] for t in containing or difflib.get_close_matches(key.casefold(), folded)]
    hint = f"Did you mean {quoted(close)}?" if close else f"The labels are {quoted(labels)}."
    return InputError(f"No object is labelled {str(key)!r}. {hint}")
