"""Activities from a phone's or a watch's own sensors."""
