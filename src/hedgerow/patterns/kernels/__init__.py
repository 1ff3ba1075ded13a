"""The compiled loops of pattern mining."""
