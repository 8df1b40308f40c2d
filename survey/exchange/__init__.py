"""Imports and exports of responses."""
