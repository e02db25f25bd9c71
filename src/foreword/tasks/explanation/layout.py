"""Figures and columns, as explanations print them."""

from collections.abc import Sequence

from wcwidth import wcwidth

WIDTH = 80


def figure(value: float) -> str:
    """Five significant digits, but a count in full.

    >>> figure(2 / 3), figure(1234567), figure(123456.75), figure(1.5e-7)
    ('0.66667', '1234567', '123457', '1.5e-07')
    """
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e18 else f"{value + 0.0:.5g}"


def log_figure(value: float) -> str:
    """Five decimals, which fix a probability as closely as five digits do."""
    return f"{round(value, 5) + 0.0:.5f}".rstrip("0").rstrip(".")


def conditional(symbol: str, word: str, context: Sequence[str]) -> str:
    return f"{symbol}({word} | {' '.join(context)})" if context else f"{symbol}({word})"


def columns(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left and the others to the right, by their width in a terminal."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        return "  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]).rstrip(" ")

    return "\n".join(map(line, rows))


def _width(text: str) -> int:
    return sum(max(wcwidth(character), 0) for character in text)
