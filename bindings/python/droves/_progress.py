"""A progress bar, for a terminal or a notebook."""

import sys
import warnings
from typing import Any, Self

SECONDS_BEFORE_SHOWING = 0.5


class Progress:
    """With `wanted` None, it shows only if somebody is watching, and the work takes a while."""

    def __init__(self, wanted: bool | None, unit: str) -> None:
        self._bar: Any = None
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if not (is_watched if wanted is None else wanted):
            return
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # That it draws in text, for lack of ipywidgets.
            from tqdm.auto import tqdm
        delay = 0 if wanted else SECONDS_BEFORE_SHOWING
        self._bar = tqdm(unit=unit, delay=delay, leave=bool(wanted), miniters=0)

    def show(self, done: float, total: int) -> None:
        """With a total of 0, it only counts."""
        if self._bar is not None:
            self._bar.total = total or None
            self._bar.update(int(done) - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
