"""PHYLIP's matrices: a count, then each object's name and values, which may run over lines."""

from collections.abc import Callable
from itertools import product

from bmds.data.files.cells import is_number, is_text

# A row's first line as a name and values, given how many values the row should have.
Naming = Callable[[str, int], list[str]]


def _first_word(line: str, count: int) -> list[str]:
    return line.split()


def _ten_columns(line: str, count: int) -> list[str]:
    name, values = line[:10], line[10:]
    astride = name.split(" ")[-1] + values.split(" ")[0]
    if "\t" in name or (name[-1:].strip() and values[:1].strip() and not is_text(astride)):
        return []  # the tenth column falls within a number
    return [name.strip(), *values.split()]


def _all_but_the_values(line: str, count: int) -> list[str]:
    return line.strip().rsplit(maxsplit=count)


def split_phylip(lines: list[str]) -> list[list[str]] | None:
    """The rows under the first layout and naming that account for every line, if there is one."""
    filled = (k for k, line in enumerate(lines) if line.strip())
    top = next(filled, None)
    if top is None or not lines[top].strip().isdecimal() or int(lines[top]) > len(lines):
        return None
    n, body = int(lines[top]), [lines[k] for k in filled]
    # Each row's length and its place on the diagonal. Layouts that a diagonal confirms come first.
    layouts = [
        ([n] * n, range(n)),
        (range(1, n + 1), range(n)),
        (range(n, 0, -1), [0] * n),
        (range(n), []),
        (range(n - 1, -1, -1), []),
    ]
    namings = (_first_word, _all_but_the_values, _ten_columns)
    for (counts, diagonal), naming in product(layouts, namings):
        rows = _gather(body, list(counts), naming)
        if not rows or len({row[1 + k] for row, k in zip(rows, diagonal, strict=False)}) > 1:
            continue
        if naming is not _all_but_the_values or _are_names(
            [row[0] for row in rows], bool(diagonal)
        ):
            return [*[[]] * top, [str(n)], *rows]
    return None


def _are_names(names: list[str], confirmed: bool) -> bool:
    """Stray values must not pass for the ends of names such as "Strain 1" and "Strain 2"."""
    words = [name.split() for name in names]
    alike = len({sum(map(is_number, name)) for name in words}) == 1
    return alike and (confirmed or len({name[0] for name in words}) < len(words))


def _gather(lines: list[str], counts: list[int], naming: Naming) -> list[list[str]] | None:
    rows, remaining = [], iter(lines)
    for count, line in zip(counts, remaining, strict=False):
        row = naming(line, count)
        while 0 < len(row) <= count and (more := next(remaining, "")):
            row += more.split()
        if len(row) != count + 1 or any(map(is_text, row[1:3] + row[1:][-1:])):
            return None
        rows.append(row)
    return rows if len(rows) == len(counts) and next(remaining, None) is None else None
