"""Collecting pictures from open collections, and curating sets."""
