"""Experiment files, their reports, and the check that reproduces them."""
