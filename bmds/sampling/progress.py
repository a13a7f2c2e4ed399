"""A progress bar that appears only once a run proves long."""

import sys
import time
from typing import Any

PATIENCE = 1.0  # seconds


class Progress:
    def __init__(self, wanted: bool | str) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._wanted = watched if wanted == "auto" else bool(wanted)
        self._due = time.monotonic() + (PATIENCE if wanted == "auto" else 0.0)
        self._bar: Any = None

    def show(self, stage: str, done: int, total: int) -> None:
        if not self._wanted or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm  # its text bar also works in notebooks, without widgets

            self._bar = tqdm(desc=stage, total=total, unit=" sweeps", leave=False)
        if (stage, total) != (self._bar.desc, self._bar.total) or done < self._bar.n:
            self._bar.desc = stage
            self._bar.reset(total)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
