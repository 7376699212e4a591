"""Many runs of one scenario."""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from droves import _arguments as given
from droves import _native, _tables
from droves._errors import InputError, ScenarioWarning
from droves._progress import Progress

if TYPE_CHECKING:
    import pandas as pd

MOST_SETTINGS = 1_000_000
MOST_RUNS = 10_000_000
MOST_AGENTS = 2**28
STATUSES = ("ok", "exploded", "not_finite", "no_map")  # As host/lab/job.h numbers them.


@dataclass(frozen=True)
class Range:
    """Values to be sampled by `lhs` or `sobol`. With no ends, it is the param's own min to max."""

    low: float | None = None
    high: float | None = None


def sweep(
    scenario: given.Path,
    vary: Mapping[str, Iterable[float] | Range] | None = None,
    *,
    seeds: int = 1,
    seed: int | None = None,
    params: Mapping[str, float] | None = None,
    days: int | None = None,
    ticks: int | None = None,
    lhs: int | None = None,
    sobol: int | None = None,
    series: bool = False,
    every: int | None = None,
    max_agents: int | None = None,
    backend: given.Backend = "auto",
    threads: int | None = None,
    memory_mb: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Runs every combination of the values in `vary` on the same `seeds`, from `seed` upward.

    The table is that of `droves sweep --csv`, with a row for each run, and a column `expect.NAME`
    for whether each expectation held. With `series` it is that of `--series`: every row of each.
    """
    varied = [variation(name, values) for name, values in (vary or {}).items()]
    has_range = any(not values for _, _, values in varied)
    if (lhs is not None) + (sobol is not None) != has_range:
        raise InputError("a Range needs either lhs=N or sobol=N, and they need a Range")
    length, in_days = given.length(days, ticks)
    backend, threads, memory = given.machine(backend, threads, memory_mb)
    with Progress(progress, "run") as bar:
        kinds, metrics, expectations, warned, settings, runs, cells = _native.sweep(
            bar.show,
            scenario=given.path_bytes(scenario),
            params=given.numbers_by_name(params),
            vary=varied,
            lhs=given.maybe_whole("lhs", lhs, 1, MOST_SETTINGS),
            sobol=given.maybe_whole("sobol", sobol, 1, MOST_SETTINGS),
            seed=given.maybe_whole("seed", seed),
            seeds=given.whole("seeds", seeds, 1, MOST_RUNS),
            length=length,
            in_days=in_days,
            series=bool(series),
            every=given.maybe_whole("every", every, 1, given.MOST_TICKS),
            max_agents=given.maybe_whole("max_agents", max_agents, 1, MOST_AGENTS),
            backend=backend,
            threads=threads,
            memory=memory,
        )
    for line in warned:
        warnings.warn(line, ScenarioWarning, stacklevel=2)

    rows = _tables.metric_columns(cells, kinds, metrics)
    seed_column, hashes, statuses, *held = (
        _tables.array_of(runs).reshape(-1, 3 + len(expectations)).T
    )
    table: dict[str, Any] = {"seed": seed_column}
    if not series:
        began = ~np.isnan(rows["tick"])
        table["hash"] = [f"{h:016x}" if ok else None for h, ok in zip(hashes, began, strict=True)]
        table["status"] = np.array(STATUSES)[statuses.astype(int)]
    # A name that would come twice gets a prefix, as in the command's tables.
    for name, values in rows.items():
        prefix = "kinds." if name in kinds else "metrics."
        table[prefix + name if name in table else name] = values
    if not series:
        table |= {f"expect.{name}": held[place] == 1 for place, name in enumerate(expectations)}
    levels = _tables.array_of(settings).reshape(len(seed_column), len(varied)).T
    names = [f"params.{name}" if name in table else name for name, _, _ in varied]
    return _tables.frame_of(dict(zip(names, levels, strict=True)) | table)


def variation(
    name: str, values: Iterable[float] | Range
) -> tuple[str, tuple[float, float] | None, list[float]]:
    if isinstance(values, Range):
        if values == Range():
            return name, None, []
        if values.low is None or values.high is None:
            raise InputError(f"the Range of {name} needs both ends, or neither")
        low, high = given.number(name, values.low), given.number(name, values.high)
        if math.isinf(low) or math.isinf(high):
            raise InputError(f"the Range of {name} must be finite")
        return name, (low, high), []
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise TypeError(f"{name} must vary over a list of numbers or a Range, not {values!r}")
    listed = [given.number(name, value) for value in itertools.islice(values, MOST_SETTINGS + 1)]
    if not 0 < len(listed) <= MOST_SETTINGS:
        raise InputError(f"{name} must have from 1 to {MOST_SETTINGS} values")
    return name, None, listed
