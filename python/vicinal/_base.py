"""What every estimator does. An estimator itself only declares its options."""

import os
import threading
import warnings
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score
from sklearn.utils import Bunch, Tags, gen_batches
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _core, _docstrings, _inputs, _labels, _reading
from ._inputs import AS_FLOATS
from ._inputs import Floats as Floats
from ._messages import context_of, heeded

Samples = ArrayLike | os.PathLike[str] | Sequence[Any]
Self = TypeVar("Self", bound="Estimator")

ESTIMATORS: dict[str, type["Estimator"]] = {}
# Outside the estimators, since a lock cannot be pickled.
_REVISIONS: weakref.WeakKeyDictionary["Estimator", threading.Lock] = weakref.WeakKeyDictionary()
# They are costly, so they are found when they are first wanted.
_IMPORTANCES: weakref.WeakKeyDictionary[_core.Model, list[float]] = weakref.WeakKeyDictionary()


class Fitted(NamedTuple):
    model: _core.Model
    classes: NDArray[Any]


class _AsFitted(int):
    """A loaded model's option. A later fit on fewer samples may have to lower it."""


def _may_predict(estimator: "Estimator") -> bool:
    has_classes = not hasattr(estimator, "_model") or bool(estimator._model.classes)
    return has_classes and estimator._classifies


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A method of the core. ``None`` leaves an option to its default, which tuning may change."""

    _method: ClassVar[str]
    _attributes_doc: ClassVar[str] = ""
    _classifies: ClassVar[bool] = True
    _learns_numbers: ClassVar[bool] = False
    _reading_options: ClassVar[tuple[str, ...]] = _docstrings.READING_OPTIONS

    tune: bool | None = None
    power: float | None = None
    scaling: str | None = None
    seed: int | None = None
    shape: str | None = None
    skip: str | None = None
    class_weight: str | dict[Any, float] | None = None
    resize: int | tuple[int, int] | str | None = None
    encoder: str | os.PathLike[str] | None = None
    encoder_size: int | tuple[int, int] | None = None
    encoder_mean: ArrayLike | None = None
    encoder_std: ArrayLike | None = None
    units: str | None = None
    range: str | ArrayLike | None = None
    window: int | None = None
    hop: int | None = None
    unlabelled: Any = None
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None
    verbose: bool = False

    if TYPE_CHECKING:
        _model: _core.Model = field(init=False)
        _model_classes: NDArray[Any] = field(init=False)
        classes_: NDArray[Any] = field(init=False)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_method" in vars(cls):
            ESTIMATORS[cls._method] = cls
            cls.__doc__ = _docstrings.complete(cls, cls._method, cls._attributes_doc)

    def fit(
        self: Self, X: Samples, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from the samples, and tune some of the options that were left alone.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            A sample in each row; C-ordered float32 is not copied. Here and wherever samples are
            taken, they may also be a list of files or Pillow images, an array of shape
            (n_samples, height, width[, channels]) or (n_samples, channels, length), a list of
            series of any length, a data frame with text and gaps, or the path of a data set.
        y : array-like of shape (n_samples,), default=None
            The labels. An unsupervised method needs them only to tune and to predict.
        groups : array-like of shape (n_samples,), default=None
            Each sample's specimen or shoot. No fold separates those of one.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        given, suggested = self._settings()
        data, labels = _inputs.for_fit(self, X, y, groups)
        weights = _labels.weights_by_text(self.class_weight, labels)
        model = _core.fit(data, self._method, given, suggested, weights, self._context())
        for solver in model.report.solvers:
            if not solver.converged:
                message = f"the {solver.name} solver stopped after {solver.iterations} iterations"
                warnings.warn(f"{message}; raise max_iter", ConvergenceWarning, stacklevel=2)
        self._adopt(model, labels)
        if self.unlabelled is not None:
            places = {text: place for place, text in enumerate(model.classes)}
            rows = [places.get(text, -1) for text in model.report.transduction]
            known = _labels.with_mark(self._model_classes, self.unlabelled, needed=-1 in rows)
            self.transduction_ = known[rows] if rows else labels
        return self

    def transform(self, X: Samples) -> Floats:
        """Give the method's own representation: codes, projections or hidden units.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            A row for each sample.
        """
        samples = self._queries(X)
        return self._model.transform(samples, self._context())

    @available_if(_may_predict)
    def predict(self, X: Samples) -> NDArray[Any]:
        """Classify the samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        ndarray of shape (n_samples,)
            Their labels.
        """
        return self._answers(self._queries(X))[0]

    @available_if(_may_predict)
    def predict_proba(self, X: Samples, *, missing: float | None = None) -> Floats:
        """Give probabilities, calibrated on held-out training samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.
        missing : float, default=None
            For LC-LRD and LLC, fill in this value, and NaNs, from the model.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A column for each of ``classes_``.
        """
        return self._by_class(_core.Model.probabilities, self._filled(X, missing))

    @available_if(_may_predict)
    def score(self, X: Samples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the accuracy of `predict` on the samples `X`, whose labels are `y`."""
        check_is_fitted(self)
        if self._model.schema.window:
            y = _reading.by_window(y, _inputs.queries(self, X))
        if not set(_labels.as_text(np.ravel(y))) & set(self._model.classes):
            message = "the model knows none of these labels; are the folds stratified?"
            warnings.warn(message, stacklevel=2)
        return float(
            accuracy_score(
                _labels.composed(y), _labels.composed(self.predict(X)), sample_weight=sample_weight
            )
        )

    @available_if(_may_predict)
    def matches(self, X: Samples, count: int = 5) -> Bunch:
        """List the training samples that are most like each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.
        count : int, default=5
            How many to list for each, at most.

        Returns
        -------
        Bunch
            Arrays of shape (n_samples, count), the most similar first: ``names``, which are those
            of files or of a data frame's rows, or else numbers from 1; ``classes``; and
            ``similarities``, from -1 to 1.
        """
        samples, (model, classes) = self._queries(X), self._fitted()
        hits = model.matches(samples, count, self._context())
        places = {label: place for place, label in enumerate(model.classes)}
        return Bunch(
            names=np.array([[hit.name for hit in row] for row in hits]),
            classes=classes[[[places[hit.label] for hit in row] for row in hits],],
            similarities=np.array([[hit.similarity for hit in row] for row in hits], np.float32),
        )

    @available_if(_may_predict)
    def unmix(
        self, X: Samples, *, return_unexplained: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """Explain each spectrum as a sum of training spectra, at their own scale.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The spectra.
        return_unexplained : bool, default=False
            Also give the share of each that its parts do not explain.

        Returns
        -------
        shares : ndarray of shape (n_samples, n_classes)
            A column for each of ``classes_``. A row sums to 1, and is 0 for what is absent.
        unexplained : ndarray of shape (n_samples,)
            If it is asked for.
        """
        samples, (model, classes) = self._queries(X), self._fitted()
        found = model.unmix(samples, self._context())
        shares = found.shares[:, np.argsort(classes)]
        return (shares, np.array(found.unexplained, np.float32)) if return_unexplained else shares

    @available_if(_may_predict)
    def calibrate(self: Self, X: Samples, y: ArrayLike | None = None) -> Self:
        """Set the probabilities and the threshold from field samples, without learning them.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Samples as the model will meet them. About 60 are enough. Those that it has learned
            from are passed over.
        y : array-like of shape (n_samples,), default=None
            Their labels, unless `X` is a data set that has them.

        Returns
        -------
        self : object
            The estimator, changed in place.
        """
        return self._revised(_core.Model.calibrate, _inputs.for_revision(self, X, y)[0])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `vicinal.load` and the command read.

        Parameters
        ----------
        path : str or path-like
            The file. If the save fails, an older one stays whole.
        """
        check_is_fitted(self)
        self._model.save(path)

    def report(
        self,
        X: Samples | None = None,
        y: ArrayLike | None = None,
        path: str | os.PathLike[str] = "report.html",
    ) -> None:
        """Write the command's HTML page on how the model does, and why.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), default=None
            The samples. Without any, it is the validation page, from left-out training samples.
        y : array-like of shape (n_samples,), default=None
            Their labels, if they are known.
        path : str or path-like, default="report.html"
            The file to write. It replaces only an earlier report.
        """
        check_is_fitted(self)
        model, context = self._model, self._context()
        if X is None:
            _core.write_validation(model, path, context)
            return
        rows = _inputs.queries(self, X)
        y = _inputs.for_model(self, rows.labels if y is None else y)
        labels = [] if y is None else _labels.as_text(column_or_1d(y))
        if labels and len(labels) != len(rows.samples):
            raise ValueError(f"there are {len(rows.samples)} samples but {len(labels)} labels")
        pairs = [] if rows.places is None else rows.places.tolist()
        _core.write_report(
            model, rows.samples, labels, rows.names, pairs, rows.sizes, path, context
        )

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """For each column, point or pixel, the share of the answers that rests on it."""
        check_is_fitted(self)
        if self._model not in _IMPORTANCES:
            try:
                _IMPORTANCES[self._model] = self._model.feature_importances(self._context())
            except ValueError as error:
                raise AttributeError(error) from None
        shares, roles = np.array(_IMPORTANCES[self._model]), self._model.schema.source_columns
        if len(shares) == self.n_features_in_ or len(roles) != self.n_features_in_:
            return shares
        given = np.zeros(len(roles))  # a frame's ids and the like have no share
        given[np.array(list(roles)) == "f"] = shares
        return given

    @property
    def samples_(self) -> dict[str, str]:
        """The label of each sample that the model holds, by the name that `remove` takes."""
        check_is_fitted(self)
        try:
            return {sample.name: sample.label for sample in self._model.samples}
        except ValueError as error:
            raise AttributeError(error) from None

    def _validated(self, X: Any, y: Any) -> tuple[Floats, NDArray[Any]]:
        # In a pipeline an unsupervised step may be handed a regression target.
        if y is None or not _labels.are_classes(y):
            return validate_data(self, X, **AS_FLOATS), np.array([])
        samples, labels = validate_data(self, X, y, **AS_FLOATS)
        return samples, labels

    def _queries(self, X: Samples) -> Floats:
        return _inputs.queries(self, X).samples

    def _filled(self, X: Samples, missing: float | None) -> Floats:
        samples = _inputs.queries(self, X, missing).samples
        if missing is None:
            return samples
        is_gap = (samples == missing) & self._model.schema.is_plain  # else the reader marked them
        gaps = np.where(is_gap, np.float32("nan"), samples)
        return self._model.fill_missing(gaps, self._context())

    def _fitted(self) -> Fitted:
        """Both at one moment, since another thread may be enrolling."""
        state = vars(self).copy()
        return Fitted(state["_model"], state["_model_classes"])

    def _answers(
        self, samples: Floats, reject: float | None = None, rates: bool = False
    ) -> tuple[NDArray[Any], Floats]:
        """The labels, and their confidence if it `rates` them."""
        model, classes = self._fitted()
        found = model.answers(samples, reject, rates, True, self._context())
        heeded(([] if reject is None else model.rate_warnings(reject)) + found.notes)
        if reject is not None:
            kind = None if classes.dtype.kind == "U" else object
            classes = np.array([*classes, found.unknown_label], kind)
        return classes[np.where(found.unknown, -1, found.winners)], found.confidence.ravel()

    def _revised(
        self: Self,
        change: Callable[[_core.Model, Any, _core.Context], _core.Model],
        by: Any,
        labels: NDArray[Any] | None = None,
    ) -> Self:
        """Threads take turns, so that none undoes another's change. `labels` may add classes."""
        with _REVISIONS.setdefault(self, threading.Lock()):
            known = self._model_classes
            known = known if labels is None else _labels.joined(known, labels)
            return self._adopt(change(self._model, by, self._context()), known)

    def _settings(self) -> tuple[dict[str, str], dict[str, str]]:
        """The options that are binding, and those that give way to the data's limits."""
        values = {
            option.key: getattr(self, option.key) for option in _docstrings.OPTIONS[self._method]
        }
        if isinstance(self.class_weight, dict):
            del values["class_weight"]
        if self.seed is None and (state := self.random_state) is not None:
            if isinstance(state, np.random.RandomState):
                state = state.randint(2**31 - 1)
            values["seed"] = state - 2**31 if 2**31 <= state < 2**32 else state
        given = {key: str(value) for key, value in values.items() if value is not None}
        fitted = {key: given.pop(key) for key, value in values.items() if type(value) is _AsFitted}
        return given, fitted

    def _context(self) -> _core.Context:
        context = context_of(self.verbose)
        if self.n_jobs is not None:
            context.threads = (
                self.n_jobs if self.n_jobs >= 0 else max(joblib.cpu_count() + 1 + self.n_jobs, 1)
            )
        elif (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit():  # as joblib's workers set
            context.threads = max(int(limit), 1)
        return context

    def _adopt(self: Self, model: _core.Model, labels: NDArray[Any]) -> Self:
        """Takes on a model, whose classes are among `labels`."""
        known = np.unique(labels)
        places = {text: place for place, text in enumerate(_labels.as_text(known))}
        classes = known[[places[text] for text in model.classes]]
        report = model.report
        self.__dict__.update(
            _model=model,
            _model_classes=classes,
            options_=model.settings,
            notes_=heeded(model.notes),
            views_=report.views,
            n_given_=report.given,
            n_inferred_=report.inferred,
            axis_=np.array(model.schema.axis) if model.schema.axis else None,
            best_params_=report.tuned,
            best_score_=report.validation_accuracy,
            converged_=all(solver.converged for solver in report.solvers),
            n_iter_=max([1] + [solver.iterations for solver in report.solvers]),
        )
        if model.names_classes:  # scikit-learn takes whatever has them for a classifier
            self.classes_ = np.sort(classes)
        return self

    def _by_class(
        self, call: Callable[[_core.Model, Floats, _core.Context], Floats], samples: Floats
    ) -> Floats:
        """The core's classes are in order of appearance, and scikit-learn's are sorted."""
        model, classes = self._fitted()
        found, order = call(model, samples, self._context()), np.argsort(classes)
        for rows in gen_batches(len(found), 256):  # in place, since it may be large
            found[rows] = found[rows, order]
        return found

    def _array(self, name: str) -> Floats:
        check_is_fitted(self)
        return self._model.array(name)

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        probe = np.zeros((1, self._model.n_features), np.float32)
        return int(self._model.transform(probe, _core.Context()).shape[1])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class Supervised(ClassifierMixin, Estimator):
    """A method that needs labels."""

    def decision_function(self, X: Samples) -> Floats:
        """Score each class. The largest wins.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            With two classes, the second's lead over the first.
        """
        scores = self._by_class(_core.Model.scores, self._queries(X))
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _validated(self, X: Any, y: Any) -> tuple[Floats, NDArray[Any]]:
        samples, labels = validate_data(self, X, y, **AS_FLOATS)
        with (
            warnings.catch_warnings()
        ):  # a sample or two of each class is no sign of a mistake here
            warnings.filterwarnings("ignore", "The number of unique classes")
            if labels.dtype.kind == "f" and (labels % 1 > 0).any():
                raise ValueError(
                    "Unknown label type: continuous; for numbers, use vicinal.Regressor"
                )
            check_classification_targets(labels)
        return samples, labels


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model file that Python or the command wrote.

    Parameters
    ----------
    path : str or path-like
        The file. It holds no code, so loading it runs none.

    Returns
    -------
    estimator : object
        A fitted estimator of the file's method, with its options at the values that the fit used.
    """
    model = _core.Model.load(path)
    used = {
        key: _AsFitted(value) if type(value) is int else value
        for key, value in model.settings.items()
        if (key, value) != ("class_weight", "none")
    }
    estimator = ESTIMATORS[model.method]().set_params(**used)
    if model.schema.has_builtin_encoder:
        estimator.encoder = "dinov2-small"
    estimator.range = model.schema.range or None
    estimator.n_features_in_ = model.n_features
    if names := model.schema.feature_names:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    return estimator._adopt(model, _labels.from_text(model.classes, model.schema.label_type))
