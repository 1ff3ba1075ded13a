"""The parts of `Recommender`."""
