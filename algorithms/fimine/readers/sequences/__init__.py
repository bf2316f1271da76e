"""Reading sequences: from lines of text, from long tables and their times, and from lists."""
