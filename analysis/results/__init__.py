"""A study's live results."""
