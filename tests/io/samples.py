"""One small log, and how to compare what is read."""

PLAIN = """time,sensor,value
2025-01-20 08:00:00,hall,ON
2025-01-20 08:00:05,kettle,1900.5
2025-01-21 17:30:00,hall,OFF
"""
ROWS = [tuple(line.split(",")) for line in PLAIN.splitlines()[1:]]


def rows(table):
    """Each row as text, with times as the clock showed them."""
    cells = table.to_polars().rows()
    return [tuple(str(cell.replace(tzinfo=None) if hasattr(cell, "tzinfo") else cell) for cell in row) for row in cells]
