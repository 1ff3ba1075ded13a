"""The text classifiers, which are scikit-learn estimators."""
