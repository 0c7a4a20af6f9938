"""Home Assistant through its own API: states in, and states, questions and prompts out."""
