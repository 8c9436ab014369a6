"""Good or faulty, from good samples alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from . import _core, _docstrings, _inputs, _labels
from ._base import Floats, Samples
from ._messages import heeded
from ._suspects import FindsSuspects


@dataclass(kw_only=True, eq=False, repr=False)
class Inspector(OutlierMixin, FindsSuspects):
    """Tells faulty samples from good ones, and where the fault is, from good samples alone.

    What the good samples cannot explain is error. Each place's is measured against what they show
    there themselves, and a sample is as sound as its worst few places.
    """

    _method = "inspect"
    _classifies = False
    _reading_options = (*_docstrings.READING_OPTIONS, "region", "mask")
    _attributes_doc = """
    offset_ : float
        The threshold on `score_samples`.
    """

    false_alarms: float | None = None
    good: Any = None
    region: str | ArrayLike | None = None
    mask: Any = None

    def fit(
        self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> "Inspector":
        """Learn from good samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            At least 3, in any form that other estimators take.
        y : array-like of shape (n_samples,), default=None
            Where it, or a data set's labels, tell good from faulty samples, only the good ones
            are learned, and the others help to place the threshold. They may be words such as
            "good" and "faulty", 1 and -1, or a flag whose 0 is good. For others, set ``good``.
        groups : array-like of shape (n_samples,), default=None
            Each sample's part or specimen, if several show the same one.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        return super().fit(X, y, groups)

    def fit_predict(
        self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> NDArray[np.intp]:
        """Learn as `fit` does, and then give 1 for each good sample and -1 for each faulty one."""
        return self.fit(X, y, groups).predict(X)

    def calibrate(
        self,
        X: Samples | None = None,
        y: ArrayLike | None = None,
        *,
        false_alarms: float | None = None,
    ) -> "Inspector":
        """Set the threshold again: from good samples that it does not learn, or for another rate.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), default=None
            The samples.
        y : array-like of shape (n_samples,), default=None
            If it is given, only the good samples count, as in `fit`.
        false_alarms : float, default=None
            The share of good samples that may be called faulty from now on.

        Returns
        -------
        self : object
            The estimator, changed in place.
        """
        if X is None and false_alarms is None:
            raise ValueError("there is nothing to do: give samples, or false_alarms")
        check_is_fitted(self)

        def change(model: _core.Model, data: Any, context: _core.Context) -> _core.Model:
            if false_alarms is not None:
                model = model.with_false_alarms(false_alarms, context)
            return model if data is None else model.calibrate(data, context)

        return self._revised(change, None if X is None else _inputs.for_revision(self, X, y)[0])

    def enroll(
        self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> "Inspector":
        """Learn from more samples, which are given as to `fit`. The estimator changes in place."""
        return self._revised(_core.Model.enroll, _inputs.for_revision(self, X, y, groups)[0])

    def remove(self, names: ArrayLike) -> "Inspector":
        """Forget samples, by their names in ``samples_``. The estimator changes in place."""
        return self._revised(_core.Model.without, _labels.as_text(np.atleast_1d(names)))

    def score_samples(self, X: Samples) -> NDArray[np.float64]:
        """Say how sound each sample is, from 0 to 1. Below ``offset_`` it is faulty."""
        samples = self._queries(X)
        found = self._model.answers(samples, None, True, False, self._context())
        heeded(found.notes)
        return found.familiarity.ravel().astype(float)

    def decision_function(self, X: Samples) -> NDArray[np.float64]:
        """Give `score_samples` less ``offset_``, which is negative for a faulty sample."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Samples) -> NDArray[np.intp]:
        """Give 1 for each good sample, and -1 for each faulty one."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def errors(self, X: Samples) -> Floats:
        """Give a map of each sample's errors, in usual deviations.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        ndarray of shape (n_samples, height, width) or (n_samples, n_features)
            For pictures, it may be coarser than they are, and shows only any ``region``.
        """
        samples = self._queries(X)
        found = self._model.inspect(samples, self._context())
        maps, height = found.errors, found.height
        return maps.reshape(len(maps), height, -1) if height > 1 else maps

    def faults(self, X: Samples) -> list[list[Bunch]]:
        """Give each sample's faulty regions, the worst first. A good sample has none.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        list of lists of Bunch
            Each region has a ``box``; an ``area`` in pixels or points; a ``peak``, its highest
            error; and a boolean ``mask`` of the sample's shape. A picture's box is (left, top,
            right, bottom) in its own pixels, as Pillow crops. Any other is (lowest, highest): on
            a spectrum's axis, as a recording's frequencies, or else counted from 0.
        """
        rows, model = _inputs.queries(self, X), self._model
        lines, frame = max(model.schema.channels, 1), model.schema.frame
        points = frame // 2 + 1 if frame else model.n_features // lines
        shape = model.schema.whole_picture or model.picture_size or (lines, points)
        sizes = rows.sizes if model.picture_size and rows.sizes else [shape] * len(rows.samples)

        def described(fault: _core.Fault, size: tuple[int, int]) -> Bunch:
            left, top, right, bottom = fault.box
            mask = np.zeros(size, bool)
            mask[top:bottom, left:right].flat[:] = np.frombuffer(fault.mask, bool)
            ends = fault.range if model.schema.axis or model.schema.frame else (left, right - 1)
            return Bunch(
                box=fault.box if model.picture_size else ends,
                area=fault.area,
                peak=fault.peak,
                mask=mask if model.picture_size or lines > 1 else mask[0],
            )

        found = model.faults(rows.samples, sizes, self._context())
        return [
            [described(one, size) for one in own] for own, size in zip(found, sizes, strict=True)
        ]

    def _settings(self) -> tuple[dict[str, str], dict[str, str]]:
        given, fitted = super()._settings()
        if isinstance(self.good, list | tuple | set | np.ndarray):
            given["good"] = ",".join(map(str, self.good))
        return given, fitted

    def _adopt(self, model: _core.Model, labels: NDArray[Any]) -> "Inspector":
        self.offset_ = model.alarm_threshold
        return super()._adopt(model, np.array(model.classes))
