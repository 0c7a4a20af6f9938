"""What users call from Python. The command line is a thin layer over it."""
