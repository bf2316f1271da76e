"""An adapter calls a contestant and reads its answer. It runs only in the contestant's server.

Each adapter has a function `run(job) -> dict`, and the entire call is timed. It writes the results
to `job.output`, or only counts them if that is None. It returns their `count` if it knows it.

What an adapter imports counts towards the contestant's start-up. So those of light contestants
avoid pathlib and typing.
"""
