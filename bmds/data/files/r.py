"""R data files. rdata parses them; its own conversion fails on objects that we need not read."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bmds.data.files.binary import Content, as_matrices, choose, library
from bmds.data.files.cells import Cells, parsing
from bmds.data.labels import unique_labels

if TYPE_CHECKING:
    from rdata.parser import RObject


class _Value(NamedTuple):
    """An R vector or list. Anything else, such as a function, is empty."""

    items: "np.ndarray | list[_Value]"
    attributes: "dict[str, _Value]"

    def texts(self, attribute: str) -> list[str]:
        return list(map(str, self.attributes.get(attribute, _NULL).items))

    def named(self) -> "dict[str, _Value]":
        names = unique_labels(self.texts("names") or range(1, len(self.items) + 1))
        return dict(zip(names, self.items, strict=True)) if isinstance(self.items, list) else {}


_NULL = _Value([], {})


def read_r(path: Path, name: str | None) -> Content:
    rdata = library("rdata", path)

    def text(char: "RObject") -> object:
        return rdata.conversion.convert_char(char, default_encoding=parsed.extra.encoding)

    def pairs(node: "RObject | None") -> dict[str, _Value]:
        found = {}
        while node is not None and node.tag is not None:
            found[str(text((node.tag.referenced_object or node.tag).value))] = value(node.value[0])
            node = node.value[1]
        return found

    def value(node: "RObject") -> _Value:
        items: np.ndarray | list[_Value]
        if node.info.type.name in ("LGL", "INT", "REAL"):
            items = np.ma.filled(np.ma.asarray(node.value).astype(float), np.nan)
        elif node.info.type.name == "STR":
            items = np.array(list(map(text, node.value)), dtype=object)
        elif node.info.type.name == "VEC":
            items = list(map(value, node.value))
        else:
            return _NULL
        return _Value(items, pairs(node.attributes))

    with parsing("an R data file that rdata can parse; save the data on their own"):
        parsed = rdata.parser.parse_file(path)
        objects = pairs(parsed.object) or {"": value(parsed.object)}
    tables = {key: item for key, item in objects.items() if _is_table(item)}
    lists = {key: item for key, item in objects.items() if _is_list(item)}
    parts = {k: part for item in lists.values() for k, part in _tables_in(item).items()}
    found = (tables or lists) if name is None else parts | lists | tables
    item = choose(found, name, "matrix, data frame, dist or rollcall")
    if _is_table(item):
        return _table(item)
    if "rollcall" in item.texts("class"):
        return _rollcall(item.named())
    matrices = {key: _table(part) for key, part in _tables_in(item).items()}
    return matrices if len(matrices) > 1 else matrices.popitem()[1]


def _tables_in(item: _Value) -> dict[str, _Value]:
    return {key: part for key, part in item.named().items() if _is_table(part)}


def _is_table(item: _Value) -> bool:
    return len(item.texts("dim")) in (2, 3) or bool({"dist", "data.frame"} & {*item.texts("class")})


def _is_list(item: _Value) -> bool:
    return item.texts("class") in ([], ["rollcall"]) and bool(_tables_in(item))


def _table(item: _Value) -> Content:
    if "data.frame" in item.texts("class"):
        return Cells.from_frame(_frame(item))
    if "dist" in item.texts("class"):
        return as_matrices(np.asarray(item.items), [item.texts("Labels") or None] * 2)
    array = np.reshape(item.items, np.array(item.attributes["dim"].items, int), order="F")
    names = [
        [*map(str, axis.items)] or None for axis in item.attributes.get("dimnames", _NULL).items
    ]
    if array.dtype == object and array.ndim == 2:
        return Cells.from_frame(pd.DataFrame(array, *names))
    return as_matrices(array, names or [None] * 3)


def _frame(item: _Value) -> pd.DataFrame:
    frame = pd.DataFrame({name: column.items for name, column in item.named().items()})
    for name, column in item.named().items():
        if levels := column.texts("levels"):
            frame[name] = frame[name].map(dict(enumerate(levels, 1)))
    rows = np.asarray(item.attributes["row.names"].items)
    return frame.set_axis(rows) if rows.dtype == object else frame  # numbers are automatic


def _rollcall(parts: dict[str, _Value]) -> Cells:
    """pscl's class: the members' descriptions, and their votes in words by its own codes."""
    votes, codes = pd.DataFrame(_table(parts["votes"])), parts["codes"].named()
    sides = [votes.isin(codes[side].items) for side in ("yea", "nay")]
    words = pd.DataFrame(np.select(sides, ["yea", "nay"], "absent"), columns=votes.columns)
    about = parts.get("legis.data", _NULL)
    members = _frame(about) if "data.frame" in about.texts("class") else words.iloc[:, :0]
    table = pd.concat([members.reset_index(drop=True), words], axis=1)
    cells = Cells.from_frame(table.set_axis(votes.index.astype(str)))
    return replace(cells, n_descriptions=1 + members.shape[1])
