"""Linear projections. Each predicts by the nearest training sample in its subspace."""

from dataclasses import dataclass, field

from ._base import Estimator, Floats, Supervised


@dataclass(kw_only=True, eq=False, repr=False)
class Projection(Estimator):
    _attributes_doc = """
    components_ : ndarray of shape (n_components, n_features_in_)
        The unit-length axes, which apply after ``power`` and ``scaling``.
    eigenvalues_ : ndarray of shape (n_components,)
        Their eigenvalues, from the largest down.
    mean_ : ndarray of shape (n_features_in_,)
        The mean that is taken off first.
    """

    n_components: int | None = field(default=None, kw_only=False)
    metric: str | None = None

    @property
    def components_(self) -> Floats:
        return self._array("components")

    @property
    def eigenvalues_(self) -> Floats:
        return self._array("eigenvalues").ravel()

    @property
    def mean_(self) -> Floats:
        return self._array("mean").ravel()


@dataclass(kw_only=True, eq=False, repr=False)
class GraphProjection(Projection):
    shrinkage: float | None = None
    n_neighbors: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class TwoGraphProjection(Supervised, GraphProjection):
    n_between: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class SLSDA(TwoGraphProjection):
    """Stable locality sensitive discriminant analysis (Gao et al.), as we reconstruct it.

    LSDA with a diversity graph, which keeps the distances within each class.
    """

    _method = "slsda"

    alpha: float | None = None
    diversity: float | None = None
    bandwidth: float | None = None
    orthonormal: bool | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class LSDA(TwoGraphProjection):
    """Locality sensitive discriminant analysis (Cai et al. 2007)."""

    _method = "lsda"

    alpha: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class LDA(Supervised, Projection):
    """Linear discriminant analysis, with shrinkage."""

    _method = "lda"

    shrinkage: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class DLA(Supervised, Projection):
    """Discriminative locality alignment (Zhang, Tao and Yang 2008)."""

    _method = "dla"

    n_neighbors: int | None = None
    n_between: int | None = None
    beta: float | None = None


class Fisherfaces(Supervised, Projection):
    """Linear discriminant analysis after PCA (Belhumeur, Hespanha and Kriegman 1997)."""

    _method = "fisherfaces"


class PCA(Projection):
    """Principal component analysis. Labels are optional."""

    _method = "pca"


class LPP(GraphProjection):
    """Locality preserving projections (He and Niyogi 2003). With labels, edges join classmates."""

    _method = "lpp"


class NPE(GraphProjection):
    """Neighbourhood preserving embedding (He et al. 2005). Labels are optional."""

    _method = "npe"


class IsoP(GraphProjection):
    """Isometric projection (Cai, He and Han 2007), up to 5,000 samples. Labels are optional."""

    _method = "isop"


class MFA(TwoGraphProjection):
    """Marginal Fisher analysis (Yan et al. 2007)."""

    _method = "mfa"


class LDE(TwoGraphProjection):
    """Local discriminant embedding (Chen, Chang and Liu 2005)."""

    _method = "lde"


class LFDA(Supervised, GraphProjection):
    """Local Fisher discriminant analysis (Sugiyama 2007)."""

    _method = "lfda"
