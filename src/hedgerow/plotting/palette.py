"""The colors of classes, in drawings and pages."""

PALETTE = (
    "#2a7f62", "#e08a1e", "#3d74c6", "#cf4a52", "#8a5fbf", "#1fa7b8",
    "#d868a8", "#8f9c22", "#96603c", "#55609e", "#e2bb1f", "#6fc28b",
)  # fmt: skip
GREY = "#aab2ad"


def get_color(index: int) -> str:
    """Return the color of the class `index`. Classes past the palette, and -1, are grey."""
    return PALETTE[index] if 0 <= index < len(PALETTE) else GREY
