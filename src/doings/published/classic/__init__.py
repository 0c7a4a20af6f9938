"""The published methods, for comparison."""
