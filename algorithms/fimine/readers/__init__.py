"""From files and Python objects to `Transactions` or a `Graph`: one file a format."""
