"""HyperFuse, with one module for each stage.

The functions of the stages take an unweighted hypergraph whose edges have at least two members.
"""
