"""The sections of the report, in order. Each is a function from an `Analysis` to its `Content`."""

from hedgerow.core.registry import MethodRegistry

SECTIONS = MethodRegistry(
    "hedgerow.report.sections",
    {
        "At a glance": "overview:build_section",
        "What goes together": "patterns:build_section",
        "Overlaps": "overlaps:build_section",
        "Communities": "communities:build_section",
        "Map": "map:build_section",
        "Labels": "labels:build_section",
        "Who matters": "ranking:build_section",
        "Over time": "time:build_section",
        "Trends": "trends:build_section",
        "Sizes and activity": "sizes:build_section",
        "Compared with chance": "chance:build_section",
        "Core and periphery": "cores:build_section",
        "Groups or pairs?": "pairs:build_section",
        "Next groups": "next_groups:build_section",
    },
)


INDEPENDENT_SECTIONS = ("Compared with chance", "Next groups", "Over time", "Core and periphery")
"""The slow sections that need none of the results that `Analysis` shares, the slowest first."""

HIGHLIGHTED_SECTIONS = ("What goes together", "Overlaps", "Communities", "Who matters", "Over time", "Trends")
"""The sections whose findings the first section repeats."""
