"""The types that everything else speaks, and the step that cleans a stream."""
