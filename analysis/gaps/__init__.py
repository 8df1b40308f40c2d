"""Classifier reports on culture gaps."""
