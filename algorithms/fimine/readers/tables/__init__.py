"""Readers of tables: CSV files, data frames, matrices and lists of rows."""
