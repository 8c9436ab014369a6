"""Which samples to label next."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _inputs, _labels
from ._base import Samples
from ._recognisers import LCLRDClassifier


def suggest(X: Samples, count: int, y: ArrayLike | None = None, **options: Any) -> NDArray[np.intp]:
    """Choose the samples whose labels would tell most about the rest.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The pool, with any samples that have labels already.
    count : int
        How many to choose, at most.
    y : array-like of shape (n_samples,), default=None
        The labels so far. -1, or the option ``unlabelled``, marks the rows that may be chosen.
    **options
        Those of `LCLRDClassifier`, such as ``shape``, ``encoder`` or ``seed``.

    Returns
    -------
    ndarray of shape (count,)
        Rows of `X`, the most useful first.
    """
    options.setdefault("unlabelled", -1)
    reader = LCLRDClassifier(**options)
    data, _ = _inputs.for_fit(reader, X, None, labelled=False)
    if y is not None:
        texts = [str(label) for label in np.ravel(y)]
        data.labels = _labels.marked(texts, _labels.marks_in(y, reader.unlabelled))
    rows = _core.suggest(data, count, reader._settings()[0], reader._context())
    return np.array(rows, np.intp)
