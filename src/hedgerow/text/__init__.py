"""Text as a hypergraph: build one from documents, classify them, and find their topics."""

lazy from hedgerow.text.api import classify
lazy from hedgerow.text.classifiers.base import Classifier
lazy from hedgerow.text.classifiers.blend import TextClassifier
lazy from hedgerow.text.classifiers.hgnn import HGNN
lazy from hedgerow.text.classifiers.hypergat import HyperGAT
lazy from hedgerow.text.classifiers.linear import Centroid, LinearSVM
lazy from hedgerow.text.classifiers.spreading import RandomWalk, Zhou
lazy from hedgerow.text.clustering.clusterer import TextClusterer
lazy from hedgerow.text.clustering.significance import NO_TOPICS_MESSAGE as NO_TOPICS_MESSAGE
lazy from hedgerow.text.constructions import bag, neighbours, sentences, windows
lazy from hedgerow.text.corpus import Corpus, read_corpus
lazy from hedgerow.text.encoders import encode
lazy from hedgerow.text.methods import CLUSTERINGS as CLUSTERINGS
lazy from hedgerow.text.methods import CONSTRUCTIONS, METHODS
lazy from hedgerow.text.methods import TOKENISERS as TOKENISERS
lazy from hedgerow.text.result import Labelling
lazy from hedgerow.text.tokenization import Filters, tokenise
lazy from hedgerow.text.tokenization import Texts as Texts
lazy from hedgerow.text.tokenization import as_texts as as_texts

__all__ = [
    "CONSTRUCTIONS",
    "HGNN",
    "METHODS",
    "Centroid",
    "Classifier",
    "Corpus",
    "Filters",
    "HyperGAT",
    "Labelling",
    "LinearSVM",
    "RandomWalk",
    "TextClassifier",
    "TextClusterer",
    "Zhou",
    "bag",
    "classify",
    "encode",
    "neighbours",
    "read_corpus",
    "sentences",
    "tokenise",
    "windows",
]
