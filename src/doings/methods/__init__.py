"""The methods. They are pure: no files, no network, no wall clock."""
