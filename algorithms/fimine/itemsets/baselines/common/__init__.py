"""What the textbook miners share, so that they differ in their method and in nothing else."""
