"""The one door by which an estimator's arguments reach the core."""

import os
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _core, _labels, _reading, _tables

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
    schema: _core.Schema | None = None
    groups: NDArray[Any] | None = None
    starts: NDArray[np.intp] | None = None


def _training_set(
    samples: Floats, texts: list[str], groups: Any, names: list[str], may_store_names: bool
) -> _core.TrainingSet:
    data = _core.TrainingSet(np.ascontiguousarray(samples, np.float32))
    data.labels, data.groups = texts, _labels.group_names(groups)
    setattr(data, "names" if may_store_names else "ids", _labels.encodable(names))
    return data


def as_labels(estimator: "Estimator", y: Any) -> Any:
    """A regressor's `y` may have a column for each of several targets."""
    return _labels.as_one_column(y) if estimator._learns_numbers else y


def for_model(estimator: "Estimator", y: Any) -> Any:
    """The same for a fitted one, which finds its targets among a frame's columns by their names."""
    names = estimator._model.schema.targets
    if names and hasattr(y, "iloc") and y.ndim == 1 and y.name in names:
        y = y.to_frame()
    if names and hasattr(y, "reindex") and set(names) & set(getattr(y, "columns", ())):
        y = y.reindex(columns=names)
    elif np.ndim(y) == 2 and (count := len(estimator._model.targets)) not in (0, np.shape(y)[1]):
        raise ValueError(f"y has {np.shape(y)[1]} columns, and the model {count} targets")
    return as_labels(estimator, y)


def for_fit(
    estimator: "Estimator", X: Any, y: Any, groups: Any = None, labelled: bool = True
) -> tuple[_core.TrainingSet, NDArray[Any]]:
    """Also gives the labels in their own type. Unless `labelled`, those of a file do not count."""
    options = _reading.options_of(
        **{key: getattr(estimator, key) for key in estimator._reading_options}
    )
    options.unlabelled = estimator.unlabelled is not None
    given, suggested = estimator._settings()
    _core.read_for_fit(options, estimator._method, given | suggested)
    headings = [str(one) for one in getattr(y, "columns", ())] if estimator._learns_numbers else []
    y = as_labels(estimator, y)
    X = _reading.series_in(X, len(y) if hasattr(y, "__len__") else None)
    if (
        y is not None
        and labelled
        and (_reading.is_path(X) or _tables.is_table(X) or options.window)
    ):
        marks = _labels.marks_in(y, estimator.unlabelled)
        options.give_labels(_labels.marked(_labels.as_text(np.array(y, object).ravel()), marks))
    given_X, names, context = X, [], estimator._context()
    signal_size = 0 if estimator.shape in ("signal", "recording") or options.window else None
    read = _reading.read_samples(X, options, context, True, signal_size)
    if not read and _tables.needs_offsets(X):
        read = _reading.table(X, options, context, True)
    if read:
        if y is not None and _reading.is_path(X) and os.path.isdir(X):
            order = ", ".join(read.names[:3])
            message = f"y is paired with the folder's files in the order {order}, ..."
            warnings.warn(f"{message}; to be sure, give a list of paths", stacklevel=3)
        y, groups = _reading.by_window(y, read), _reading.by_window(groups, read)
        rows = read.split[0] if read.split and y is None and labelled else slice(None)
        X, names = read.data[rows], np.array(read.names, object)[rows].tolist()
        y = as_labels(estimator, read.target[rows]) if y is None and read.target is not None else y
        groups = read.groups[rows] if groups is None and read.groups is not None else groups
    elif estimator.encoder is not None:
        raise ValueError("an encoder takes pictures: give paths, Pillow images or a stack")
    elif idle := [
        key for key in ("resize", "region", "mask") if getattr(estimator, key, None) is not None
    ]:
        raise ValueError(f"{idle[0]} is for pictures: give paths, Pillow images or a stack")
    elif options.range:
        raise ValueError("range needs spectra with an axis, such as a frame's wavelengths")
    elif estimator.units is not None:
        warnings.warn("units has no effect, since the samples have no axis", stacklevel=3)

    name = headings[0] if len(headings) == 1 else getattr(y, "name", None)
    y, is_unlabelled = _labels.without_marks(y if labelled else None, estimator.unlabelled)
    if labelled:
        samples, labels = estimator._validated(X, y)
    else:
        samples, labels = validate_data(estimator, X, **AS_FLOATS), np.array([])
    schema = read.schema if read else _core.Schema()
    if _tables.is_table(given_X) and not _tables.has_mixed_names(given_X):
        validate_data(estimator, given_X, skip_check_array=True)
    elif schema.feature_names:
        estimator.feature_names_in_ = np.array(schema.feature_names, dtype=object)
    if not hasattr(estimator, "feature_names_in_"):
        schema.feature_names = []
    schema.target = name if isinstance(name, str) else schema.target
    schema.targets = headings if len(headings) > 1 else schema.targets
    schema.label_type = _labels.type_name(labels)
    texts = _labels.marked(_labels.as_text(labels), is_unlabelled)
    data = _training_set(samples, texts, groups, names, not (read and read.has_private_names))
    data.schema = schema
    data.unlabelled = None if estimator.unlabelled is None else _labels.NO_LABEL
    return data, labels


def queries(
    estimator: "Estimator", X: Any, missing: float | None = None, adds: bool = False
) -> Rows:
    """As the model's training data was read: at its size, on its axis and in its units. A table's
    new categories are kept if it `adds` them."""
    check_is_fitted(estimator)
    model, context = estimator._model, estimator._context()
    options = _reading.options_of(missing=missing, encoder=estimator.encoder, units=estimator.units)
    options.expect(model, adds)
    if estimator.resize is not None and (image := model.schema.image):
        options.resize_to(image[1], image[0])
    is_colour = getattr(X, "ndim", 0) == 3 and X.shape[2] in (3, 4)
    if is_colour and (image := model.schema.image) and image[1] != X.shape[2]:
        X = [X]  # one picture, and not a stack of very narrow ones
    schema = model.schema
    signal_size = (
        0 if schema.frame or schema.window else model.n_features if schema.channels else None
    )
    X = _reading.series_in(X, 0 if schema.channels else None)
    shape: tuple[int, ...] = getattr(X, "shape", ())
    is_rows = isinstance(X, np.ndarray) and X.ndim == 2
    if schema.frame and is_rows and not schema.window and shape[1] != model.n_features:
        return Rows(np.ascontiguousarray(X, np.float32), [])  # of any length
    if hasattr(X, "columns") and _is_held_to_names(estimator, X):
        validate_data(estimator, X, reset=False, skip_check_array=True)
    read = _reading.read_samples(
        X, options, context, False, signal_size, schema.window > 0 and schema.channels == 1
    )
    is_as_trained = shape[1:] == (len(schema.source_columns),) != (model.n_features,)
    if not read and len(shape) == 2 and (is_as_trained or not schema.is_plain):
        read = _reading.table(np.asarray(X), options, context)
    if read:
        stores = not read.has_private_names
        return Rows(
            read.data,
            read.names,
            read.target,
            stores,
            read.places,
            read.sizes,
            read.schema,
            read.groups,
            read.starts,
        )
    if schema.range or shape[1:] == (model.n_features,) != (estimator.n_features_in_,):
        X = check_array(X, **AS_FLOATS)  # on the whole axis, or only what the model uses
    else:
        X = validate_data(estimator, X, reset=False, **AS_FLOATS)
    return Rows(_reading.converted(X, options, context).data if schema.axis else X, [])


def _is_held_to_names(estimator: "Estimator", frame: Any) -> bool:
    """scikit-learn's rule holds, but a spectrum may have its own axis, and a table may differ in
    the columns that the model does not use."""
    schema, own = estimator._model.schema, {str(name) for name in frame.columns}
    is_other = own != set(getattr(estimator, "feature_names_in_", own))
    is_free = schema.axis or _tables.has_mixed_names(frame)
    return not is_free and not (is_other and own >= set(schema.feature_names))


def for_revision(
    estimator: "Estimator", X: Any, y: Any, groups: Any = None
) -> tuple[_core.TrainingSet, NDArray[Any]]:
    """Samples to enrol or to calibrate on. Without `y`, the labels are those of their files."""
    rows, name = queries(estimator, X, adds=True), getattr(y, "name", None)
    y, groups = _reading.by_window(y, rows), _reading.by_window(groups, rows)
    y = for_model(estimator, rows.labels if y is None else y)
    y, is_unlabelled = _labels.without_marks(y, estimator.unlabelled)
    labels = np.array([]) if y is None else column_or_1d(y)
    texts = _labels.marked(_labels.as_text(labels), is_unlabelled)
    groups = rows.groups if groups is None else groups
    data = _training_set(rows.samples, texts, groups, rows.names, rows.may_store_names)
    data.schema = rows.schema or data.schema
    data.schema.target = name if isinstance(name, str) else data.schema.target
    return data, labels
