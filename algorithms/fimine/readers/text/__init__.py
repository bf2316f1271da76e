"""What all readers of text share, and the reader of FIMI files."""
