"""Readers of inputs other than hypergraphs: labels, features and edge lists."""
