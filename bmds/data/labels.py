"""Names of objects: always text, never repeated."""

import difflib
from collections.abc import Iterable, Sequence
from numbers import Real

from bmds.data.checks import whole_number


def default_labels(n_objects: int) -> tuple[str, ...]:
    """Number the objects from 1, as R does."""
    return tuple(map(str, range(1, n_objects + 1)))


def unique_labels(names: Iterable[object]) -> tuple[str, ...]:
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
    return tuple(labels)


def find(labels: Sequence[str], key: object) -> int:
    """Return the index of the object that ``key``, a label or a 0-based index, refers to."""
    if isinstance(key, str):
        if key in labels:
            return labels.index(key)
        close = _close_matches(labels, key)
        hint = f"Did you mean {quoted(close)}?" if close else f"The labels are {quoted(labels)}."
        raise ValueError(f"No object is labelled {str(key)!r}. {hint}")
    if isinstance(key, bool) or not isinstance(key, Real):
        raise TypeError(f"An object is given by its label or its 0-based index, not {key!r}.")
    index = whole_number("An object's index", key, 0)
    if index >= len(labels):
        raise ValueError(
            f"Index {index} is out of range: the {len(labels)} objects have indices 0 to "
            f"{len(labels) - 1}. To give a label, pass it as text."
        )
    return index


def quoted(labels: Sequence[str], limit: int = 5) -> str:
    """List the first few labels for a message."""
    shown = ", ".join(repr(label) for label in labels[:limit])
    return shown if len(labels) <= limit else f"{shown} and {len(labels) - limit:,} more"


def _close_matches(labels: Sequence[str], key: str) -> list[str]:
    folded = {label.casefold(): label for label in labels}
    key = key.casefold()
    containing = [text for text in folded if key in text]
    return [folded[text] for text in containing or difflib.get_close_matches(key, folded)]
