"""A module for each tab of the page, or part of one. Handlers are async, so that they run on the engine's thread."""
