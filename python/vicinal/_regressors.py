"""How much, with an interval."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Bunch, Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _core, _inputs, _labels, _tables
from ._base import Floats, Samples
from ._inputs import AS_FLOATS
from ._messages import heeded
from ._suspects import FindsSuspects

Self = TypeVar("Self", bound="Quantifier")
Doubles = NDArray[np.float64]


class Quantifier(RegressorMixin, FindsSuspects):
    _classifies = False
    _learns_numbers = True
    _attributes_doc = """
    rmse_ : float or ndarray of shape (n_targets,)
        The error on held-out training samples. ``best_score_`` is their mean R².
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
        values : ndarray of shape (n_samples,) or (n_samples, n_targets)
            Their values.
        deviations : ndarray of the same shape
            If they are asked for.
        """
        values, _, _, deviations, _ = self._estimates(X, reject=reject)
        return (values, deviations) if return_std else values

    def predict_interval(self, X: Samples, coverage: float = 0.9) -> Doubles:
        """Give the bounds that hold that share of the true values, as N x 2 or N x targets x 2."""
        return np.moveaxis(self._estimates(X, coverage)[1:3], 0, -1)

    def outside(self, X: Samples) -> NDArray[np.bool_]:
        """Say whether each sample is unlike the training samples, or has a value beyond theirs."""
        flags = self._estimates(X)[4]
        return np.asarray(flags.reshape(len(flags), -1)[:, 0], bool)

    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give R² on the samples `X`, as a mean over the targets. Gaps in `y` do not count."""
        found = self.predict(X)
        if hasattr(y, "reindex") and set(names := self._model.schema.targets) == set(
            getattr(y, "columns", [None])
        ):
            y = y.reindex(columns=names)
        known = np.asarray(y, float).reshape(len(found), -1)
        weights = np.ones(len(found)) if sample_weight is None else np.asarray(sample_weight)
        columns = zip(known.T, found.reshape(len(found), -1).T, ~np.isnan(known.T), strict=True)
        scores = [r2_score(a[has], b[has], sample_weight=weights[has]) for a, b, has in columns]
        return float(np.mean(scores))

    def score_samples(self, X: Samples) -> Doubles:
        """Say how much each sample is like the training ones, from 0 to 1."""
        samples = self._queries(X)
        answers = self._model.answers(samples, None, True, False, self._context())
        return answers.familiarity.ravel().astype(float)

    def calibrate(self: Self, X: Samples, y: ArrayLike | None = None) -> Self:
        """Adapt to another instrument or day, from a few of its samples `X` of known value `y`."""
        return self._revised(_core.Model.calibrate, _inputs.for_revision(self, X, y)[0])

    def enroll(
        self: Self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from more samples, given as to `fit`. One that it has takes the new value."""
        return self._revised(_core.Model.enroll, _inputs.for_revision(self, X, y, groups)[0])

    def remove(self: Self, names: ArrayLike) -> Self:
        """Forget samples, by their names in ``samples_``."""
        return self._revised(_core.Model.without, _labels.as_text(np.atleast_1d(names)))

    def suspects(
        self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Bunch:
        """Rank the ``rows`` by the ``doubt`` in their values, with what each ``looks_like``."""
        found = super().suspects(X, y, groups)
        texts = [str(text) for text in found.looks_like]
        values = _labels.as_values(texts, 1 + texts[0].count(_labels.BETWEEN_TARGETS))
        found.looks_like = values if values.shape[1] > 1 else values[:, 0]
        return found

    def _estimates(self, X: Samples, coverage: float = 0.9, reject: float | None = None) -> Doubles:
        samples, model = self._queries(X), self._model
        rows, answers = model.estimate(samples, coverage, reject, self._context())
        heeded(([] if reject is None else model.rate_warnings(reject)) + answers.notes)
        count = len(model.targets)
        return (rows.reshape(len(rows), -1, count) if count > 1 else rows).astype(float)

    def _validated(self, X: Any, y: Any) -> tuple[Floats, NDArray[Any]]:
        if y is None:
            raise ValueError("a regressor requires y to be passed, but the target y is None")
        return validate_data(self, X, **AS_FLOATS), column_or_1d(y)

    def _adopt(self: Self, model: _core.Model, labels: NDArray[Any]) -> Self:
        errors = [target.error for target in model.targets]
        self.rmse_: Any = np.array(errors) if len(errors) > 1 else errors[0]
        return super()._adopt(model, np.array(model.classes))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(Quantifier):
    """Learns a number from few samples, and bears damaged queries.

    A Gaussian process on each of several views is asked about the query as it is, and as the robust
    fit repairs it. Each answer counts by its precision.
    """

    _method = "regress"

    def repair(self, X: Samples) -> Floats:
        """Replace the gross errors of pictures and signals."""
        samples = self._queries(X)
        return _tables.as_given(self._model.repair(samples, self._context()), self._model.schema)


@dataclass(kw_only=True, eq=False, repr=False)
class PLSRegressor(Quantifier):
    """Partial least squares (Wold et al. 2001), the usual baseline."""

    _method = "pls"

    n_components: int | None = None

    @property
    def coef_(self) -> Doubles:
        """For each target, a coefficient for each column: ``X @ coef_.T + intercept_``."""
        return self._line()[:, :-1]

    @property
    def intercept_(self) -> Doubles:
        """For each target."""
        return self._line()[:, -1]

    def _line(self) -> Doubles:
        check_is_fitted(self)
        try:
            return self._model.coefficients.astype(float)
        except ValueError as error:
            raise AttributeError(error) from None
