"""MAT files, through SciPy and h5py, as trees of plain values."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import loadmat, matlab, whosmat

from ._decoders import CUT_SHORT

Announce = Callable[[Sequence[int], str], None]


@dataclass
class Value:
    """The core's `MatValue`."""

    shape: Sequence[int]
    name: str = ""
    numbers: NDArray[Any] | None = None
    sparse: tuple[list[int], list[int], list[float]] | None = None
    text: Sequence[str] = ()
    children: Sequence["Value"] = ()
    fields: Sequence[str] = ()
    fault: str = ""


def _numbers(values: NDArray[Any]) -> Value:
    if values.dtype.kind not in "biuf" or values.size == 0:
        return Value(values.shape)
    native = np.uint8 if values.dtype.kind == "b" else values.dtype.newbyteorder("=")
    return Value(values.shape, numbers=values.astype(native, copy=False))


def _columns(shape: Sequence[int], starts: Any, rows: Any, entries: Any) -> Value:
    if entries.dtype.kind not in "biuf":
        return Value(shape)
    return Value(shape, sparse=(starts.tolist(), rows.tolist(), entries.astype(float).tolist()))


def _text(lines: Sequence[str]) -> Value:
    return Value([len(lines)], text=[line.rstrip(" ") for line in lines])


def _from_scipy(value: Any) -> Value:
    if isinstance(value, matlab.MatlabOpaque | matlab.MatlabFunction):
        return Value([1], fault="object")
    if sparse.issparse(value):
        matrix = value.tocsc()
        return _columns(matrix.shape, matrix.indptr, matrix.indices, matrix.data)
    if not isinstance(value, np.ndarray):
        return Value([1], fault="damaged")
    items = value.ravel("F")
    if fields := value.dtype.names:
        children = [_from_scipy(item[field]) for item in items for field in fields]
        return Value(value.shape, children=children, fields=fields)
    if value.dtype.kind == "O":
        return Value(value.shape, children=[_from_scipy(item) for item in items])
    return _text(items.tolist()) if value.dtype.kind == "U" else _numbers(value)


def _from_hdf5(node: Any, announce: Announce) -> Value:
    """HDF5 has MATLAB's axes in reverse."""
    if "MATLAB_object_decode" in node.attrs:
        return Value([1], fault="object")
    if "MATLAB_sparse" in node.attrs:
        starts, rows, entries = (np.array(node.get(key, ())) for key in ("jc", "ir", "data"))
        return _columns([int(node.attrs["MATLAB_sparse"]), len(starts) - 1], starts, rows, entries)
    if not hasattr(node, "shape"):
        parts = [_from_hdf5(node[key], announce) for key in node]
        if not parts or any(
            "MATLAB_class" in node[key].attrs or not part.children
            for key, part in zip(node, parts, strict=True)
        ):
            return Value([1, 1], children=parts, fields=list(node))
        elements = zip(*(part.children for part in parts), strict=True)  # an array of structs
        return Value(
            parts[0].shape, children=[part for one in elements for part in one], fields=list(node)
        )
    if node.attrs.get("MATLAB_empty"):
        return Value([0, 0])
    announce(node.shape, node.name.lstrip("/"))
    values = np.atleast_2d(node[()]).T
    if node.attrs.get("MATLAB_class") == b"char":
        return _text(
            [line.astype("<u2").tobytes().decode("utf-16-le", "replace") for line in values]
        )
    if values.dtype.kind == "O":
        return Value(
            values.shape,
            children=[_from_hdf5(node.file[item], announce) for item in values.ravel("F")],
        )
    return _numbers(values)


def _read_version_73(path: Path, announce: Announce) -> dict[str, Value]:
    import h5py  # it is slow to import, and rarely needed

    with h5py.File(path) as file:
        return {name: _from_hdf5(file[name], announce) for name in file if name[0] != "#"}


def _read_earlier(path: Path, announce: Announce) -> dict[str, Value]:
    values = {}
    for name, shape, kind in whosmat(path):
        announce([1] if kind in ("sparse", "logical") else shape, name)
        try:
            values[name] = _from_scipy(loadmat(path, variable_names=[name])[name])
        except Exception:  # SciPy raises many kinds, and this variable may not be needed
            values[name] = Value(shape, fault="damaged")
    return values


def read_mat(path: Path, announce: Announce) -> list[Value]:
    """`announce` is told each array's shape and name first, and may refuse it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            read = _read_version_73 if matlab.matfile_version(path)[0] == 2 else _read_earlier
            values = read(path, announce)
    except (OSError, IndexError, KeyError, TypeError, matlab.MatReadError) as error:
        raise ValueError(CUT_SHORT) from error
    for name, value in values.items():
        value.name = name
    return list(values.values())
