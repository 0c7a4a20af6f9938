"""A seeded, labelled home for tests, benchmarks and the demo."""
