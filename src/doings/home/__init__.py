"""A home as its owner describes it, the vocabulary of rooms and objects, and the catalogue of its sensors."""
