"""Does culture change what a classifier learns from a table? Start at `experiment.compare_cultures`."""
