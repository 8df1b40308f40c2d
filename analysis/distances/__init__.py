"""Fuzzy-distance controllers and their reports."""
