"""The methods that keep a dictionary of atoms."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ._base import Floats, Supervised


class DictionaryClassifier(Supervised):
    _attributes_doc = """
    atoms_ : ndarray of shape (n_atoms, n_features_in_) or a column wider
        The dictionary, after ``power`` and ``scaling``. A method that compares classes' residuals
        adds a constant feature unless ``scaling`` is "unit".
    atom_classes_ : ndarray of shape (n_atoms,)
        The label of each atom.
    """

    @property
    def atoms_(self) -> Floats:
        return self._array("atoms")

    @property
    def atom_classes_(self) -> NDArray[Any]:
        owners = self._array("atom_classes")[0].astype(int)
        labels: NDArray[Any] = self._model_classes[owners]
        return labels


@dataclass(kw_only=True, eq=False, repr=False)
class KNNClassifier(DictionaryClassifier):
    """A vote among the nearest training samples."""

    _method = "knn"

    n_neighbors: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class SVMClassifier(Supervised):
    """A linear support vector machine, one class against the rest."""

    _method = "svm"
    _attributes_doc = """
    coef_ : ndarray of shape (n_classes, n_features_in_)
        The weights, after ``power`` and ``scaling``.
    """

    cost: float | None = None

    @property
    def coef_(self) -> Floats:
        weights: Floats = self._array("svm_weights")[self._model_classes.argsort()]
        return weights


@dataclass(kw_only=True, eq=False, repr=False)
class LRCClassifier(DictionaryClassifier):
    """Linear regression classification (Naseem, Togneri and Bennamoun 2010)."""

    _method = "lrc"

    atoms_per_class: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class CRCClassifier(DictionaryClassifier):
    """Collaborative representation classification (Zhang, Yang and Feng 2011)."""

    _method = "crc"

    ridge: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class SRCClassifier(DictionaryClassifier):
    """Sparse representation classification (Wright et al. 2009)."""

    _method = "src"

    sparsity: float | None = None
    error_term: bool | None = None
    beta: float | None = None
    max_iter: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class LCCClassifier(DictionaryClassifier):
    """Local coordinate coding (Yu, Zhang and Gong 2009)."""

    _method = "lcc"

    atoms_per_class: int | None = None
    sparsity: float | None = None
    max_iter: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class DPLClassifier(DictionaryClassifier):
    """Projective dictionary pair learning (Gu et al. 2014)."""

    _method = "dpl"

    atoms_per_class: int | None = None
    tau: float | None = None
    discrimination: float | None = None
    ridge: float | None = None
    rounds: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class FDDLClassifier(DictionaryClassifier):
    """Fisher discrimination dictionary learning (Yang et al. 2011)."""

    _method = "fddl"

    atoms_per_class: int | None = None
    sparsity: float | None = None
    fisher: float | None = None
    mean_weight: float | None = None
    query_sparsity: float | None = None
    rounds: int | None = None
    max_iter: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class DLRDClassifier(DictionaryClassifier):
    """Discriminative low-rank dictionary learning (Ma et al. 2012), as we reconstruct it."""

    _method = "dlrd"

    atoms_per_class: int | None = None
    alpha: float | None = None
    gamma: float | None = None
    beta: float | None = None
    rounds: int | None = None
    max_iter: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class D2L2R2Classifier(DictionaryClassifier):
    """FDDL with low-rank sub-dictionaries (Li, Li and Fu 2014), as we reconstruct it."""

    _method = "d2l2r2"

    atoms_per_class: int | None = None
    sparsity: float | None = None
    fisher: float | None = None
    mean_weight: float | None = None
    alpha: float | None = None
    gamma: float | None = None
    beta: float | None = None
    rounds: int | None = None
    max_iter: int | None = None
