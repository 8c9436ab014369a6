"""Training samples that deserve a second look."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Bunch

from . import _core, _docstrings, _inputs, _reading
from ._base import ESTIMATORS, Estimator, Samples


class FindsSuspects(Estimator):
    def suspects(
        self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Bunch:
        """Rank training samples that look mislabelled, damaged or faulty. This needs no fit.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training samples.
        y : array-like of shape (n_samples,), default=None
            Their labels. Without any, the samples are checked as by an `Inspector`.
        groups : array-like of shape (n_samples,), default=None
            As in `fit`.

        Returns
        -------
        Bunch
            Arrays with the most doubtful first: ``rows`` of `X`, what each ``looks_like``, its
            ``doubt`` from 0 to 1, and ``damage``, as a share of its values.
        """
        judge = clone(self)
        if y is None and self._classifies and not _reading.is_path(X):
            shared = ("shape", "n_jobs", *_docstrings.READING_OPTIONS)
            judge = ESTIMATORS["inspect"](**{key: getattr(self, key) for key in shared})
        data, labels = _inputs.for_fit(judge, X, y, groups)
        found = _core.find_suspects(data, judge._settings()[0], self._context(), judge._method)
        by_text = dict(zip(data.labels, labels, strict=True))
        return Bunch(
            rows=np.array([one.row for one in found]),
            looks_like=np.array([by_text.get(one.looks_like, one.looks_like) for one in found]),
            doubt=np.array([one.doubt for one in found]),
            damage=np.array([one.damage for one in found]),
        )
