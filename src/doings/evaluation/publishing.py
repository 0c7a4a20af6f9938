"""A table of methods and their scores, as Markdown or LaTeX."""

from typing import NamedTuple

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break it would open an argument
    "*": "{*}",
    "\n": " ",
}


class Cell(NamedTuple):
    """A score, and its standard deviation over seeds."""

    value: float | None
    spread: float | None = None

    def text(self, plus_minus: str) -> str:
        if self.value is None:
            return ""
        return f"{self.value:.3f}" if self.spread is None else f"{self.value:.3f} {plus_minus} {self.spread:.3f}"


def markdown(titles: list[str], rows: dict[str, list[Cell]]) -> str:
    lines = [["method", *titles], ["---", *["--:"] * len(titles)]]
    lines += [[f"`{method}`", *(cell.text("±") for cell in cells)] for method, cells in rows.items()]
    return "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines)


def latex(titles: list[str], rows: dict[str, list[Cell]]) -> str:
    """Each column's highest value is bold."""
    best = [max(cell.value or 0 for cell in column) for column in zip(*rows.values(), strict=True)]

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    def figure(cell: Cell, top: float) -> str:
        text = cell.text(r"$\pm$")
        return rf"\textbf{{{text}}}" if cell.value == top and len(rows) > 1 else text

    head = line([_escaped(title) for title in ("method", *titles)])
    body = [line([_escaped(method), *map(figure, cells, best)]) for method, cells in rows.items()]
    opening = rf"\begin{{tabular}}{{l{'r' * len(titles)}}}"
    return "\n".join([opening, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))
