"""The commands `run`, `sweep`, `test`, `stress` and `tune`, as functions."""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from droves import _arguments as given
from droves import _native, _tables
from droves._errors import InputError, ScenarioWarning
from droves._progress import Progress
from droves._results import RunResult, StressResult, TestResult, TuneResult

if TYPE_CHECKING:
    import pandas as pd

MOST_SETTINGS = 1_000_000
MOST_RUNS = 10_000_000
MOST_AGENTS = 2**28
STATUSES = ("ok", "exploded", "not_finite", "no_map")  # As host/lab/job.h numbers them.


@dataclass(frozen=True)
class Range:
    """Values to be sampled or searched. With no ends, it is the param's own min to max."""

    low: float | None = None
    high: float | None = None


class RunOptions(TypedDict, total=False):
    """Each is the command's flag of that name, except that `params` stands for `--set`."""

    seed: int | None
    params: Mapping[str, float] | None
    days: int | None
    ticks: int | None
    every: int | None
    strict: bool
    report: given.Path | None
    backend: given.Backend
    threads: int | None
    memory_mb: int | None
    progress: bool | None


class StudyOptions(RunOptions, total=False):
    max_agents: int | None


Searched = str | Iterable[str] | Mapping[str, Range] | None
"""The params that a search may change: their names, or a Range for each name."""


def run(
    scenario: given.Path,
    *,
    activity: bool = False,
    lineage: given.Path | None = None,
    **options: Unpack[RunOptions],
) -> RunResult:
    """Runs one world, for 100 days by default, as `droves run` does.

    With `activity`, the result also says how agents spent their time, why their actions failed and
    what they died of. `lineage` is a CSV file to write every birth and death to. The options are
    `seed`, `params`, `days`, `ticks`, `every`, `strict`, `report`, `backend`, `threads`,
    `memory_mb` and `progress`.
    """
    if "max_agents" in options:
        raise TypeError("max_agents is for many runs. For one, memory_mb sets the limit")
    file = maybe_path("lineage", lineage)
    return RunResult(call(_native.run, scenario, options, activity=bool(activity), lineage=file))


def test(
    scenario: given.Path,
    *,
    seeds: int = 100,
    junit: given.Path | None = None,
    **options: Unpack[StudyOptions],
) -> TestResult:
    """Checks the scenario's expectations on so many `seeds`, as `droves test` does.

    The runs are as long as the expectations need, unless `days` or `ticks` is given. The options
    are those of `run`, and `max_agents`.
    """
    return TestResult(
        call(_native.test, scenario, options, seeds, junit=maybe_path("junit", junit))
    )


vars(test)["__test__"] = False  # Or pytest would run it, in any module that imports it.


def stress(
    scenario: given.Path, vary: Searched = None, *, seeds: int = 40, **options: Unpack[StudyOptions]
) -> StressResult:
    """Finds how far each param can move before an expectation fails, as `droves stress` does.

    By default it varies every param that has a min and a max. The options are those of `test`.
    """
    return StressResult(call(_native.stress, scenario, options, seeds, vary=searched(vary)))


def tune(
    scenario: given.Path,
    vary: Searched = None,
    *,
    seeds: int = 40,
    tries: int = 200,
    out: given.Path | None = None,
    **options: Unpack[StudyOptions],
) -> TuneResult:
    """Searches about `tries` settings for one that meets every expectation, as `droves tune` does.

    If it finds one, `out` is written as a scenario. `vary` and the options are those of `stress`.
    """
    own = {"vary": searched(vary), "tries": given.whole("tries", tries, 1, MOST_SETTINGS)}
    return TuneResult(
        call(_native.tune, scenario, options, seeds, out=maybe_path("out", out), **own)
    )


def sweep(
    scenario: given.Path,
    vary: Mapping[str, Iterable[float] | Range] | None = None,
    *,
    seeds: int = 1,
    lhs: int | None = None,
    sobol: int | None = None,
    series: bool = False,
    **options: Unpack[StudyOptions],
) -> pd.DataFrame:
    """Runs every combination of the values in `vary` on the same `seeds`, from `seed` upward.

    The table is that of `droves sweep --csv`, with a row for each run, and a column `expect.NAME`
    for whether each expectation held. With `series` it is that of `--series`: every row of each.
    The options are those of `run`, and `max_agents`.
    """
    if not isinstance(vary, Mapping | None):
        raise TypeError(f"vary must give the values of each param by its name, not {vary!r}")
    varied = [variation(name, values) for name, values in (vary or {}).items()]
    has_range = any(not values for _, _, values in varied)
    if (lhs is not None) + (sobol is not None) != has_range:
        raise InputError("a Range needs either lhs=N or sobol=N, and they need a Range")
    response = call(
        _native.sweep,
        scenario,
        options,
        seeds,
        vary=varied,
        lhs=given.maybe_whole("lhs", lhs, 1, MOST_SETTINGS),
        sobol=given.maybe_whole("sobol", sobol, 1, MOST_SETTINGS),
        series=bool(series),
    )
    kinds, expectations = response["kinds"], response["expectations"]
    rows = _tables.metric_columns(response["rows"], kinds, response["metrics"])
    seed_column, hashes, statuses, *held = (
        _tables.array_of(response["runs"]).reshape(-1, 3 + len(expectations)).T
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
        table |= {f"expect.{name}": held[index] == 1 for index, name in enumerate(expectations)}
    levels = _tables.array_of(response["settings"]).reshape(len(seed_column), len(varied)).T
    names = [f"params.{name}" if name in table else name for name, _, _ in varied]
    return _tables.frame_of(dict(zip(names, levels, strict=True)) | table)


def call(
    command: Callable[..., _native._Response],
    scenario: given.Path,
    options: Mapping[str, Any],
    seeds: int = 1,
    **own: Any,
) -> _native._Response:
    """Checks the options that all commands share, and passes on the command's warnings."""
    if unknown := options.keys() - StudyOptions.__optional_keys__:
        raise TypeError(f"there is no option {unknown.pop()!r}. A param goes in params={{...}}")
    days, ticks = options.get("days"), options.get("ticks")
    fits_expectations = (
        days is None and ticks is None and command not in (_native.run, _native.sweep)
    )
    backend, threads, memory = given.machine(
        options.get("backend", "auto"), options.get("threads"), options.get("memory_mb")
    )
    request = {
        "scenario": given.path_bytes("scenario", scenario),
        "params": given.numbers_by_name(options.get("params")),
        "seed": given.maybe_whole("seed", options.get("seed")),
        "seeds": given.whole("seeds", seeds, 1, MOST_RUNS),
        "length": None if fits_expectations else given.length(days, ticks),
        "every": given.maybe_whole("every", options.get("every"), 1, given.MOST_TICKS),
        "max_agents": given.maybe_whole("max_agents", options.get("max_agents"), 1, MOST_AGENTS),
        "strict": bool(options.get("strict")),
        "report": maybe_path("report", options.get("report")),
    }
    unit = "run" if command is not _native.run else "day" if ticks is None else "tick"
    with Progress(options.get("progress"), unit) as bar:
        response = command(
            bar.show, backend=backend, threads=threads, memory=memory, **request, **own
        )
    for line in response["warnings"]:
        warnings.warn(line, ScenarioWarning, stacklevel=3)
    return response


def maybe_path(name: str, path: given.Path | None) -> bytes | None:
    return None if path is None else given.path_bytes(name, path)


Variation = tuple[str, tuple[float, float] | None, list[float]]
"""A param's name, the ends of its range, and its list of values."""


def searched(vary: Searched) -> list[Variation]:
    if vary is None:
        return []
    if not isinstance(vary, Iterable):
        raise TypeError(f"vary must name params, or give a Range for each name, not {vary!r}")
    ranges = vary if isinstance(vary, Mapping) else dict.fromkeys(given.one_or_many(vary), Range())
    if not ranges:
        raise InputError("vary names no param. Leave it out to vary all that have a min and a max")
    for name, values in ranges.items():
        if not isinstance(values, Range):
            raise TypeError(f"a search takes a Range(low, high) for {name}, not {values!r}")
    return [variation(name, values) for name, values in ranges.items()]


def variation(name: str, values: Iterable[float] | Range) -> Variation:
    if not isinstance(name, str):
        raise TypeError(f"vary needs the name of a param, not {name!r}")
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
