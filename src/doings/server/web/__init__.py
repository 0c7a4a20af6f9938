"""The page of `doings serve`, for residents and carers."""
