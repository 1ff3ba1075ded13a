"""The classifiers by name. Each is called as ``METHODS[name](random_state=0).fit(H, labels, X).labels_``."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.classification",
    {
        "blend": "blend:Blend",
        "logistic": "feature_models:Logistic",
        "mlp": "feature_models:MLP",
        "spreading": "label_spreading:Spreading",
        "hgnn": "networks:HGNN",
        "hnhn": "networks:HNHN",
        "unigcnii": "networks:UniGCNII",
        "allset": "networks:AllSet",
    },
)
