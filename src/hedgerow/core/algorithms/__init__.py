"""Hypergraph algorithms that several tasks share."""
