"""One reader for each format: `events(file)`, and where it has them `labels(file)` and `sensors(file)`."""
