"""The name under which the manual shows `common.trees`."""
