"""The methods as their papers give them, apart from the default path."""
