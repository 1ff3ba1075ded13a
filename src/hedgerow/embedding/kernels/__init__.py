"""The compiled loops of the embeddings."""
