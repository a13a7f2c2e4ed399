"""Readers for the files that users bring."""

from bmds.data.files.read import (
    read_column,
    read_dissimilarities,
    read_raters,
    read_table,
    read_votes,
)

__all__ = ["read_column", "read_dissimilarities", "read_raters", "read_table", "read_votes"]
