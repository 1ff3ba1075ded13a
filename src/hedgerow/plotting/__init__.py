"""Figures for papers, on Matplotlib, and the layout and geometry that they share with the SVG drawings."""

lazy from hedgerow.plotting.figures import compute_positions, plot_hypergraph

__all__ = ["compute_positions", "plot_hypergraph"]
