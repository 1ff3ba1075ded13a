"""Self-contained HTML pages: the report on a hypergraph, and the pages of single tasks."""

lazy from hedgerow.report.comparison import write_comparison
lazy from hedgerow.report.drawing import Drawing, draw
lazy from hedgerow.report.embedding import write_map
lazy from hedgerow.report.mixing import mixing_finding, write_mixing
lazy from hedgerow.report.reconstruction import write_reconstruction
lazy from hedgerow.report.report import write_report
lazy from hedgerow.report.topics import write_topics

__all__ = [
    "Drawing",
    "draw",
    "mixing_finding",
    "write_comparison",
    "write_map",
    "write_mixing",
    "write_reconstruction",
    "write_report",
    "write_topics",
]
