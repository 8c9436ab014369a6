"""Data frames as the core's grids. It decides what their columns mean, as it does for a file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


def _is_gap(cell: Any) -> bool:
    return cell is None or str(cell) in ("nan", "NaT", "<NA>")


def is_table(X: Any) -> bool:
    """A data frame, or an array of objects that holds text or gaps."""
    if hasattr(X, "columns"):
        return True
    is_array = isinstance(X, np.ndarray) and X.ndim == 2
    if is_array and X.dtype.kind == "O":
        return any(isinstance(cell, str) or _is_gap(cell) for cell in X.flat)
    return is_array and X.dtype.kind in "UT"


def has_mixed_names(X: Any) -> bool:
    """As a workbook's ids beside its wavelengths have, which scikit-learn would refuse."""
    return len({isinstance(name, str) for name in getattr(X, "columns", ())}) > 1


def _is_numeric(dtype: Any) -> bool:
    """For the types of NumPy, pandas and Polars."""
    if hasattr(dtype, "kind"):
        return dtype.kind in "biuf"
    return bool(dtype.is_numeric()) or str(dtype) == "Boolean"


def _role(dtype: Any) -> str:
    name = str(dtype).lower()
    is_category = name.startswith(("categor", "enum"))
    return "category" if is_category else "date" if name.startswith("date") else ""


def _floats(X: Any) -> NDArray[np.float64]:
    return np.asarray(X.to_numpy(float, na_value=np.nan) if hasattr(X, "iloc") else X, float)


def read_table(X: Any, options: _core.ReadOptions, context: _core.Context) -> _core.Reading:
    is_frame = hasattr(X, "columns")
    names = list(X.columns) if is_frame else []
    types = list(X.dtypes) if is_frame else [X.dtype] * X.shape[1]
    words = {j for j, dtype in enumerate(types) if not _is_numeric(dtype)}
    cells = X.iloc if hasattr(X, "iloc") else X
    numbers = np.full(X.shape, np.nan) if words else _floats(X)
    if words and (others := [j for j in range(len(types)) if j not in words]):
        numbers[:, others] = _floats(cells[:, others])
    texts = {j: ["" if _is_gap(cell) else str(cell) for cell in cells[:, j]] for j in words}
    header = [] if names == list(range(len(names))) else [str(name) for name in names]
    heading = str(getattr(X.columns, "name", None) or "") if is_frame else ""
    roles = [_role(dtype) if j in words else "" for j, dtype in enumerate(types)]
    return _core.read_frame(numbers, texts, header, roles, heading, options, context)


def needs_offsets(X: Any) -> bool:
    """Whether 32 bits would lose the differences within a column of this array."""
    is_wide = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "fiu" and X.itemsize > 2
    return is_wide and X.dtype != np.float32 and any(_core.offsets_of(X[:200].astype(float)))


def as_given(
    samples: NDArray[np.float32], schema: _core.Schema, gaps: bool = False
) -> NDArray[Any]:
    """With each column's offset, and as objects if there are categories or `gaps`."""
    if schema.is_plain and not gaps:
        return samples
    columns = schema.columns
    values: NDArray[Any] = samples + np.array([column.offset for column in columns])
    if gaps or any(column.categories for column in columns):
        values = values.astype(object)
    for j, column in enumerate(columns):
        if words := column.categories:
            values[:, j] = [words[int(k)] or None if k >= 0 else None for k in samples[:, j]]
    return values
