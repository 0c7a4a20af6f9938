"""Scripts that refit the parameters which doings ships with."""
