"""Tuned baselines: our implementations of the published methods that LCM is compared with."""
