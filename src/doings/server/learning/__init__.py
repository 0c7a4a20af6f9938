"""Asking questions, and refitting the activity and task models in a worker process."""
