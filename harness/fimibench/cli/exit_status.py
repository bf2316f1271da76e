"""The exit statuses of the programs. Success is 0."""

REGRESSION = 1  # A cell is slower, takes more memory, does more work, or no longer runs.
BAD_INPUT = 2
WRONG_ANSWER = 3
NOTHING_MEASURED = 4  # For the gate, also that the measurements are inconclusive.
INTERRUPTED = 130
