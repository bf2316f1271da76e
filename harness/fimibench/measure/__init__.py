"""Runs one job of one contestant, and measures its time and memory.

A job runs in a separate process, the `server`. `server_process` sends a server its requests and
enforces the limits, `server_pool` keeps one warmed-up server for each contestant, `start_up`
measures what a warmed-up server hides, and `runner` turns a server's reply into an outcome.
"""
