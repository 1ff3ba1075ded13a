"""The compiled loops of the text methods."""
