"""Draws the demo's objects and rooms, in any number. It needs neither Django nor torch."""
