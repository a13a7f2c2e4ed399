"""Hand results to other programs: whole files, CSV for spreadsheets, and ArviZ."""

import csv
import os
import re
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from bmds.diagnostics.mixing import by_chain
from bmds.posterior.queries import dimension_names
from bmds.posterior.record import Posterior

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]

_MONTH = """(jan(uary)? | feb(ruary)? | mar(ch)? | apr(il)? | may | june? | july? | aug(ust)?
    | sep(t|tember)? | oct(ober)? | nov(ember)? | dec(ember)?)"""
_NOT_TEXT_TO_A_SPREADSHEET = re.compile(
    rf"""(?! (0 | [1-9]\d{{0,10}}) \Z)  # a plain whole number is shown as it was written
    '* \s* (
        [-=+@] .*                                                   # a formula
        | (?=.*\d) [\d\s.,:/()%$£€-]+ (e[-+]?\d+ | [ap]m)?          # a number, date or time
        | (?=.*\d) [\d\s./-]* {_MONTH} [\d\s.,/-]*                  # a date, such as SEPT2
        | true | false
    ) \s*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` only once it is complete."""
    final = Path(path).expanduser().resolve()
    if final.exists() and not (final.is_file() and os.access(final, os.W_OK)):
        raise PermissionError(f"Cannot write {path}: it is a folder, a device or read-only.")
    if not final.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {final.parent}.")
    partial = final.with_name(f".{final.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        with _removed_at_the_end(partial):
            with partial.open("xb") as file:
                if final.exists():
                    shutil.copymode(final, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(final)
    except OSError as error:  # it names no file, or the temporary one
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def _removed_at_the_end(path: Path) -> Iterator[None]:
    """Also on SIGTERM, which by default ends Python with no `finally` run."""

    def terminate(*_: object) -> None:
        path.unlink(missing_ok=True)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    in_main_thread = threading.current_thread() is threading.main_thread()
    ours = in_main_thread and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    if ours:
        signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run or rewrite."""
    at_risk = isinstance(cell, str) and _NOT_TEXT_TO_A_SPREADSHEET.fullmatch(cell)
    return f"'{cell}" if at_risk else cell


def write_csv(table: "pd.DataFrame", path: FilePath) -> None:
    """Write a table with its index, atomically, so that its text stays text in a spreadsheet."""
    safe = table.rename(index=spreadsheet_text, columns=spreadsheet_text)
    safe = safe.rename_axis(index=spreadsheet_text, columns=spreadsheet_text)
    for at, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(at, safe.iloc[:, at].map(spreadsheet_text))
    with atomic_write(path) as file:
        # Without the byte order mark, Excel garbles accents.
        safe.to_csv(file, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)


def to_arviz(fit: Posterior) -> Any:
    try:
        import arviz
    except ImportError as error:
        raise ImportError("to_arviz needs ArviZ: pip install arviz") from error

    kept = by_chain(np.arange(fit.n_samples), fit.chains)
    posterior = {name: draws[kept] for name, draws in fit.parameters.items()}
    posterior |= {"positions": fit.draws[kept], "sigma": posterior["tau"] ** -0.5}
    groups = {"posterior": posterior, "sample_stats": {"sse": posterior.pop("sse")}}
    data = arviz.from_dict(
        groups,
        coords={"object": fit.labels, "dimension": dimension_names(fit.model.n_dims)},
        dims={"positions": ["object", "dimension"], "specificity": ["object"]},
    )
    data["posterior"].attrs.update(inference_library="bmds", inference_library_version=fit.version)
    return data
