"""Colours that differ in lightness too, for readers who confuse hues."""

TEXT_COLOURS = ("#4a43d1", "#d9730d", "#0b8a7a", "#c2377c", "#3a9ad9", "#7a6a1f")
SERIES_COLOURS = ("#23303f", "#1b9e9a", "#d6477b", "#d9a514", "#7d8bd6", "#8a8791")


def text_colour(number: int) -> str:
    return TEXT_COLOURS[number % len(TEXT_COLOURS)]
