"""Semi-supervised node classification: given labels for some nodes, label the rest."""

lazy from hedgerow.classification.api import classify
lazy from hedgerow.classification.base import Classifier
lazy from hedgerow.classification.blend import Blend
lazy from hedgerow.classification.feature_models import MLP, Logistic
lazy from hedgerow.classification.label_spreading import Spreading
lazy from hedgerow.classification.methods import METHODS
lazy from hedgerow.classification.networks import HGNN, HNHN, AllSet, UniGCNII
lazy from hedgerow.classification.result import Classification

__all__ = [
    "HGNN",
    "HNHN",
    "METHODS",
    "MLP",
    "AllSet",
    "Blend",
    "Classification",
    "Classifier",
    "Logistic",
    "Spreading",
    "UniGCNII",
    "classify",
]
