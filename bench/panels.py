"""Draws a grid of small line plots as one SVG file."""

import math
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 190, 170  # of a panel
LEFT, RIGHT, TOP, BOTTOM = 40, 178, 28, 140
HEADING = 24
STYLES = [("#d55e00", "none"), ("#0072b2", "7 3"), ("#009e73", "3 3")]


@dataclass(frozen=True)
class Panel:
    title: str
    lines: dict[str, list[float]]  # by name, the values at x = 1, 2, ...


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} font-weight="{weight}">{escape(words)}</text>'


def line(points: list[tuple[float, float]], colour: str, dashes: str = "none", width: int = 2) -> str:
    path = " ".join(f"{x:.0f},{y:.1f}" for x, y in points)
    stroke = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return f'<polyline points="{path}" fill="none" {stroke}/>'


def ticks_for(values: list[float]) -> list[float]:
    """Round numbers that cover the values and zero."""
    low, high = min(0, *values), max(0, *values)
    rough = (high - low) / 5 or 1
    decade = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= rough)
    first = math.floor(low / step)
    return [tick * step for tick in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def draw_panel(panel: Panel, ticks: list[float]) -> str:
    count = max(map(len, panel.lines.values()))

    def x(place: int) -> float:
        return LEFT + (RIGHT - LEFT) * place / max(1, count - 1)

    def y(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0])

    parts = [text((LEFT + RIGHT) / 2, TOP - 10, panel.title, "middle")]
    for tick in ticks:
        parts.append(line([(LEFT, y(tick)), (RIGHT, y(tick))], "#ddd" if tick else "#777", width=1))
        parts.append(text(LEFT - 5, y(tick) + 4, f"{tick:g}", "end"))
    parts += [text(x(place), BOTTOM + 15, str(place + 1), "middle") for place in range(count)]
    for values, style in zip(panel.lines.values(), STYLES, strict=True):
        parts.append(line([(x(place), y(value)) for place, value in enumerate(values)], *style))
    return "".join(parts)


def draw(rows: dict[str, list[Panel]]) -> str:
    """Each row has a heading and one scale. All panels have the same three lines."""
    first = next(iter(rows.values()))
    parts = []
    top = 0
    for heading, panels in rows.items():
        parts.append(text(8, top + 18, heading, weight="bold"))
        ticks = ticks_for([value for panel in panels for values in panel.lines.values() for value in values])
        for column, panel in enumerate(panels):
            move = f"translate({column * WIDTH} {top + HEADING})"
            parts.append(f'<g transform="{move}">{draw_panel(panel, ticks)}</g>')
        top += HEADING + HEIGHT
    for place, (name, style) in enumerate(zip(first[0].lines, STYLES, strict=True)):
        left = LEFT + 120 * place
        parts += [line([(left, top + 6), (left + 30, top + 6)], *style), text(left + 36, top + 10, name)]
    size = f'viewBox="0 0 {WIDTH * len(first)} {top + HEADING}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
