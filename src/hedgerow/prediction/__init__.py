"""Prediction of future edges, and models of how edges depend on earlier ones."""

lazy from hedgerow.prediction.backtest import evaluate
lazy from hedgerow.prediction.backtest_result import Backtest
lazy from hedgerow.prediction.base import Predictor
lazy from hedgerow.prediction.candidates import read_candidates, read_queries
lazy from hedgerow.prediction.completion.scorer import RecommenderBacktest
lazy from hedgerow.prediction.copy_score import CopyScore
lazy from hedgerow.prediction.methods import METHODS
lazy from hedgerow.prediction.nhp import NHP
lazy from hedgerow.prediction.patterns import Patterns, m_patterns
lazy from hedgerow.prediction.ranker import Ranker
lazy from hedgerow.prediction.recommender import Recommendations, Recommender
lazy from hedgerow.prediction.repeated_unions import RepeatedUnions, sequences_of
lazy from hedgerow.prediction.result import Prediction
lazy from hedgerow.prediction.splits import split

__all__ = [
    "METHODS",
    "NHP",
    "Backtest",
    "CopyScore",
    "Patterns",
    "Prediction",
    "Predictor",
    "Ranker",
    "Recommendations",
    "Recommender",
    "RecommenderBacktest",
    "RepeatedUnions",
    "evaluate",
    "m_patterns",
    "read_candidates",
    "read_queries",
    "sequences_of",
    "split",
]
