"""The package's public names."""

from ._autoencoders import AE, LCAE
from ._base import load
from ._classifiers import (
    CRCClassifier,
    D2L2R2Classifier,
    DLRDClassifier,
    DPLClassifier,
    FDDLClassifier,
    KNNClassifier,
    LCCClassifier,
    LRCClassifier,
    SRCClassifier,
    SVMClassifier,
)
from ._coders import KSVD, LRR, DKSVDClassifier, LCKSVDClassifier
from ._embeddings import LE, LLE, Isomap
from ._inspector import Inspector
from ._projections import DLA, LDA, LDE, LFDA, LPP, LSDA, MFA, NPE, PCA, SLSDA, Fisherfaces, IsoP
from ._reading import plan, read
from ._recognisers import LCLRDClassifier, LLCClassifier
from ._regressors import PLSRegressor, Regressor
from ._suggest import suggest

__all__ = [
    "AE",
    "DLA",
    "KSVD",
    "LCAE",
    "LDA",
    "LDE",
    "LE",
    "LFDA",
    "LLE",
    "LPP",
    "LRR",
    "LSDA",
    "MFA",
    "NPE",
    "PCA",
    "SLSDA",
    "CRCClassifier",
    "D2L2R2Classifier",
    "DKSVDClassifier",
    "DLRDClassifier",
    "DPLClassifier",
    "FDDLClassifier",
    "Fisherfaces",
    "Inspector",
    "IsoP",
    "Isomap",
    "KNNClassifier",
    "LCCClassifier",
    "LCKSVDClassifier",
    "LCLRDClassifier",
    "LLCClassifier",
    "LRCClassifier",
    "PLSRegressor",
    "Regressor",
    "SRCClassifier",
    "SVMClassifier",
    "load",
    "plan",
    "read",
    "suggest",
]
