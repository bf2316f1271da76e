"""What a search needs while it runs: threads, the stream of records, and files to write to."""
