"""HTTP plumbing that the live service and the hub share."""
