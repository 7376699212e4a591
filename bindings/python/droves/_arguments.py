"""Checks what a caller gives, so that a mistake is named in the caller's terms."""

import math
import numbers
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Literal, SupportsIndex, get_args

from droves._errors import InputError

# In the order of their constants in droves.h.
Backend = Literal["auto", "cpu", "cuda", "ref", "cuda-on-host"]
BACKENDS: tuple[Backend, ...] = get_args(Backend)
Path = str | os.PathLike[str]

MOST_WHOLE = 2**64 - 1
MOST_TICKS = 4_000_000_000
MOST_THREADS = 1024
MEGABYTE = 1_000_000


def whole(name: str, value: SupportsIndex, least: int = 0, most: int = MOST_WHOLE) -> int:
    try:
        found = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= found <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {found}")
    return found


def maybe_whole(name: str, value: int | None, least: int = 0, most: int = MOST_WHOLE) -> int | None:
    return None if value is None else whole(name, value, least, most)


def number(name: str, value: float) -> float:
    if not isinstance(value, numbers.Real) and not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if math.isnan(value):
        raise InputError(f"{name} must be a number, not NaN")
    return float(value)


def numbers_by_name(values: Mapping[str, float] | None) -> dict[str, float]:
    if values is None:
        return {}
    if not hasattr(values, "items") or not all(isinstance(name, str) for name, _ in values.items()):
        raise TypeError(f"params must be numbers by name, such as {{'side': 40}}, not {values!r}")
    return {name: number(name, value) for name, value in values.items()}


def path_bytes(name: str, path: Path) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be the name of a file, not {path!r}")
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InputError(f"{path!r} is no name for a file")
    return encoded


def length(days: int | None, ticks: int | None) -> tuple[int, bool]:
    """How long to run, and whether that is in days."""
    if ticks is None:
        return whole("days", 100 if days is None else days, 0, MOST_TICKS), True
    if days is not None:
        raise InputError("give days or ticks, not both")
    return whole("ticks", ticks, 0, MOST_TICKS), False


def machine(
    backend: Backend, threads: int | None, memory_mb: int | None
) -> tuple[Backend, int | None, int | None]:
    """The back end, the threads, and the memory in bytes."""
    if backend not in BACKENDS:
        raise InputError(f"backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    memory = maybe_whole("memory_mb", memory_mb, 1, MOST_WHOLE // MEGABYTE)
    return backend, maybe_whole("threads", threads, 1, MOST_THREADS), memory and memory * MEGABYTE


def one_or_many(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
