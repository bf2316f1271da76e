"""The code that all readers of text files share, and the reader of FIMI files."""
