"""The name under which the manual shows `trees`."""
