"""A module for each tab of the page. Handlers are async, so that they run on the thread of the engine."""
