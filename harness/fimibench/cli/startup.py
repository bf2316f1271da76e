"""Makes a command that mines one file start and end as quickly as it can."""

import atexit
import gc
import os


def prepare_to_mine() -> None:
    """Call this before numpy is imported, and only in a process that starts no contestants."""
    # Importing numpy would start a thread on each core, for linear algebra that no miner uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and little garbage, and at exit no collection is needed.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
