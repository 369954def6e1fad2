"""What a part has found: a table for the reader, and figures with their targets."""

from dataclasses import dataclass, field


def rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"


def millions(events: int, seconds: float) -> str:
    rate = events / seconds / 1e6
    return rounded(rate) if rate >= 1 else f"{rate:.3f}"


def cell_text(cell: str | int | float) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else rounded(cell)


@dataclass(frozen=True)
class Figure:
    quantity: str  # the figures of one quantity share a scale in the plot
    name: str
    value: float
    bound: float
    is_cost: bool = False  # then the bound is the most that it may be, else the least

    def is_met(self) -> bool:
        return self.value <= self.bound if self.is_cost else self.value >= self.bound

    def target(self) -> str:
        return f"at {'most' if self.is_cost else 'least'} {self.bound:g}"


@dataclass
class Report:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # missed targets that are not plotted

    def add(self, *cells: str | int | float) -> None:
        self.rows.append([cell_text(cell) for cell in cells])

    def markdown(self) -> str:
        head, *rows = (f"| {' | '.join(cells)} |" for cells in [self.columns, *self.rows])
        rule = "|---|" + "--:|" * (len(self.columns) - 1)
        return "\n".join([f"### {self.title}", "", head, rule, *rows, ""])

    def missed(self) -> list[str]:
        return self.faults + [
            f"{figure.quantity}: {figure.name} has {figure.value:.3f}, and should have {figure.target()}"
            for figure in self.figures
            if not figure.is_met()
        ]
