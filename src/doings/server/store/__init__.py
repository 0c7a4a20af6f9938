"""Everything that the server keeps, in SQLite. No other part of it holds SQL."""
