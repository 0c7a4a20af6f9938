"""The methods put together, as replay and the live service both run them."""
