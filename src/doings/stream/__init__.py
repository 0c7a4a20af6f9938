"""The one clean stream of operations, and the ways in which methods read it."""
