"""Draws figures as bars, each with a stroke at its target, in one SVG file."""

from panels import line, text

from speed.report import Figure, rounded

WIDTH, LEFT, RIGHT = 680, 130, 520  # the bars lie between the last two
ROW, BAR, HEADING = 18, 12, 34
MET, MISSED = "#0072b2", "#d55e00"


def draw_bar(figure: Figure, top: int, largest: float) -> list[str]:
    def x(value: float) -> float:
        return LEFT + (RIGHT - LEFT) * max(0, value) / largest

    middle = top + ROW / 2
    verdict = figure.target() if figure.is_met() else f"missed: {figure.target()}"
    return [
        text(LEFT - 8, middle + 4, figure.name, "end"),
        line([(LEFT, middle), (x(figure.value), middle)], MET if figure.is_met() else MISSED, width=BAR),
        line([(x(figure.bound), top), (x(figure.bound), top + ROW)], "#000"),
        text(RIGHT + 8, middle + 4, f"{rounded(figure.value)} ({verdict})"),
    ]


def draw(figures: list[Figure]) -> str:
    parts = []
    top = 0
    for quantity in dict.fromkeys(figure.quantity for figure in figures):
        group = [figure for figure in figures if figure.quantity == quantity]
        top += HEADING
        parts.append(text(8, top - 8, quantity, weight="bold"))
        for figure in group:
            parts += draw_bar(figure, top, max(max(each.value, each.bound) for each in group))
            top += ROW
    size = f'viewBox="0 0 {WIDTH} {top + ROW}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
