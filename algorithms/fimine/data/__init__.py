"""The data that miners work on, and the values that limit a search."""
