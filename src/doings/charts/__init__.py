"""Pictures of timelines and scores. They work offline."""
