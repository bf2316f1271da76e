"""The code that the baselines share, so that they differ in their method and in nothing else."""
