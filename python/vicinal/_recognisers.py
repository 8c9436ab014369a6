"""LC-LRD and plain LLC, which offer more than a label."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from . import _core, _inputs, _labels, _tables
from ._base import Floats, Samples
from ._classifiers import DictionaryClassifier
from ._messages import heeded
from ._suspects import FindsSuspects

Self = TypeVar("Self", bound="Recogniser")


class Recogniser(DictionaryClassifier):
    def predict(
        self,
        X: Samples,
        *,
        missing: float | None = None,
        reject: float | None = None,
        return_confidence: bool = False,
    ) -> Any:
        """Classify the samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.
        missing : float, default=None
            Fill in this value, and NaNs, from the model. Otherwise a NaN is an error.
        reject : float, default=None
            Answer "unknown" for strangers, at the cost of this share of known samples.
        return_confidence : bool, default=False
            Also give the probability of each sample's best class, from the same pass.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            Their labels.
        confidence : ndarray of shape (n_samples,)
            If it is asked for.
        """
        labels, confidence = self._answers(self._filled(X, missing), reject, return_confidence)
        return (labels, confidence) if return_confidence else labels

    def ignored(self, X: Samples) -> Floats:
        """Say how much of each sample is taken for damage.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        ndarray of shape (n_samples,)
            The share of its values that `repair` replaces.
        """
        samples = self._queries(X)
        return np.array(self._model.ignored(samples, self._context()), np.float32)

    def score_samples(self, X: Samples, *, missing: float | None = None) -> Floats:
        """Say how much each sample is like a known class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.
        missing : float, default=None
            Fill in this value, and NaNs, from the model. Otherwise a NaN is an error.

        Returns
        -------
        ndarray of shape (n_samples,)
            Higher is more familiar. See `rejection_threshold`.
        """
        samples = self._filled(X, missing)
        return self._model.answers(samples, None, True, False, self._context()).familiarity.ravel()

    def rejection_threshold(self, false_rejection_rate: float) -> float:
        """Give the value of `score_samples` below which to answer "unknown".

        Parameters
        ----------
        false_rejection_rate : float
            The share of known classes' samples that may fall below it, such as 0.05.

        Returns
        -------
        float
            The threshold. If the samples are too few for that rate, a warning gives the least
            that they can promise.
        """
        check_is_fitted(self)
        model = self._model
        threshold = model.rejection_threshold(false_rejection_rate)
        heeded(model.rate_warnings(false_rejection_rate))
        return threshold

    def repair(self, X: Samples, *, missing: float | None = None) -> Floats:
        """Replace the samples' gross errors. ``X - repair(X)`` is the map of the errors.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.
        missing : float, default=None
            Fill in this value, and NaNs, from the model. Otherwise a NaN is an error.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The cleaned samples, in their own scale.
        """
        samples = self._filled(X, missing)
        return _tables.as_given(self._model.repair(samples, self._context()), self._model.schema)

    def enroll(
        self: Self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Add samples of known or new classes. The model calibrates itself anew, unless
        `calibrate` has done so.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The new samples.
        y : array-like of shape (n_samples,), default=None
            Their labels, of the same type as ``classes_``, unless `X` is a data set that has them.
        groups : array-like of shape (n_samples,), default=None
            As in `fit`, among these samples.

        Returns
        -------
        self : object
            The estimator, changed in place.
        """
        return self._revised(_core.Model.enroll, *_inputs.for_revision(self, X, y, groups))

    def remove(self: Self, classes: ArrayLike) -> Self:
        """Remove classes, or single samples.

        Parameters
        ----------
        classes : label or array-like
            The classes to forget, or the names of samples in ``samples_``.

        Returns
        -------
        self : object
            The estimator, changed in place.
        """
        check_is_fitted(self)
        return self._revised(_core.Model.without, _labels.as_text(np.atleast_1d(classes)))


@dataclass(kw_only=True, eq=False, repr=False)
class LCLRDClassifier(Recogniser, FindsSuspects):
    """Locality-constrained low-rank dictionary learning (Wang and Fu).

    Repairs a sample's gross errors, codes it over the atoms near it in a discriminant space, and
    gives it to the class whose atoms carry the code.
    """

    _method = "lclrd"

    vote: bool | None = None
    repair_scope: str | None = None
    repair_threshold: float | None = None
    atoms_per_class: int | None = None
    alpha: float | None = None
    gamma: float | None = None
    rounds: int | None = None
    metric: str | None = None
    shrinkage: float | None = None
    coder: str | None = None
    n_neighbors: int | None = None
    sigma: float | None = None
    locality: float | None = None
    beta: float | None = None
    ridge: float | None = None
    max_iter: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class LLCClassifier(Recogniser):
    """Locality-constrained linear coding (Wang et al. 2010), with a ridge classifier."""

    _method = "llc"

    atoms_per_class: int | None = None
    n_neighbors: int | None = None
    sigma: float | None = None
    locality: float | None = None
    ridge: float | None = None
