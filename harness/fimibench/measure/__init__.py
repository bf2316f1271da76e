"""Measuring: a `runner` runs jobs in a `server` process, which a `watch` holds to its limits."""
