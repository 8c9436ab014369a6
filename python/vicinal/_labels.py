"""The core and its model files know labels as text."""

import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import type_of_target, unique_labels

NO_LABEL = ""
BETWEEN_TARGETS = ";"


def as_text(labels: NDArray[Any]) -> list[str]:
    """Whole numbers lose their decimal point, as they do when the command reads them."""
    return [
        str(int(label) if isinstance(label, float) and label.is_integer() else label)
        for label in labels.tolist()
    ]


def as_one_column(y: Any) -> Any:
    """The values of several targets become one label for each sample, with its gaps left empty."""
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    if len(shape) != 2 or shape[1] < 2:
        return y
    values = y.to_numpy(float, na_value=np.nan) if hasattr(y, "iloc") else np.asarray(y, float)
    rows = (["" if np.isnan(value) else str(value) for value in row] for row in values.tolist())
    return np.array([BETWEEN_TARGETS.join(row) for row in rows])


def as_values(texts: Iterable[str], targets: int) -> NDArray[np.float64]:
    """The reverse, for so many targets."""
    rows = ((text + BETWEEN_TARGETS * targets).split(BETWEEN_TARGETS)[:targets] for text in texts)
    return np.array([[float(part or "nan") for part in row] for row in rows])


def type_name(labels: NDArray[Any]) -> str:
    return {"i": "int", "u": "int", "f": "float", "b": "bool"}.get(labels.dtype.kind, "str")


def from_text(texts: list[str], kind: str) -> NDArray[Any]:
    """Without a kind, labels are numbers if nothing of their text is lost that way."""
    if kind == "bool" and set(texts) <= {"True", "False"}:
        return np.array([text == "True" for text in texts])
    for number in {"": (int, float), "int": (int,), "float": (float,)}.get(kind, ()):
        with suppress(ValueError):
            labels = np.array([number(text) for text in texts])
            if as_text(labels) == texts:
                return labels
    return np.array(texts)


def composed(labels: Any) -> Any:
    """Text in one Unicode form, as the core compares it."""
    values = np.asarray(labels)
    if values.ndim != 1 or not all(isinstance(label, str) for label in values):
        return labels
    return [unicodedata.normalize("NFC", label) for label in values]


def are_classes(target: Any) -> bool:
    """Whole numbers are quantities if they are many, and many of them occur only once."""
    values = np.asarray(target)
    if values.dtype.kind in "iuf" and values.ndim == 1:
        distinct, counts = np.unique(values, return_counts=True)
        numbered = len(distinct) == len(values) and np.all(np.diff(distinct) == 1)
        if len(distinct) > 10 and np.mean(counts == 1) > 0.15 and not numbered:
            return False
    return type_of_target(target) in ("binary", "multiclass")


def joined(classes: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    known: NDArray[Any] = unique_labels(classes, labels) if len(labels) else classes
    if classes.dtype == bool and not set(known) <= {0, 1}:
        raise ValueError("this model's labels are True and False, so it takes no others")
    return known.astype(bool) if classes.dtype == bool else known


def group_names(groups: Any) -> list[str]:
    values = np.ravel([] if groups is None else groups)
    if values.dtype.kind == "f" and (values % 1 > 0).any():
        message = "groups has fractions, as weights do; fit takes no weights but class_weight"
        warnings.warn(message, stacklevel=3)
    return [str(group) for group in values]


def weights_by_text(weights: Any, labels: NDArray[Any]) -> dict[str, float]:
    """Empty unless `weights` is a dict."""
    if not isinstance(weights, dict):
        return {}
    classes = np.unique(labels)
    if not all(0 <= weight < np.inf for weight in weights.values()):
        raise ValueError("class_weight must hold numbers from 0 up")
    unknown = set(weights) - set(classes.tolist())
    if unknown and not set(weights) >= set(classes.tolist()):  # a fold may lack a class
        raise ValueError(f"class_weight names {unknown}, but the classes are {classes.tolist()}")
    named = zip(as_text(classes), classes.tolist(), strict=True)
    return {text: float(weights[label]) for text, label in named if label in weights}


def encodable(names: Iterable[str]) -> list[str]:
    """A file's name need not be UTF-8."""
    return [name.encode(errors="replace").decode() for name in names]


def marks_in(y: Any, mark: Any) -> NDArray[np.bool_]:
    """By their text too: NumPy makes text of a -1 beside other text, and NaN equals nothing."""
    marks = {NO_LABEL, "nan", "<NA>", *([] if mark is None else [str(mark)])}
    labels = np.array(y, object).ravel()
    return np.array(
        [str(label) in marks or label is None or label == mark for label in labels], bool
    )


def without_marks(y: Any, mark: Any) -> tuple[Any, NDArray[np.bool_]]:
    """Labels of one type, with a real one standing in for each `mark`; and where those are."""
    has_gaps = y is not None and np.asarray(y).dtype.kind == "O" and marks_in(y, None).any()
    if y is None or (mark is None and not has_gaps):
        return y, np.zeros(0, bool)
    labels, is_marked = np.array(y, object).ravel(), marks_in(y, mark)
    if is_marked.all():
        raise ValueError("no sample has a label; vicinal.suggest says which to label first")
    labels[is_marked] = labels[~is_marked][0]
    return np.array(labels.tolist()), is_marked


def marked(texts: list[str], is_marked: NDArray[np.bool_]) -> list[str]:
    for row in np.flatnonzero(is_marked):
        texts[row] = NO_LABEL
    return texts


def with_mark(classes: NDArray[Any], mark: Any, *, needed: bool) -> NDArray[Any]:
    """The classes and then the mark, in one type only if that changes none of them."""
    if not needed:
        return classes
    kinds = {classes.dtype.kind, np.asarray(mark).dtype.kind}
    alike = len(kinds) == 1 or kinds <= set("iuf")
    return np.array([*classes.tolist(), mark], None if alike else object)
