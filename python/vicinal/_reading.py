"""Files and pictures as samples. The core decides what they mean, as it does for the command."""

import json
import os
import re
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.utils import Bunch

from . import _core, _labels, _pictures, _tables
from ._messages import context_of, heeded

Path = str | os.PathLike[str]
_WORDS = {"header": ("yes", "no"), "layout": ("rows", "columns"), "decimal": ("point", "comma")}
_FLAGS = [
    name
    for name in dir(_core.ReadOptions)
    if isinstance(getattr(_core.ReadOptions, name), property)
]
_READ_ONLY = [
    name
    for name in _FLAGS
    if not name.startswith(("encoder", "un", "range", "region", "mask", "window", "hop"))
]


def _size(key: str, value: Any) -> list[int]:
    text = value if isinstance(value, str) else "x".join(map(str, np.broadcast_to(value, 2)))
    if not re.fullmatch(r"[1-9]\d{0,4}[xX][1-9]\d{0,4}", text):
        raise ValueError(f"{key}={value!r} is not allowed: give (width, height) or '32x32'")
    return [int(side) for side in text.lower().split("x")]


def options_of(**flags: Any) -> _core.ReadOptions:
    options = _core.ReadOptions()
    sizes = {"resize": options.resize_to, "encoder_size": options.encode_at}
    for name, value in flags.items():
        key = "colour" if name == "color" else name
        if key not in (known := [*_FLAGS, *sizes]):
            raise TypeError(f"there is no reading option {key!r}; choose from {', '.join(known)}")
        if key == "header" and isinstance(value, bool):
            value = "yes" if value else "no"
        if value is None:
            continue
        if key in _WORDS and value not in _WORDS[key]:
            raise ValueError(f"{key}={value!r} is not allowed: give one of {_WORDS[key]}")
        if key == "range" and not isinstance(value, str):
            value = ",".join(f"{low}:{high}" for low, high in np.reshape(value, (-1, 2)))
        if key == "region" and not isinstance(value, str):
            value = ",".join(map(str, value))
        if key == "mask" and not is_path(value):
            options.mask_by(
                np.ascontiguousarray(np.atleast_3d(np.asarray(value, np.float32))[..., :3].mean(2))
            )
        elif key == "encoder_size" and np.ndim(value) == 0 and str(value).isdigit():
            options.encode_at(_size(key, int(value))[0], 0)
        elif key in sizes:
            sizes[key](*_size(key, value))
        elif isinstance(default := getattr(options, key), list):
            item = float if key.startswith("encoder") else str
            setattr(options, key, [item(one) for one in np.ravel(np.array(value, object))])
        else:
            setattr(options, key, str(value) if isinstance(default, str) else value)
    return options


def _bunch(reading: _core.Reading, tells_guesses: bool = False) -> Bunch:
    data, schema = reading.take_samples(), reading.schema
    target = _labels.from_text(labels, "") if (labels := reading.labels) else None
    if labels and schema.targets:
        target = _labels.as_values(labels, len(schema.targets))
    elif target is not None and reading.quantities and target.dtype.kind == "U":
        with suppress(ValueError):
            target = target.astype(float)
    found = Bunch(
        data=data,
        target=target,
        names=[str(name) for name in reading.names or range(1, len(data) + 1)],
        feature_names=schema.feature_names or None,
        groups=np.array(reading.groups) if reading.groups else None,
        images=None,
        axis=np.array(schema.axis) if schema.axis else None,
        places=np.array(places) if (places := reading.places) else None,
        starts=np.array(starts) if (starts := reading.starts) else None,
        split=reading.split and tuple(map(np.array, reading.split)),
        notes=heeded(reading.notes(tells_guesses)),
        schema=schema,
        sizes=reading.sizes,
        has_private_names=reading.has_private_names,
    )
    if image := schema.image:
        found.images = data[:, : np.prod(image)].reshape(
            -1, *(image if image[2] > 1 else image[:2])
        )
    return found


def read(path: Path | list[Path], **flags: Any) -> Bunch:
    """Read whatever the command reads, just as it does.

    Parameters
    ----------
    path : str, path-like or list of them
        A data file, a folder or list of samples, or single ones.
    **flags
        The command's reading flags, such as ``target="species"``, ``drop=["id"]``,
        ``plan="plan.json"``, ``resize=(32, 32)`` or ``encoder="dinov2-small"``.

    Returns
    -------
    Bunch
        ``data``, a row for each sample, of float32, or of objects where a table has categories or
        gaps. Of sound files it holds their power spectra, so give a model the paths themselves.
        ``target``, the labels or None; ``names``, each sample's file, id or row number;
        ``groups``, if they are asked for or the ids show replicates;
        ``feature_names``; ``images``, the data as a stack of pictures,
        if it is one; ``axis``, where the values of spectra lie; ``places``, x and y for each
        spectrum of a map; ``starts``, the point at which each window starts;
        ``split``, the training and test rows that the data holds;
        and ``notes`` on how it was understood.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else path
    found = _bunch(_core.read_paths(paths, options_of(**flags), context_of()))
    has_gaps = flags.get("missing") is None and not found.schema.axis and np.isnan(found.data).any()
    found.data = _tables.as_given(found.data, found.schema, has_gaps)
    del found["schema"], found["sizes"], found["has_private_names"]
    return found


def plan(path: Path | list[Path], **flags: Any) -> dict[str, Any]:
    """Say how `read` would read the data, as ``vicinal info --plan`` does.

    Parameters
    ----------
    path : str, path-like or list of them
        As for `read`.
    **flags
        As for `read`.

    Returns
    -------
    dict
        The role of each column, file or variable. Save it as JSON, perhaps changed, and give that
        file to `read` as ``plan``.
    """
    paths, options = [path] if isinstance(path, str | os.PathLike) else path, options_of(**flags)
    found: dict[str, Any] = json.loads(_core.read_paths(paths, options, context_of()).plan(options))
    return found


def is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _bits_of(values: Any) -> int:
    """Of whole numbers, whose type may say what white is."""
    dtype = getattr(values, "dtype", None)
    return 8 * dtype.itemsize if isinstance(dtype, np.dtype) and dtype.kind in "iu" else 0


def _as_page(item: Any) -> tuple[Any, ...]:
    if isinstance(item, Image.Image):
        return _pictures.page_of(item)
    pixels = np.atleast_3d(np.asarray(item, np.float32))
    if pixels.ndim != 3 or pixels.shape[2] > 4:
        raise ValueError(f"an array of shape {pixels.shape} is no picture")
    return np.ascontiguousarray(pixels), 1, _bits_of(item)


def _is_file_name(item: Any) -> bool:
    """Text that is a number is a value."""
    return is_path(item) and not re.fullmatch(r"[-+.\deE ]*", str(item))


def names_of(X: Any) -> list[str]:
    """Those of a data frame's rows, unless they are only numbered."""
    is_named = hasattr(X, "columns") and hasattr(X, "index") and X.index.dtype.kind == "O"
    return [str(name) for name in X.index] if is_named else []


def table(
    X: Any, options: _core.ReadOptions, context: _core.Context, tells_guesses: bool = False
) -> Bunch:
    found = _bunch(_tables.read_table(X, options, context), tells_guesses)
    if names := names_of(X):
        found.update(names=names, has_private_names=False)
    return found


def converted(X: Any, options: _core.ReadOptions, context: _core.Context) -> Bunch:
    """Spectra on the axis of the model that the options expect, in its units and its range."""
    return _bunch(_core.read_queries(np.ascontiguousarray(X, np.float32), options, context))


def _read_for_estimator(
    path: Path, options: _core.ReadOptions, context: _core.Context, tells_guesses: bool
) -> Bunch:
    try:
        return _bunch(_core.read_paths([path], options, context), tells_guesses)
    except ValueError as error:
        if set(getattr(error, "options", ())) & set(_READ_ONLY):
            raise ValueError(
                f"{error}. vicinal.read takes that, and gives what to pass here"
            ) from None
        raise


def _are_series(items: list[Any], signal_size: int | None) -> bool:
    """Arrays that differ in length alone, or that are known to be signals and are no plain rows."""
    most_channels = 7  # a picture has more lines
    if not items or not all(isinstance(item, np.ndarray) and item.ndim for item in items):
        return False
    shapes = {item.shape for item in items}
    starts = {shape[:-1] for shape in shapes}
    if len(starts) > 1 or len(start := starts.pop()) > 1:
        return False
    if signal_size is not None:
        return shapes != {(signal_size,)}
    if start and start[0] <= most_channels:
        return True
    return len(shapes) > 1 and (not start or items[0].dtype.kind == "f")


def _has_time_first(series: Any) -> bool:
    shape: tuple[int, ...] = getattr(series, "shape", ())
    return len(shape) == 2 and shape[1] <= 16 and shape[0] >= max(64, 8 * shape[1])


class _Timed(np.ndarray[Any, Any]):
    """A series that knows its points a second."""

    rate = 0.0


def _channels_in(series: Any) -> NDArray[np.float64]:
    """A frame's times are no channel, and give its rate."""
    if not hasattr(series, "iloc"):
        return np.asarray(series, float).T
    series = series.select_dtypes("number")
    rises = np.array(
        [own.is_monotonic_increasing and own.nunique() > 2 for _, own in series.items()], bool
    )
    rates = [_core.rate_of(str(name), own.tolist()) for name, own in series.loc[:, rises].items()]
    channels = np.asarray(series.loc[:, ~rises], float).T.view(_Timed)
    channels.rate = next(filter(None, rates), 0.0)
    return channels


def series_in(X: Any, count: int | None) -> Any:
    """sktime's frames become lists of series: one with a series in each cell, and one with a row
    for each series and time, if it has `count` series. Any number will do if that is 0. Series in
    a list get their channels first."""
    if isinstance(X, list | tuple) and X and all(map(_has_time_first, X)):
        return [_channels_in(one) for one in X]
    if not hasattr(X, "iloc") or X.ndim != 2 or X.size == 0:
        return X
    if all(np.ndim(cell) == 1 for cell in X.iloc[0]):
        return [np.array([np.asarray(cell, float) for cell in row]) for row in X.to_numpy()]
    if X.index.nlevels == 2 and count is not None and count != len(X):
        groups = X.groupby(level=0, sort=False)
        if count in (0, groups.ngroups):
            return [group.to_numpy(float).T for _, group in groups]
    return X


def by_window(values: Any, read: Any) -> Any:
    """What is given for each recording, for each of its windows."""
    if values is None or read.starts is None or len(values) != np.sum(read.starts == 0):
        return values
    rows = np.cumsum(read.starts == 0) - 1
    return values.iloc[rows] if hasattr(values, "iloc") else np.asarray(values)[rows]


def read_samples(
    X: Any,
    options: _core.ReadOptions,
    context: _core.Context,
    tells_guesses: bool = False,
    signal_size: int | None = None,
    is_cut: bool = False,
) -> Bunch | None:
    """Read `X` if it is a path, a table, a list of paths or pictures, or a stack. None for rows."""
    if is_path(X):
        return _read_for_estimator(X, options, context, tells_guesses)
    is_rows = getattr(X, "ndim", 0) == 2 and not _tables.is_table(X)
    is_padded = is_rows and signal_size == 0 and X.dtype.kind == "f" and np.isnan(X[:, -1]).any()
    if is_rows and (options.window or is_cut or is_padded):
        X = np.asarray(X)[:, None]
    if _tables.is_table(X):
        return table(X, options, context, tells_guesses)
    if getattr(X, "ndim", 0) in (3, 4):
        stack = np.ascontiguousarray(X, np.float32)
        return _bunch(_core.read_stack(stack, _bits_of(X), options, context))
    if isinstance(X, Image.Image):
        X = [X]
    is_list = isinstance(X, list | tuple) or (getattr(X, "ndim", 0) == 1 and X.dtype.kind in "OUT")
    items = list(X) if is_list else []
    if _are_series(items, signal_size):
        arrays = [np.ascontiguousarray(np.atleast_2d(item), np.float32) for item in items]
        rates = [getattr(item, "rate", 0.0) for item in items]
        return _bunch(_core.read_series(arrays, rates, options, context), tells_guesses)
    if not items or not (
        _is_file_name(items[0]) or isinstance(items[0], Image.Image) or np.ndim(items[0]) in (2, 3)
    ):
        return None
    sources = [item if is_path(item) else partial(_as_page, item) for item in items]
    return _bunch(_core.read_items(sources, options, context))
