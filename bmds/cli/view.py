"""The flags that name, colour and turn a map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

import bmds
from bmds.cli.options import Options, given
from bmds.errors import InputError

if TYPE_CHECKING:
    from bmds import Fit


class View:
    """Read and checked from the labels alone, so that a mistake costs no sampling."""

    def __init__(self, labels: Sequence[str], n_dims: int, options: Options) -> None:
        self._labels, self._encoding = labels, options.get("encoding")
        described = given(options, ["names", "groups", "values"])
        columns = {flag: self._column(*source) for flag, source in described.items()}
        self._names, self.groups = columns.get("names"), columns.get("groups")
        self._values = [_number(text) for text in columns.get("values", [])]
        self.covariates = self._covariates(options) if options.get("arrows") else None
        self._sides = {
            side: self._target(name) for side, name in given(options, ["right", "up"]).items()
        }
        if self.groups and self._values:
            raise InputError("Colour the map by --groups or by --values, not both.")
        if "up" in self._sides and n_dims == 1:
            raise InputError("--up needs a second dimension.")
        if options.get("rotate") and not self._sides:
            raise InputError("--rotate needs --right or --up.")
        follows = any(isinstance(target, list) for target in self._sides.values())
        self._rotate = bool(options.get("rotate")) or follows

    def apply(self, fit: Fit) -> Fit:
        if self._names:
            fit = fit.renamed(
                [new or old for new, old in zip(self._names, fit.labels, strict=True)]
            )
        sides = {
            side: fit.labels[target] if isinstance(target, int) else target
            for side, target in self._sides.items()
        }
        return fit.oriented(**sides, rotate=self._rotate) if sides else fit

    @property
    def colours(self) -> Options:
        """Keywords for a plot of the map."""
        return {"values": self._values} if self._values else {"groups": self.groups}

    def _column(self, path: object, column: str) -> list[str | None]:
        texts = bmds.read_column(path, column, self._labels, encoding=self._encoding)
        return [text or None for text in texts]

    def _covariates(self, options: Options) -> dict[str, list[float | None]]:
        """Each in the objects' order: the columns named, or else every column of numbers."""
        path, labels = options["arrows"], self._labels
        if names := options.get("covariates"):
            return {name: list(map(_number, self._column(path, name))) for name in names}
        table = bmds.read_table(path, **given(options, ["encoding"]))
        if not isinstance(table.index, pd.RangeIndex):
            rows = [str(row) for row in table.index]
            try:
                table = table.iloc[[bmds.find(rows, label) for label in labels]]
            except InputError as error:
                raise InputError(f"{path} lacks a row. ", *error.args) from None
        elif len(table) != len(labels):
            raise InputError(f"{path} has {len(table):,} unnamed rows for {len(labels):,} objects.")
        return {str(name): list(column) for name, column in table.items()}

    def _target(self, name: str) -> int | list[float | None]:
        """An object's index, or a covariate's values."""
        if self.covariates and name in self.covariates:
            return self.covariates[name]
        if self._names and name not in self._labels:
            return bmds.find([new or "" for new in self._names], name)
        return bmds.find(self._labels, name)


def _number(text: str | None) -> float | None:
    try:
        return None if text in (None, "NA") else float(text or "")
    except ValueError:
        raise InputError(f"{text!r} is not a number. For classes, use --groups.") from None
