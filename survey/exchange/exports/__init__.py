"""A study's responses as files."""
