"""The methods that keep a dictionary of atoms."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ._base import Floats, Supervised


class DictionaryClassifier(Supervised):
    _attributes_doc = """
    atoms_ : ndarray of shape (n_atoms, n_features_in_)
        The dictionary, after ``power`` and ``scaling``.
    atom_classes_ : ndarray of shape (n_atoms,)
        The label of each atom.
    """

    @property
    def atoms_(self) -> Floats:
        return self._array("atoms")

    @property
    def atom_classes_(self) -> NDArray[Any]:
        owners = self._array("atom_classes")[0].astype(int)
        return self._model_classes[owners]


@dataclass(kw_only=True, eq=False, repr=False)
class LCLRDClassifier(DictionaryClassifier):
    """Locality-constrained low-rank dictionary learning (Wang and Fu).

    Repairs a sample's gross errors, codes it over the atoms near it in a discriminant space, and
    gives it to the class whose atoms carry the code.
    """

    _method = "lclrd"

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
class LLCClassifier(DictionaryClassifier):
    """Locality-constrained linear coding (Wang et al. 2010), with a ridge classifier."""

    _method = "llc"

    atoms_per_class: int | None = None
    n_neighbors: int | None = None
    sigma: float | None = None
    locality: float | None = None
    ridge: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class KNNClassifier(DictionaryClassifier):
    """A vote among the nearest training samples."""

    _method = "knn"

    n_neighbors: int | None = None
