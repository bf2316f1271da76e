"""Verifies the contestants' answers, and says how a wrong one differs."""
