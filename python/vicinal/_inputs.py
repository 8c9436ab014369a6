"""The one door by which an estimator's arguments reach the core."""

import os
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _core, _docstrings, _labels, _reading

if TYPE_CHECKING:
    from ._base import Estimator

Floats = NDArray[np.float32]

# The core looks for NaNs itself, and says where they are.
AS_FLOATS = {"dtype": np.float32, "order": "C", "ensure_all_finite": False}


class Rows(NamedTuple):
    samples: Floats
    names: list[str]
    labels: NDArray[Any] | None = None  # what a file or folder says of them
    may_store_names: bool = True
    places: NDArray[np.float64] | None = None
    sizes: Sequence[tuple[int, int]] = ()  # pictures' own heights and widths


def _warn_if_rounded_away(X: Any) -> None:
    if getattr(X, "ndim", 0) == 2 and hasattr(X, "__array__"):
        top = np.asarray(X[:50])
        if top.dtype.kind in "fiu" and top.itemsize == 8:
            with np.errstate(all="ignore"):
                differ = abs(np.diff(top.astype(float), axis=0)) > 1e-13 * abs(top[1:])
                lost = differ & (np.diff(top.astype(np.float32), axis=0) == 0)
            if (columns := np.flatnonzero(3 * lost.sum(0) > differ.sum(0))).size:
                message = (
                    f"the values of feature {columns[0] + 1} differ by less than 32-bit numbers"
                )
                warnings.warn(f"{message} can show; take off their common offset", stacklevel=4)


def _refuse_ids(X: Any) -> None:
    """As in a file. Samples are often numbered class by class, so an id would flatter any model."""
    least_counted = 10  # fewer values may go up in ones by chance
    for place, name in enumerate(getattr(X, "columns", [])):
        is_named = _core.names_identifier(str(name)) and len(set(X[name])) == len(X)
        first = np.asarray(X[name] if place == 0 and len(X) >= least_counted else [])
        if is_named or (first.dtype.kind in "iu" and (np.diff(first, axis=0) == 1).all()):
            raise ValueError(f"the column {name!r} looks like an id; drop it, or make it the index")


def _training_set(
    samples: Floats, texts: list[str], groups: Any, names: list[str]
) -> _core.TrainingSet:
    data = _core.TrainingSet(np.ascontiguousarray(samples, np.float32))
    data.labels, data.groups = texts, _labels.group_names(groups)
    data.names = _labels.encodable(names)
    return data


def for_fit(
    estimator: "Estimator", X: Any, y: Any, groups: Any = None, labelled: bool = True
) -> tuple[_core.TrainingSet, NDArray[Any]]:
    """Also gives the labels in their own type. Unless `labelled`, those of a file do not count."""
    options = _reading.options_of(
        **{key: getattr(estimator, key) for key in _docstrings.READING_OPTIONS}
    )
    options.unlabelled = estimator.unlabelled is not None
    given, suggested = estimator._settings()
    _core.read_for_fit(options, estimator._method, given | suggested)
    names = _reading.names_of(X)
    signal_size = 0 if estimator.shape == "signal" else None
    if read := _reading.read_samples(X, options, estimator._context(), True, signal_size):
        if y is not None and _reading.is_path(X) and os.path.isdir(X):
            order = ", ".join(read.names[:3])
            message = f"y is paired with the folder's files in the order {order}, ..."
            warnings.warn(f"{message}; to be sure, give a list of paths", stacklevel=3)
        rows = read.split[0] if read.split and y is None and labelled else slice(None)
        X, names = read.data[rows], np.array(read.names, object)[rows].tolist()
        names = [] if read.has_private_names else names
        y = read.target[rows] if y is None and read.target is not None else y
    elif estimator.encoder is not None:
        raise ValueError("an encoder takes pictures: give paths, Pillow images or a stack")
    elif estimator.resize is not None:
        raise ValueError("resize is for pictures: give paths, Pillow images or a stack")
    else:
        _refuse_ids(X)
        _warn_if_rounded_away(X)

    y, is_unlabelled = _labels.without_marks(y if labelled else None, estimator.unlabelled)
    if labelled:
        samples, labels = estimator._validated(X, y)
    else:
        samples, labels = validate_data(estimator, X, **AS_FLOATS), np.array([])
    schema = read.schema if read else _core.Schema()
    if axis := _reading.axis_of(X):
        schema.axis, schema.units = axis, _core.units_of(_reading.heading_of(X), "", options)
    elif estimator.units is not None and not read:
        warnings.warn("units has no effect, since the samples have no axis", stacklevel=3)
    if schema.feature_names:
        estimator.feature_names_in_ = np.array(schema.feature_names, dtype=object)
    schema.feature_names = list(getattr(estimator, "feature_names_in_", []))
    schema.label_type = _labels.type_name(labels)
    if options.range and not read:
        samples = _core.within_range(samples, schema, options.range)
    texts = _labels.marked(_labels.as_text(labels), is_unlabelled)
    data = _training_set(samples, texts, groups, names)
    data.schema = schema
    data.unlabelled = None if estimator.unlabelled is None else _labels.NO_LABEL
    return data, labels


def queries(estimator: "Estimator", X: Any, missing: float | None = None) -> Rows:
    """As the model's training data was read: at its size, on its axis and in its units."""
    check_is_fitted(estimator)
    model, context = estimator._model, estimator._context()
    options = _reading.options_of(missing=missing, encoder=estimator.encoder, units=estimator.units)
    options.expect(model)
    if estimator.resize is not None and (image := model.schema.image):
        options.resize_to(image[1], image[0])
    is_colour = getattr(X, "ndim", 0) == 3 and X.shape[2] in (3, 4)
    if is_colour and (image := model.schema.image) and image[1] != X.shape[2]:
        X = [X]  # one picture, and not a stack of very narrow ones
    signal_size = estimator.n_features_in_ if model.schema.channels else None
    if read := _reading.read_samples(X, options, context, False, signal_size):
        stores = not read.has_private_names
        return Rows(read.data, read.names, read.target, stores, read.places, read.sizes)
    X = _reading.without_places(X) if model.schema.axis else X
    names, own, axis = _reading.names_of(X), _reading.axis_of(X), model.schema.axis
    if model.schema.range and not own:  # on the whole axis, or on the parts of it
        X = check_array(X, **AS_FLOATS)
    elif not (own and axis):
        X = validate_data(estimator, X, reset=False, **AS_FLOATS)
    return Rows(_reading.resampled(X, own, options, context).data if axis else X, names)


def for_revision(
    estimator: "Estimator", X: Any, y: Any, groups: Any = None
) -> tuple[_core.TrainingSet, NDArray[Any]]:
    """Samples to enrol or to calibrate on. Without `y`, the labels are those of their files."""
    rows = queries(estimator, X)
    y, is_unlabelled = _labels.without_marks(rows.labels if y is None else y, estimator.unlabelled)
    labels = np.array([]) if y is None else column_or_1d(y)
    texts = _labels.marked(_labels.as_text(labels), is_unlabelled)
    names = rows.names if rows.may_store_names else []
    return _training_set(rows.samples, texts, groups, names), labels
