"""From the engine's columns to NumPy's and pandas'. pandas is imported only once it is needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from droves._native import Column

if TYPE_CHECKING:
    import pandas as pd


def array_of(column: Column) -> NDArray[Any]:
    return np.frombuffer(memoryview(column), dtype=column.dtype)


def frame_of(columns: Mapping[str, Any]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns)


def metric_columns(
    cells: Column, kinds: Sequence[str], metrics: Sequence[str]
) -> dict[str, NDArray[Any]]:
    """The clock and the counts are whole, unless one of them is missing."""
    wholes = ["tick", "day", *kinds]
    rows = array_of(cells).reshape(-1, len(wholes) + len(metrics))
    return {
        name: values.astype(np.int64) if name in wholes and not np.isnan(values).any() else values
        for name, values in zip([*wholes, *metrics], rows.T, strict=True)
    }


def narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """A float64 array as float32, unless that would change a value."""
    if values.dtype != np.float64:
        return values
    narrow = values.astype(np.float32)
    return narrow if np.array_equal(narrow, values) else values


def labelled(values: NDArray[Any], labels: Sequence[str]) -> Any:
    """A value that is no label's number is missing."""
    import pandas as pd

    is_label = (values >= 0) & (values < len(labels)) & (values == np.floor(values))
    codes = np.where(is_label, values, -1).astype(np.int64)
    return pd.Categorical.from_codes(codes, pd.Index(labels))


def linked(ids: NDArray[Any]) -> Any:
    import pandas as pd

    return pd.arrays.IntegerArray(ids, ids == np.iinfo(np.uint64).max)
