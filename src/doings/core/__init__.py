"""The types that everything else speaks: events, operations, timelines, time, errors and trackers."""
