"""Clustering of documents into topics."""
