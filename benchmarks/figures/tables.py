"""Markdown tables."""


def table(titles, rows):
    """Each row is a name and its figures. A float gets three decimals."""
    lines = [titles, ["---", *["--:"] * (len(titles) - 1)], *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(cell):
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)
