"""Recognition from few samples, even damaged ones, as scikit-learn estimators."""

from . import _core
from ._autoencoders import AE, LCAE
from ._base import load
from ._classifiers import LRCClassifier, CRCClassifier, SRCClassifier, DPLClassifier, FDDLClassifier, DLRDClassifier, D2L2R2Classifier, KNNClassifier
from ._recognisers import LCLRDClassifier, LLCClassifier
from ._projections import DLA, LDA, LDE, LFDA, LPP, LSDA, MFA, NPE, PCA, SLSDA, Fisherfaces, IsoP

__version__ = _core.version()
__all__ = [
    "AE", "DLA", "LCAE", "LDA", "LDE", "LFDA", "LPP", "LSDA", "MFA", "NPE", "PCA", "SLSDA", "Fisherfaces", "IsoP",
    "LRCClassifier", "CRCClassifier", "SRCClassifier", "DPLClassifier", "FDDLClassifier", "DLRDClassifier", "D2L2R2Classifier", "KNNClassifier", "LCLRDClassifier", "LLCClassifier", "load",
]
