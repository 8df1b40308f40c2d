"""Fuzzy controllers that map cultural variables to a robot's behaviour. Nothing here needs Django."""
