"""The compiled loops of the predictors. None allocates."""
