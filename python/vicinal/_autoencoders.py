"""Sigmoid auto-encoders. Given labels, each predicts by a linear SVM on its hidden units."""

from dataclasses import dataclass, field

from ._base import Estimator, Floats


@dataclass(kw_only=True, eq=False, repr=False)
class AE(Estimator):
    """The plain auto-encoder. Labels are optional."""

    _method = "ae"
    _attributes_doc = """
    components_ : ndarray of shape (n_components, n_features_in_)
        The encoder's weights, which apply after ``power`` and ``scaling``.
    """

    n_components: int | None = field(default=None, kw_only=False)
    max_iter: int | None = None
    weight_decay: float | None = None
    cost: float | None = None

    @property
    def components_(self) -> Floats:
        return self._array("components")


@dataclass(kw_only=True, eq=False, repr=False)
class LCAE(AE):
    """The locality-constrained auto-encoder (Wang and Fu). Labels are optional.

    It learns to output each sample as its neighbours rebuild it.
    """

    _method = "lcae"

    n_neighbors: int | None = None
    dictionary: str | None = None
    locality: float | None = None
    rounds: int | None = None
