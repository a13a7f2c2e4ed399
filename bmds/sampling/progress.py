"""A progress bar that appears only once a run proves long, and estimates the time left."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

PATIENCE = 1.0  # seconds
FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, about {remaining} left"


class Progress:
    """One bar for a whole run, whose total is revised at each stage."""

    def __init__(self, wanted: bool | str) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._wanted = watched if wanted == "auto" else bool(wanted)
        self._due = time.monotonic() + (PATIENCE if wanted == "auto" else 0.0)
        self._bar: tqdm | None = None
        self._stage, self._before, self._work, self._to_follow = "", 0.0, 0.0, 0.0

    def expect(self, stage: str, work: float, work_to_follow: float) -> None:
        self._before += self._work
        self._stage, self._work, self._to_follow = stage, work, work_to_follow

    def show(self, share: float) -> None:
        """That share of the present stage is done."""
        if not self._wanted or time.monotonic() < self._due:
            return
        done, total = self._before + share * self._work, self._before + self._work + self._to_follow
        if self._bar is None:
            from tqdm import tqdm  # its text bar also works in notebooks, without widgets

            self._bar = tqdm(None, self._stage, total, False, initial=done, bar_format=FORMAT)
        self._bar.desc, self._bar.total = self._stage, total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
