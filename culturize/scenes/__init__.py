"""Culturizing the objects in a room."""
