"""The text methods by name. A classifier is called as ``METHODS[name](random_state=0).fit(texts, labels)``."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.text",
    {
        "blend": "classifiers.blend:TextClassifier",
        "svm": "classifiers.linear:LinearSVM",
        "centroid": "classifiers.linear:Centroid",
        "zhou": "classifiers.spreading:Zhou",
        "random-walk": "classifiers.spreading:RandomWalk",
        "hgnn": "classifiers.hgnn:HGNN",
        "hypergat": "classifiers.hypergat:HyperGAT",
    },
)

CONSTRUCTIONS = MethodRegistry(
    "hedgerow.text",
    {
        "bag": "constructions:bag",
        "window": "constructions:windows",
        "sentence": "constructions:sentences",
        "knn": "constructions:neighbours",
    },
)

CLUSTERINGS = ("balanced", "centroid", "linkage", "zhou", "random-walk")
TOKENISERS = ("words", "letters")
