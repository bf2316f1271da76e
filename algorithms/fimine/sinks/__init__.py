"""What becomes of results: a search writes records, and a sink counts, digests or prints them."""
