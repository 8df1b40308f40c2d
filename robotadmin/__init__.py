"""Robots, the people they serve, and what they show."""
