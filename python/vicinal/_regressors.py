"""How much, with an interval."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import Bunch
from sklearn.utils.validation import column_or_1d, validate_data

from . import _core, _inputs, _tables
from ._base import Floats, Samples
from ._inputs import AS_FLOATS
from ._messages import heeded
from ._suspects import FindsSuspects

Self = TypeVar("Self", bound="Quantifier")
Doubles = NDArray[np.float64]


class Quantifier(RegressorMixin, FindsSuspects):
    _classifies = False
    _attributes_doc = """
    rmse_ : float
        The error on held-out training samples. ``best_score_`` is their R².
    """

    def predict(self, X: Samples, return_std: bool = False, *, reject: float | None = None) -> Any:
        """Give each sample's value.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.
        return_std : bool, default=False
            Also give the standard deviation of each value's error.
        reject : float, default=None
            Give NaN for what lies outside the calibration, at the cost of this share of the rest.

        Returns
        -------
        values : ndarray of shape (n_samples,)
            Their values.
        deviations : ndarray of shape (n_samples,)
            If they are asked for.
        """
        values, _, _, deviations, _ = self._estimates(X, reject=reject)
        return (values, deviations) if return_std else values

    def predict_interval(self, X: Samples, coverage: float = 0.9) -> Doubles:
        """Give the lower and upper bounds that hold that share of the true values, as N x 2."""
        return self._estimates(X, coverage)[1:3].T

    def calibrate(self: Self, X: Samples, y: ArrayLike | None = None) -> Self:
        """Adapt to another instrument or day, from a few of its samples `X` of known value `y`."""
        return self._revised(_core.Model.calibrate, _inputs.for_revision(self, X, y)[0])

    def enroll(
        self: Self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from more samples, which are given as to `fit`."""
        return self._revised(_core.Model.enroll, _inputs.for_revision(self, X, y, groups)[0])

    def suspects(
        self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Bunch:
        """Rank the ``rows`` by the ``doubt`` in their values, with what each ``looks_like``."""
        found = super().suspects(X, y, groups)
        found.looks_like = found.looks_like.astype(float)
        return found

    def _estimates(self, X: Samples, coverage: float = 0.9, reject: float | None = None) -> Doubles:
        samples, model = self._queries(X), self._model
        rows, answers = model.estimate(samples, coverage, reject, self._context())
        heeded(([] if reject is None else model.doubts_about(reject)) + answers.notes)
        return rows.astype(float)

    def _validated(self, X: Any, y: Any) -> tuple[Floats, NDArray[Any]]:
        if y is None:
            raise ValueError("a regressor requires y to be passed, but the target y is None")
        return validate_data(self, X, **AS_FLOATS), column_or_1d(y, warn=True)

    def _adopt(self: Self, model: _core.Model, labels: NDArray[Any]) -> Self:
        self.rmse_ = model.validation_error()
        return super()._adopt(model, np.array(model.classes))


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(Quantifier):
    """Learns a number from few samples, and bears damaged queries.

    A Gaussian process on each of several views is asked about the query as it is, and as the robust
    fit repairs it. Each answer counts by its precision.
    """

    _method = "regress"

    def score_samples(self, X: Samples) -> Doubles:
        """Say how much each sample is like the training ones, from 0 to 1."""
        samples = self._queries(X)
        answers = self._model.answers(samples, None, True, False, self._context())
        return answers.familiarity.ravel().astype(float)

    def repair(self, X: Samples) -> Floats:
        """Replace the gross errors of pictures and signals."""
        samples = self._queries(X)
        return _tables.as_given(self._model.repair(samples, self._context()), self._model.schema)


@dataclass(kw_only=True, eq=False, repr=False)
class PLSRegressor(Quantifier):
    """Partial least squares (Wold et al. 2001), the usual baseline."""

    _method = "pls"

    n_components: int | None = None
